import csv
from dataclasses import replace

import numpy as np
import pytest
import scipy
from made_up import make_up

from logo_embed.analysis.correction import plan_correction
from logo_embed.analysis.scores import summarise
from logo_embed.grades import Grades
from logo_embed.report.score_files import format_tables
from logo_embed.report.score_page import format_score_page
from logo_embed.report.score_text import format_scores

pytestmark = pytest.mark.filterwarnings("error")

BRANDS, PEOPLE = np.divmod(np.arange(5 * 60), 60)
QUALITY, NOISE, CHANCE = np.random.default_rng(0).random((3, 300))
RATINGS = (30 * QUALITY + 10 * NOISE + 10 * BRANDS + 8 * (PEOPLE % 2)).round()
LIKENESS = 0.3 * QUALITY - 0.02 * BRANDS  # It has the brands backwards, and misses the condition.
THIRD = CHANCE < 1 / 3
STANDING = scipy.stats.rankdata(QUALITY) / 300


def make_grades(rated=True, ratings=RATINGS, *, blank=None, extras=None, ranked=False, **fields):
    lists = [[r] if kept else [] for r, kept in np.broadcast(ratings, rated)]
    extras = [
        {"condition": "ab"[p % 2], **(extras(i) if extras else {})} for i, p in enumerate(PEOPLE)
    ]
    framed, *_ = make_up(BRANDS, PEOPLE, QUALITY, lists, blank=blank, extras=extras, ranked=ranked)
    defaults = {"likeness": np.where(framed.blank, -1, LIKENESS), "level": "brands"}
    return Grades(
        framed=framed,
        model="likeness",
        simulated=False,
        on_rating_scale=False,
        ink=NOISE,
        nearest_brand=BRANDS,
        nearest_version=BRANDS,
        folds=PEOPLE % 3,
        method="",
        notes=(),
        **defaults | {"trained_on": None} | fields,
    )


def memorability(scores):
    """Brands×3: the value and its interval, in the study's order."""
    return np.array([s.memorability for s in sorted(scores.brands, key=lambda s: s.brand)])


def test_with_all_rated_the_figures_are_the_raters_own():
    scores = summarise(make_grades(), by="condition")

    by_person = RATINGS.reshape(5, 60)
    expected = scipy.stats.ttest_1samp(by_person, 0, axis=1).confidence_interval()
    assert memorability(scores) == pytest.approx(np.c_[by_person.mean(axis=1), *expected])
    gap = RATINGS[1::2].mean() - RATINGS[::2].mean()
    assert scores.comparisons[0].contrasts[0].difference.value == pytest.approx(gap)
    assert "the raters' own" in format_scores(scores)


@pytest.mark.parametrize("unlearnt", [(), ("brand0",)])
def test_a_sample_corrects_what_the_grades_get_wrong(unlearnt):
    scores = summarise(make_grades(THIRD, unlearnt=unlearnt), by="condition")

    _, low, high = memorability(scores).T
    truth = RATINGS.reshape(5, 60).mean(axis=1)
    assert ((low < truth) & (truth < high)).all()
    assert [s.clearly_above for s in scores.brands] == [f"brand{i}" for i in (3, 2, 1, 0)] + [None]
    assert scores.comparisons[0].contrasts[0].difference.value == pytest.approx(8, abs=2)
    assert (scores.brands[0].mean_likeness is None) == bool(unlearnt)


def test_every_output_says_which_scale_it_is_on():
    scores = summarise(make_grades(THIRD), by="condition")

    page, text = format_score_page(scores), format_scores(scores)
    brands = list(csv.DictReader(format_tables(scores)["brands.csv"].splitlines()))
    groups = list(csv.DictReader(format_tables(scores)["groups.csv"].splitlines()))

    assert {row["scale"] for row in brands + groups} == {"rating"}
    assert sum(int(row["rated"]) for row in brands) == THIRD.sum()
    assert float(brands[0]["mean_likeness"]) == pytest.approx(LIKENESS[BRANDS == 4].mean())
    assert '"b" would be rated higher than ' in text
    assert f"corrected by the {THIRD.sum()} that were rated" in text
    assert all(words in page for words in ("Average rating", "prediction-powered", ">60</span>"))
    assert "average likeness" not in page.lower()
    assert f"{LIKENESS.max():.3f}</figure>" in page


