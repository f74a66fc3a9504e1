"""Our own grading method, the `likeness` model. docs/reference/likeness.md gives its equations.

1. `notes` are set aside.
2. A picture becomes `features`, through the `network` on its pretrained `weights`.
3. The `ruler` places it between scribbles and a `redrawing` of the reference.
4. Its `regions` become `outlines`. From several `starts`, `matching` lays those over the `layouts`
   of the logo's `parts`. That shows its `faults`, and so its `fidelity`.
5. From `examples` of what `observing` gathered so far, `learning` fits the `regressions` and gives
   a `grader`. `cross_fitting` does that for each fold of participants, so that nobody is graded by
   what was learnt from them.
"""
