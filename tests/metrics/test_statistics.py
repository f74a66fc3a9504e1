import itertools
import math

import numpy as np
import pytest
import scipy
from hypothesis import given
from hypothesis import strategies as st

from logo_embed.metrics import fine_coefficient
from logo_embed.metrics.adjustment import adjust_for_brands
from logo_embed.metrics.concordance import linear_agreement, number_cells, order_agreement
from logo_embed.metrics.jackknife import (
    MAX_BLOCKS,
    Estimate,
    Jackknife,
    divide,
    estimate,
    estimate_correlation,
)

# Each row is a grade, a rating, a brand and a participant, with many ties.
ROWS = st.lists(st.tuples(*[st.integers(0, top) for top in (4, 3, 2, 5)]), min_size=1, max_size=30)


def mean_of(values, people):
    jackknife, cells = Jackknife(people), np.zeros(len(values), int)
    means = divide(jackknife.sums(values, cells, 1), jackknife.sums(1, cells, 1))
    return estimate(means[:, 0], jackknife.sizes(cells == 0))


def covers(found, truth):
    return found.low <= truth <= found.high


@given(st.lists(st.integers(-99, 99), min_size=2, max_size=30).filter(np.ptp))
def test_the_interval_of_a_mean_is_students(values):
    values = np.array(values, float)
    expected = scipy.stats.ttest_1samp(values, 0).confidence_interval()

    assert mean_of(values, np.arange(len(values))) == pytest.approx(
        (values.mean(), *expected), abs=1e-9
    )


def test_a_participants_repeats_do_not_narrow_the_interval():
    values = np.array([1.0, 4, 2, 8, 5])

    repeated = mean_of(np.tile(values, 9), np.tile(np.arange(5), 9))

    assert repeated == pytest.approx(mean_of(values, np.arange(5)))


@pytest.mark.parametrize(("values", "people"), [([1, 3], [0, 0]), ([2, 2, 2], [0, 1, 2])])
def test_one_participant_or_one_value_gives_no_interval(values, people):
    assert mean_of(np.array(values, float), np.array(people)) == Estimate(2)


def test_blocks_of_participants_give_nearly_the_same_interval():
    values = np.random.default_rng(0).normal(size=7 * MAX_BLOCKS + 13)

    found = mean_of(values, np.arange(len(values)))

    assert found.high - found.value == pytest.approx(1.96 * scipy.stats.sem(values), rel=0.1)


@pytest.mark.parametrize("counts", [[1] * 4, [1] * 12, [20, 6, 2, 1, 1, 1, 1]], ids=str)
def test_intervals_of_means_cover_the_truth(counts):
    rng, people = np.random.default_rng(0), np.repeat(np.arange(len(counts)), counts)
    draws = rng.normal(size=(600, len(counts)))[:, people] + rng.normal(size=(600, len(people)))

    assert 0.93 < np.mean([covers(mean_of(values, people), 0) for values in draws]) < 0.995


def test_intervals_of_agreement_cover_the_truth_for_five_brands_of_a_dozen():
    rng, hits = np.random.default_rng(0), []
    brands, people = np.divmod(np.arange(60), 12)
    jackknife, cells = Jackknife(people), number_cells(brands, people % 3)
    for _ in range(300):
        quality = rng.normal(size=12)[people] + rng.normal(size=60)
        grades, ratings = quality + rng.normal(0, math.sqrt(2), (2, 60))  # So that r is a half.
        tau = order_agreement(grades, ratings, brands, cells, jackknife).tau
        figures = tau, *linear_agreement(grades, ratings, people % 3, jackknife)
        found = [estimate_correlation(each, jackknife.sizes(people >= 0)) for each in figures]
        hits.append(list(map(covers, found, (1 / 3, 0.5, 0.5), strict=True)))

    assert np.mean(hits, axis=0) == pytest.approx([0.96] * 3, abs=0.036)


@given(ROWS)
def test_every_replicate_of_tau_is_the_fine_coefficient_without_one_participant(rows):
    grades, ratings, brands, people = np.array(rows).T
    jackknife, brands = Jackknife(people), number_cells(brands)

    taus = order_agreement(grades, ratings, brands, brands, jackknife).tau

    for block, tau in enumerate(taus, start=-1):
        kept = jackknife.blocks != block
        expected = fine_coefficient(grades[kept], ratings[kept], brands[kept]).coefficient
        assert tau == pytest.approx(np.nan if expected is None else expected, nan_ok=True)


def test_tau_counts_only_pairs_within_a_cell():
    rng = np.random.default_rng(0)
    grades, ratings, folds = rng.integers(0, 4, (3, 40))
    signs = [
        (np.sign(grades[i] - grades[j]), np.sign(ratings[i] - ratings[j]))
        for i, j in itertools.combinations(range(40), 2)
        if folds[i] == folds[j]
    ]
    ours, theirs = np.array(signs).T

    order = order_agreement(grades, ratings, np.zeros(40, int), folds, Jackknife(np.arange(40)))

    assert order.tau[0] == pytest.approx(ours @ theirs / math.sqrt(ours @ ours * theirs @ theirs))
    assert order.pairs == np.count_nonzero(theirs)
    assert order.alike == sum(1 if a == b else 0.5 if a == 0 else 0 for a, b in signs if b)


@given(st.integers(0, 999), st.sampled_from([1, 1e-200, 1e200]))
def test_r_and_icc_match_the_textbook_in_every_replicate_on_any_scale(seed, unit):
    rng = np.random.default_rng(seed)
    ratings = rng.normal(size=20)
    grades = 0.7 * ratings + 0.8 + rng.normal(0, 0.5, 20)
    jackknife = Jackknife(np.arange(20) // 3)

    found = linear_agreement(unit * grades, unit * ratings, np.zeros(20, int), jackknife)

    for block, (r, icc) in enumerate(zip(*found, strict=True), start=-1):
        table = np.c_[grades, ratings][jackknife.blocks != block]
        n = len(table)
        rows, columns = 2 * table.mean(1).var(ddof=1), n * table.mean(0).var(ddof=1)
        error = (table.var() * 2 * n - rows * (n - 1) - columns) / (n - 1)
        assert r == pytest.approx(scipy.stats.pearsonr(*table.T).statistic)
        assert icc == pytest.approx((rows - error) / (rows + error + 2 * (columns - error) / n))


@given(st.integers(0, 999))
def test_adjusted_differences_match_a_regression(seed):
    rng = np.random.default_rng(seed)
    brands, groups, values = rng.integers(0, 4, 50), rng.integers(0, 3, 50), rng.normal(size=50)
    jackknife = Jackknife(np.arange(50) % 8)
    sums = [jackknife.sums(v, brands * 3 + groups, 12).reshape(-1, 4, 3) for v in (values, 1)]

    adjusted = adjust_for_brands(*sums)

    for block, gap in enumerate(adjusted.difference(2, 0), start=-1):
        kept = jackknife.blocks != block
        design = np.c_[np.eye(4)[brands], groups == 1, groups == 2]
        assert gap == pytest.approx(np.linalg.lstsq(design[kept], values[kept])[0][-1])
    assert adjusted.means[0] @ np.bincount(groups) == pytest.approx(values.sum())