@pytest.mark.parametrize(
    ("rated", "ratings", "reason"),
    [
        (PEOPLE < 3, RATINGS, "at least 20 rated"),
        (PEOPLE < 4, RATINGS, "by 5 participants"),
        (True, np.full(300, 3), "all the same"),
        (True, RATINGS * 1e200, "too large or too fine"),
        (THIRD, -RATINGS, "higher rating must mean closer"),
        (STANDING > 0.7, RATINGS, "mostly the best"),
        (STANDING < 0.5, RATINGS, "mostly the worst"),
        (np.abs(STANDING - 0.5) > 0.35, RATINGS, "mostly the extreme"),
        (THIRD & (BRANDS < 3), RATINGS, "none is of brand3 or of 1 other brand"),
        (THIRD & (PEOPLE % 2 == 0), RATINGS, 'none has "b" as its "condition"'),
    ],
)
def test_ratings_that_cannot_correct_are_named_and_left_out(rated, ratings, reason):
    scores = summarise(make_grades(rated, ratings), by="condition")

    assert scores.correction is None
    assert reason in format_scores(scores)
    assert memorability(scores)[:, 0] == pytest.approx(LIKENESS.reshape(5, 60).mean(axis=1))


def test_ranks_never_correct():
    assert plan_correction(make_grades(ranked=True), (), 0) == (None, None)


def test_another_column_counts_only_if_its_grades_differ():
    def plan(likeness):
        grades = make_grades(THIRD, extras=lambda i: {"batch": str(THIRD[i])}, likeness=likeness)
        return plan_correction(grades, (), 0)

    assert plan(LIKENESS)[0]
    assert 'its "batch"' in plan(LIKENESS + 0.1 * THIRD)[1]


def test_a_band_that_nobody_rated_is_no_fair_sample():
    grades = make_grades(PEOPLE < 40, extras=lambda i: {"age": str(20 + PEOPLE[i])})

    assert '"65 and over"' in summarise(grades, by=["condition", "age"]).uncorrected


def test_an_even_deal_over_unequal_brands_is_fair():
    grades, brands = make_grades(), np.repeat(np.arange(5), [200, 60, 20, 10, 10])
    dealt = np.arange(300) - np.searchsorted(brands, brands) < 8
    framed = replace(grades.framed, brands=brands, ratings=np.where(dealt, RATINGS, np.nan))

    assert plan_correction(replace(grades, framed=framed, likeness=QUALITY + brands), (), 0)[0]


@pytest.mark.parametrize(("given", "counted"), [(np.nan, None), (0, 0)])
def test_an_unrated_blank_counts_as_rated_blanks_do_or_else_as_the_lowest(given, counted):
    blank = (BRANDS == 0) & (PEOPLE < 20)
    ratings = np.r_[given, np.where(blank, np.nan, RATINGS)[1:]]

    scores = summarise(make_grades(~np.isnan(ratings), ratings, blank=blank))

    counted = RATINGS[~blank].min() if counted is None else counted
    assert scores.correction.blank_rating == counted
    assert memorability(scores)[0, 0] == pytest.approx(
        np.where(blank, counted, RATINGS)[:60].mean()
    )


def test_a_brand_with_hardly_a_rating_gets_a_wide_interval_and_a_note():
    scores = summarise(make_grades(np.where(BRANDS == 2, PEOPLE == 0, THIRD)))

    widths = np.ptp(memorability(scores), axis=1)
    assert widths[2] > 3 * np.delete(widths, 2).max()
    assert "Fewer than 5 drawings are rated for brand2." in format_scores(scores)


def test_an_estimate_stays_within_the_ratings():
    likeness = np.where(~THIRD & (BRANDS == 4) & (PEOPLE < 5), 50, LIKENESS)

    value, low, high = memorability(summarise(make_grades(THIRD, likeness=likeness)))[4]

    assert low < value == RATINGS[THIRD].max() < high


def test_grades_that_learnt_the_ratings_by_heart_are_not_trusted():
    likeness = np.where(THIRD, RATINGS, 10 * BRANDS + 24)

    scores = summarise(make_grades(THIRD, likeness=likeness, level="ratings", trained_on=THIRD))

    expected = [RATINGS[THIRD & (brand == BRANDS)].mean() for brand in range(5)]
    assert memorability(scores)[:, 0] == pytest.approx(expected)
    assert "rest on the ratings alone" in format_scores(scores)
