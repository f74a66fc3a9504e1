"""Intervals that resample participants, by leaving each one out in turn.

A figure is carried as its *replicates*: an array whose row 0 comes from the whole sample, and
whose later rows each lack one participant. NaN marks a replicate that is undefined. Rows after
those may each move the figure by the standard deviation of some other, independent error.
"""

import copy
from typing import NamedTuple, Self

import numpy as np
import scipy

MAX_BLOCKS = 500


class Estimate(NamedTuple):
    """A figure and its 95% interval. Both ends are None where the sample supports no interval."""

    value: float
    low: float | None = None
    high: float | None = None

    @property
    def differs_from_zero(self) -> bool:
        return self.low is not None and self.high is not None and not self.low <= 0 <= self.high


class Jackknife:
    """Sums of N rows with each participant left out, in time linear in N.

    Beyond `MAX_BLOCKS` participants, they are dealt at random into that many blocks.
    """

    def __init__(self, participants: np.ndarray, seed: int = 0) -> None:
        distinct, places = np.unique(participants, return_inverse=True)
        self.count = min(len(distinct), MAX_BLOCKS)
        self.blocks = np.random.default_rng(seed).permutation(len(distinct))[places] % MAX_BLOCKS

    def of(self, rows: np.ndarray) -> Self:
        """The same blocks for some of the rows, so that their replicates line up with these."""
        part = copy.copy(self)
        part.blocks = self.blocks[rows]
        return part

    def shares(self, values: np.ndarray | float, cells: np.ndarray, width: int) -> np.ndarray:
        """Each block's sum of `values` in each cell, as blocks×width."""
        weights = np.broadcast_to(values, cells.shape)
        sums = np.bincount(self.blocks * width + cells, weights, self.count * width)
        return sums.reshape(self.count, width)

    def sums(self, values: np.ndarray | float, cells: np.ndarray, width: int) -> np.ndarray:
        """The replicates of each cell's sum, as (1 + blocks)×width."""
        shares = self.shares(values, cells, width)
        return shares.sum(axis=0) - np.vstack([np.zeros(width), shares])

    def sizes(self, counted: np.ndarray) -> np.ndarray:
        """How many of the rows marked in `counted` each block has."""
        return np.bincount(self.blocks, counted, self.count)


def divide(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    """The ratio, or NaN where `bottom` is not positive."""
    return top / np.where(bottom > 0, bottom, np.nan)


def standard_error(replicates: np.ndarray, *sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A figure's standard error along axis 0, NaN where there is none, and its degrees of freedom.

    `sizes` counts each block's rows in each sample that the figure compares. The smallest sample
    sets the degrees of freedom, and counts for less if a few participants dominate it (Kish).
    """
    involved = np.count_nonzero(sum(sizes), axis=0)
    effective = [divide(size.sum(axis=0) ** 2, (size**2).sum(axis=0)) for size in sizes]
    smallest = np.min(np.broadcast_arrays(*effective), axis=0)
    squares = ((replicates[1:] - replicates[0]) ** 2).sum(axis=0)
    error = np.sqrt(squares * divide(involved - 1, involved))
    # Identical values show only that the sample is too small to vary, not that nothing does.
    usable = (smallest > 1) & (error > 1e-12 * np.maximum(1, np.abs(replicates[0])))
    return np.where(usable, error, np.nan), np.maximum(smallest - 1, 1)


def margin(replicates: np.ndarray, *sizes: np.ndarray) -> np.ndarray:
    """Half the width of Student's 95% interval. NaN where there is none."""
    error, freedom = standard_error(replicates, *sizes)
    return scipy.special.stdtrit(freedom, 0.975) * error


def estimate(replicates: np.ndarray, *sizes: np.ndarray) -> Estimate:
    """One figure with its interval. It must be defined on the whole sample."""
    value, half = float(replicates[0]), float(margin(replicates, *sizes))
    return Estimate(value) if np.isnan(half) else Estimate(value, value - half, value + half)


def estimate_correlation(replicates: np.ndarray, sizes: np.ndarray) -> Estimate | None:
    """The same through Fisher's z, which keeps the interval within ±1. None if undefined."""
    if np.isnan(replicates[0]):
        return None
    value, half = float(np.clip(replicates[0], -1, 1)), float(margin(replicates, sizes))
    if np.isnan(half) or abs(value) > 1 - 1e-9:
        return Estimate(value)
    low, high = np.tanh(np.arctanh(value) + np.array([-half, half]) / (1 - value**2))
    return Estimate(value, float(low), float(high))
