from dataclasses import replace

import numpy as np
import pytest
import scipy

from logo_embed.analysis.groups import check_columns, compare_groups
from logo_embed.analysis.scores import summarise
from logo_embed.errors import UsageError
from logo_embed.metrics import fine_coefficient
from logo_embed.study.records import Rating

BRANDS, PEOPLE = np.divmod(np.arange(100), 20)


def rate(*columns):
    """An edit that gives each drawing one rating from each column."""
    return lambda row, _: {
        "ratings": tuple(Rating(value=c[row], rater=f"r{i}") for i, c in enumerate(columns))
    }


def unrate(*_):
    return {"ratings": ()}


def label(values):
    return lambda row, _: {"extras": {"condition": str(values[row])}, "ratings": ()}


def test_forgetting_lowers_a_brand(grade):
    before = summarise(grade(edit=unrate)).brands[0]

    def forget(row, drawing):
        forgot = drawing.brand == before.brand and PEOPLE[row] < 8
        return unrate() | ({"file": None} if forgot else {})

    grades = grade(edit=forget)
    after = summarise(grades).brands[-1]

    own = [d.brand == before.brand for d in grades.framed.study.drawings]
    assert (after.brand, after.rank) == (before.brand, 5)
    assert after.memorability.value == pytest.approx(grades.likeness[own].mean())
    assert (after.turnout.asked, after.turnout.blank) == (20, grades.framed.blank[own].sum())
    assert after.turnout.blank >= 8


def test_neighbours_are_compared_within_participants(grade):
    rng = np.random.default_rng(0)
    likeness = rng.normal(0, 5, 20)[PEOPLE] + rng.normal(0, 0.1, 100) + (BRANDS == 3)

    first, second, third, *_ = summarise(grade(edit=unrate, likeness=likeness)).brands

    runner_up = grade().framed.study.brands.index(second.brand)
    paired = scipy.stats.ttest_rel(*likeness.reshape(5, 20)[[3, runner_up]])
    assert first.lead[1:] == pytest.approx(paired.confidence_interval())
    assert first.memorability.low < third.memorability.value
    assert first.clearly_above == second.brand
    assert not second.lead.differs_from_zero


def test_small_brands_get_wide_intervals_and_undrawn_ones_no_rank(grade):
    scores = summarise(grade([*range(23), 40], unrate, likeness=np.arange(24) % 3.0))

    by_size = {score.turnout.asked: score.memorability for score in scores.brands}
    assert sorted(by_size) == [1, 3, 20]
    assert by_size[1].low is None
    assert by_size[3].high - by_size[3].low > 5 * (by_size[20].high - by_size[20].low)


def test_without_folds_tau_is_the_fine_coefficient(grade):
    grades = grade(folds=np.zeros(100, int))

    found = summarise(grades).validation

    for values, row in ((grades.likeness, found.likeness), (grades.ink, found.ink)):
        fine = fine_coefficient(values, grades.framed.ratings, BRANDS)
        assert row.tau.value == pytest.approx(fine.coefficient)
    assert found.over_ink.low > 0


def test_cross_fitting_shuffled_ratings_shows_no_agreement(grade):
    rng, folds, found, naive = np.random.default_rng(0), PEOPLE % 4, [], []
    learnt_from = (BRANDS[:, None] == BRANDS) & (folds[:, None] != folds)
    for _ in range(60):
        ratings = rng.normal(size=100)
        likeness = learnt_from @ ratings / 15 + rng.normal(0, 0.02, 100)
        grades = grade(edit=rate(ratings), likeness=likeness, folds=folds, on_rating_scale=True)
        row = summarise(grades).validation.likeness
        found.append([figure.value for figure in (row.tau, row.r_within, row.r, row.icc)])
        naive.append(fine_coefficient(likeness, ratings, BRANDS).coefficient)

    assert np.mean(naive) < -0.15
    assert np.mean(found, axis=0) == pytest.approx([0] * 4, abs=0.05)


