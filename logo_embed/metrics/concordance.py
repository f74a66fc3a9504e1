"""Agreement between grades and ratings, counting only pairs of drawings within one cell.

A cross-fitted grader moves against the ratings of the fold that it left out, so comparing across
folds shows disagreement where there is only noise. Cells therefore never span folds. Brands and
cells are numbered from 0, and every result is replicates, as `jackknife` describes.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from logo_embed.metrics.jackknife import Jackknife, divide
from logo_embed.metrics.scales import magnitude

MAX_CELL = 1000


class Order(NamedTuple):
    tau: np.ndarray  # Kendall's tau-b within each brand, then the mean over brands.
    pairs: int  # The pairs whose ratings differ.
    alike: float  # How many of those the grades put in the same order. A tie counts as half.


class Linear(NamedTuple):
    r: np.ndarray  # Pearson's.
    icc: np.ndarray  # ICC(A,1): two-way, absolute agreement, single measures.


def number_cells(*keys: np.ndarray) -> np.ndarray:
    """Number the combinations of non-negative whole numbers that occur."""
    combined = np.ravel_multi_index(keys, [key.max() + 1 for key in keys])
    return np.unique(combined, return_inverse=True)[1]


def order_agreement(
    grades: np.ndarray,
    ratings: np.ndarray,
    brands: np.ndarray,
    cells: np.ndarray,
    jackknife: Jackknife,
) -> Order:
    """The fine coefficient, from -1 to 1. Each cell lies within one brand.

    A brand with constant ratings is left out, and one with constant grades counts as 0.
    """
    # For each drawing, its pairs' concordance, and how many differ in grade and in rating.
    with_all, with_own = np.zeros((2, 3, len(grades)))
    for rows in _split_cells(cells):
        ours, theirs = _compare(grades[rows]), _compare(ratings[rows])
        terms = np.stack([ours * theirs, np.abs(ours), np.abs(theirs)])
        with_all[:, rows] = terms.sum(axis=2)
        with_own[:, rows] = (terms * (jackknife.blocks[rows, None] == jackknife.blocks[rows])).sum(
            axis=2
        )

    def count(every: np.ndarray, own: np.ndarray) -> np.ndarray:
        # A participant takes away every pair that they are in, and their own pairs only once.
        lost = jackknife.shares(every - own / 2, brands, brands.max() + 1)
        return np.bincount(brands, every) / 2 - np.vstack([np.zeros(lost.shape[1]), lost])

    net, graded, rated = map(count, with_all, with_own, strict=True)
    taus = np.nan_to_num(divide(net, np.sqrt(graded * rated)))
    pairs = rated[0].sum()
    tau = divide(taus.sum(axis=1), np.count_nonzero(rated, axis=1))
    return Order(tau, int(pairs), float(pairs + net[0].sum()) / 2)


def linear_agreement(
    grades: np.ndarray, ratings: np.ndarray, cells: np.ndarray, jackknife: Jackknife
) -> Linear:
    """Correlations from variances pooled within cells. With one cell they are the usual ones.

    Both are NaN where either side is constant, or two points would make a perfect line. The ICC
    means something only if grades and ratings share a scale.
    """

    def sums(values: np.ndarray | float) -> np.ndarray:
        return jackknife.sums(values, cells, cells.max() + 1)

    counts = sums(1)
    size, used = counts.sum(axis=1), np.count_nonzero(counts, axis=1)

    def between(a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return (sums(a) * sums(b) / np.maximum(counts, 1)).sum(axis=1)

    def covariance(a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return divide(sums(a * b).sum(axis=1) - between(a, b), size - used)

    # Shifted, so that sums of squares don't cancel and a constant becomes exactly 0.
    x, y, gap = grades - grades[0], ratings - ratings[0], grades - ratings
    unit = magnitude(np.r_[x, y, gap])
    of_x, of_y = np.abs(x).max() / unit, np.abs(y).max() / unit
    x, y, gap = x / magnitude(x), y / magnitude(y), gap / unit
    xx, yy, xy = covariance(x, x), covariance(y, y), covariance(x, y)
    varies = (xx > 1e-9 * np.mean(x**2)) & (yy > 1e-9 * np.mean(y**2)) & (size - used > 1)
    xy = np.where(varies, xy, np.nan)
    r = divide(xy, np.sqrt(np.abs(xx * yy)))

    # The ICC needs all three in one unit, the gap's.
    xx, yy, xy = xx * of_x**2, yy * of_y**2, xy * of_x * of_y
    offset = divide(between(gap, gap) - used * (xx + yy - 2 * xy), size)
    return Linear(r, divide(2 * xy, xx + yy + offset))


def _compare(values: np.ndarray) -> np.ndarray:
    above = (values[:, None] > values).astype("int8")
    return above - above.T


def _split_cells(cells: np.ndarray) -> Iterator[np.ndarray]:
    """Each cell's rows. A huge one is dealt into parts, so that the work stays linear."""
    for rows in np.split(np.argsort(cells, kind="stable"), np.cumsum(np.bincount(cells))[:-1]):
        parts = -(-len(rows) // MAX_CELL)
        yield from (rows[part::parts] for part in range(parts))
