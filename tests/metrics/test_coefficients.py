import itertools
import math
import statistics

import numpy as np
import pytest
import scipy
from hypothesis import given
from hypothesis import strategies as st

from logo_embed import metrics
from logo_embed.metrics.scales import standings

# Each row is a grade, a rating and a brand, with many ties. A rating of -1 stands for none.
ROWS = st.lists(st.tuples(st.integers(0, 4), st.integers(-1, 3), st.integers(0, 5)), min_size=1)


def tau_b(first, second):
    pairs = [
        (np.sign(a - b), np.sign(c - d))
        for (a, c), (b, d) in itertools.combinations(zip(first, second, strict=True), 2)
    ]
    untied = math.sqrt(sum(x != 0 for x, _ in pairs) * sum(y != 0 for _, y in pairs))
    return sum(x * y for x, y in pairs) / untied if untied else 0


@given(st.integers(0, 999), st.integers(2, 30))
def test_coarse_matches_a_loop(seed, count):
    rng = np.random.default_rng(seed)
    points, brands = rng.normal(size=(count + 5, 3)), rng.integers(0, 3, count + 5)

    def right(i):
        others = (j for j in range(count) if j != i)
        return brands[min(others, key=lambda j: math.dist(points[i], points[j]))] == brands[i]

    known = points[:count], brands[:count]
    assert metrics.coarse_coefficient(*known) == np.mean([right(i) for i in range(count)])
    assert metrics.coarse_coefficient(points[count:], brands[count:], *known) == np.mean(
        [right(i) for i in range(count, count + 5)]
    )


def test_no_drawing_is_its_own_neighbour_in_any_chunk():
    twins = np.repeat(np.random.default_rng(0).normal(size=(2000, 8)), 2, axis=0)
    rows = np.arange(4000)

    assert (metrics.nearest_neighbours(twins, twins, itself=rows) == rows ^ 1).all()


@given(st.integers(0, 999), st.integers(1, 3000))
def test_neighbours_match_a_tree_across_blocks(seed, count):
    rng = np.random.default_rng(seed)
    queries, known = rng.normal(size=(600, 3)), rng.normal(size=(count + 1500, 3))

    _, expected = scipy.spatial.KDTree(known).query(queries)

    assert (metrics.nearest_neighbours(queries, known) == expected).all()


def test_a_sample_of_drawings_searches_all_the_others():
    twins = np.repeat(np.random.default_rng(0).normal(size=(500, 8)), 2, axis=0)

    assert metrics.coarse_coefficient(twins, np.arange(1000) // 2, sample=50) == 1
    assert metrics.coarse_coefficient(twins, np.arange(1000), sample=50) == 0


def test_one_drawing_has_no_coarse_coefficient():
    assert metrics.coarse_coefficient(np.ones((1, 3)), np.zeros(1)) is None


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 3), st.integers(0, 2)), min_size=1))
def test_fine_matches_a_loop(rows):
    likeness, ratings, brands = np.array(rows, float).T
    varied = [brand for brand in set(brands) if len(set(ratings[brands == brand])) > 1]
    taus = [tau_b(likeness[brands == brand], ratings[brands == brand]) for brand in varied]

    fine = metrics.fine_coefficient(likeness, ratings, brands)

    assert fine.coefficient == (pytest.approx(statistics.fmean(taus)) if taus else None)
    assert set(fine.left_out) == set(brands) - set(varied)


def test_unrated_drawings_do_not_count_towards_fine():
    fine = metrics.fine_coefficient(np.arange(3), np.array([1, 2, np.nan]), np.array(["a"] * 3))

    assert fine == (1, [])


def test_memorability_is_a_mean_so_a_large_brand_gains_nothing():
    brands = np.array([0, 0, 0, 0, 1, 2])
    likeness, ratings = np.array([2, 2, 2, 2, 3, 4]), np.array([1, 1, 1, 1, 2, 3.0])

    assert metrics.memorability_coefficient(likeness, ratings, brands) == pytest.approx((1, 1 / 3))
    assert metrics.memorability_coefficient(likeness, ratings * 0, brands) is None


@given(ROWS, st.sampled_from([1, 0.1, 1e-200, 1e200]))
def test_memorability_matches_exact_means_on_any_scale(rows, unit):
    likeness, ratings, brands = np.array(rows).T
    rated = sorted(set(brands[ratings >= 0]))
    ours = [likeness[brands == brand].mean() for brand in rated]
    theirs = [ratings[(brands == brand) & (ratings >= 0)].mean() for brand in rated]

    found = metrics.memorability_coefficient(
        0.1 * likeness, np.where(ratings < 0, np.nan, unit * ratings), brands
    )

    if len(rated) < 3 or min(len(set(ours)), len(set(theirs))) < 2:
        assert found is None
    else:
        p = scipy.stats.kendalltau(ours, theirs).pvalue
        assert found == pytest.approx((tau_b(ours, theirs), p))


@given(ROWS)
def test_standings_match_a_loop(rows):
    _, ratings, brands = np.array(rows).T

    def standing(rating, brand):
        rivals = ratings[(brands == brand) & (ratings >= 0)]
        return np.mean((rivals < rating) + (rivals == rating) / 2) if rating >= 0 else np.nan

    found = standings(np.where(ratings < 0, np.nan, ratings), brands)

    assert found == pytest.approx(list(map(standing, ratings, brands, strict=True)), nan_ok=True)