def test_the_icc_needs_the_raters_scale_and_punishes_an_offset(grade, framed):
    def agreement(**fields):
        return summarise(grade(likeness=framed.ratings + 3, **fields)).validation.likeness

    assert agreement().icc is None
    assert agreement(on_rating_scale=True).r.value == pytest.approx(1)
    assert agreement(on_rating_scale=True).icc.value < 0.7


@pytest.mark.parametrize("unlearnt", [(), ("bozuk",)])
@pytest.mark.parametrize("level", ["brands", "ratings"])
def test_what_was_learnt_decides_what_is_claimed(grade, level, unlearnt):
    rated = summarise(grade(level=level, unlearnt=unlearnt))
    unrated = summarise(grade(edit=unrate, level=level, unlearnt=unlearnt))

    assert rated.brands[0].memorability
    assert (unrated.brands[0].memorability is None) == bool(unlearnt)
    assert (rated.validation.likeness.r is None) == bool(unlearnt)
    assert (rated.validation.brands is not None) == (level == "brands" and not unlearnt)


def test_a_saved_model_is_checked_on_unseen_participants_alone(grade, framed):
    known = PEOPLE < 12
    likeness = np.where(known, 1, -1) * framed.ratings

    found = summarise(grade(likeness=likeness, trained_on=known & (BRANDS > 0))).validation

    assert (found.likeness.drawings, found.training.drawings) == (40, 48)
    assert (found.likeness.tau.value, found.training.tau.value) == pytest.approx((-1, 1))


def test_a_harsh_rater_still_agrees_on_the_order(grade, framed):
    found = summarise(grade(edit=rate(framed.ratings, framed.ratings - 4))).validation

    assert (found.one_rater.tau.value, found.one_rater.r.value) == pytest.approx((1, 1))
    assert found.one_rater.icc.value < 0.6
    assert found.as_rater.tau.value == pytest.approx(found.likeness.tau.value)
    assert summarise(grade()).validation.one_rater is None


def test_groups_are_not_credited_with_their_brands(grade):
    copied = np.where(BRANDS < 2, PEOPLE < 17, PEOPLE < 3)
    noise = np.random.default_rng(0).normal(0, 0.1, 100)
    grades = grade(edit=label(copied), likeness=10 * (BRANDS < 2) - copied + noise)

    (contrast,) = summarise(grades, by="Condition").comparisons[0].contrasts

    assert (contrast.group, contrast.baseline) == ("True", "False")
    assert contrast.difference == pytest.approx((-1, -1, -1), abs=0.15)


def test_groups_that_share_no_brand_are_not_compared(grade):
    (comparison,) = summarise(grade(edit=label(BRANDS < 2)), by="condition").comparisons

    assert comparison.contrasts[0].difference is None


@pytest.mark.parametrize("groups", [PEOPLE % 2, (PEOPLE + BRANDS) % 2], ids=["between", "within"])
def test_equal_groups_seldom_seem_to_differ(grade, groups):
    rng, grades = np.random.default_rng(0), grade(edit=label(groups))
    draws = rng.normal(0, 2, (300, 20))[:, PEOPLE] + rng.normal(size=(300, 100))
    (grouping,) = check_columns(grades.framed.study, "condition")
    findings = summarise(grades).findings

    found = [
        compare_groups(replace(grades, likeness=d), None, findings, grouping, 0) for d in draws
    ]

    assert 0.005 < np.mean([f.contrasts[0].difference.differs_from_zero for f in found]) < 0.07


@pytest.mark.parametrize(
    ("values", "by", "message"),
    [
        (PEOPLE % 2, "age", 'no extra column "age". Choose from "condition"'),
        ([f"seat {p}" for p in PEOPLE], "condition", "20 different values"),
        (PEOPLE * 0, "condition", "only one value"),
    ],
)
def test_a_column_that_makes_no_groups_is_refused(grade, values, by, message):
    with pytest.raises(UsageError, match=message):
        check_columns(grade(edit=label(values)).framed.study, by)
