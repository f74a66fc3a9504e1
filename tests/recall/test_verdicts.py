"""Findings give way to grades."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from made_up_recall import draw_logo

from logo_embed.recall.records import Attempt
from logo_embed.recall.verdicts import defer_to_grades

KINDS = draw_logo(), draw_logo(added=True), Attempt(drew="words", near_perfect=False)


@given(
    st.lists(st.tuples(st.sampled_from(KINDS), st.integers(0, 9), st.integers(0, 1)), min_size=1)
)
def test_nothing_near_perfect_is_graded_below_a_drawing_of_something_else(rows):
    attempts, likeness, brands = zip(*rows, strict=True)

    deferred = defer_to_grades(list(attempts), np.array(likeness, float), np.array(brands))

    kept = list(zip(deferred, likeness, brands, strict=True))
    for before, (after, grade, brand) in zip(attempts, kept, strict=True):
        assert after.drew in (before.drew, None)
        assert before.near_perfect or not after.near_perfect
        if after.near_perfect:
            assert all(grade > g for a, g, b in kept if b == brand and a.drew == "words")


def test_findings_that_agree_with_the_grades_stand():
    assert defer_to_grades(list(KINDS), np.array([0.9, 0.6, 0.1]), np.zeros(3)) == list(KINDS)
