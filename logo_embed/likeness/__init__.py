"""Our own grading method, the `likeness` model. docs/likeness.md describes it.

A picture becomes `features`, through the `network` on its pretrained `weights`. From `examples` of
them, `learning` fits the `regressions` and gives a `grader`. `cross_fitting` does that for each
fold of participants, so that nobody is graded by what was learnt from them.
"""
