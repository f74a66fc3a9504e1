import itertools
import math
import statistics

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from logo_embed import metrics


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
