"""Ratings that are ranks within a brand order its drawings, and say nothing between brands."""

import json

import numpy as np
import pytest
import scipy
from made_up import cross_fit, evaluate, make_up, unit

from logo_embed.analysis.scores import summarise
from logo_embed.metrics import brand_means, fine_coefficient
from logo_embed.report.evaluate_text import RANKED, format_evaluation_json, format_evaluations
from logo_embed.report.score_page import format_score_page
from logo_embed.report.score_text import format_scores

# The brand with most drawings, and so the highest mean rank, is the worst drawn.
BRANDS = np.repeat(np.arange(4), [120, 80, 60, 45])


def sheets(rewrite=lambda ranks: ranks, **fields):
    """Raters rank by quality, and by a taste that shows in the features but not in the logo."""
    rng = np.random.default_rng(0)
    quality, taste = (
        0.15 + 0.05 * BRANDS + 0.2 * rng.random(len(BRANDS)),
        rng.normal(size=len(BRANDS)),
    )
    liking = quality + 0.05 * taste
    ranks = np.concatenate([scipy.stats.rankdata(liking[b == BRANDS]) for b in range(4)])
    ratings = np.c_[ranks, ranks + rng.integers(0, 9, len(ranks))]
    framed, features, logos = make_up(
        BRANDS, range(len(BRANDS)), quality, rewrite(ratings), ranked=True, **fields
    )
    return framed, unit(np.c_[features, 0.2 * taste]), unit(np.c_[logos, np.zeros(4)])


def test_ranks_teach_the_order_within_a_brand_and_leave_its_level():
    study = sheets()

    unranked, ranked = (cross_fit(*study, level, seed=0) for level in ("brands", "ratings"))

    before, after = (
        fine_coefficient(grades.likeness, study[0].ratings, BRANDS).coefficient
        for grades in (unranked, ranked)
    )
    levels = brand_means(unranked.likeness, BRANDS)
    assert (ranked.level, ranked.on_rating_scale) == ("ranks", False)
    assert after > before + 0.15
    # Not exactly, because grades that spread further are clipped more at the ends of the scale.
    assert brand_means(ranked.likeness, BRANDS) == pytest.approx(levels, abs=np.ptp(levels) / 6)
    assert [score.brand[-1] for score in summarise(ranked).brands] == list("3210")


@pytest.mark.parametrize("level", ["brands", "ratings"])
def test_renumbering_one_brands_ranks_changes_no_result(level):
    def stretch(ranks):
        return np.where(BRANDS[:, None] == 2, 1000 + 64 * ranks, ranks)

    first, second = (summarise(cross_fit(*s, level, seed=0)) for s in (sheets(), sheets(stretch)))

    assert (first.brands, first.validation) == (second.brands, second.validation)
    assert first.validation.brands is None
    for row in (first.validation.likeness, first.validation.one_rater):
        assert (row.r, row.icc) == (None, None)
        assert row.r_within.low > 0


def test_every_result_says_that_ratings_are_ranks_and_what_was_left_out():
    note = "Left out 2 drawings, as the table says."
    framed, features, logos = sheets(notes=(note,))
    scores = summarise(cross_fit(framed, features, logos, None, seed=0))
    trained = framed.groups % 2 == 0

    evaluation = evaluate("likeness", framed, features, trained, scores.grades.likeness)

    in_json = " ".join(json.loads(format_evaluation_json(evaluation))["notes"])
    for text in (
        format_scores(scores),
        format_score_page(scores),
        format_evaluations(evaluation),
        in_json,
    ):
        assert RANKED in text
        assert note in text
        assert "on their own scale" not in text
    assert evaluation.notes == (note,)
    assert evaluation.held_out.fine > 0.3
    assert (evaluation.training.memorability, evaluation.held_out.memorability) == (None, None)
