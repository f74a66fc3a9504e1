"""Take the scale out of ratings, so that a figure does not depend on it."""

import numpy as np
import scipy


def magnitude(values: np.ndarray) -> float:
    """What to divide by to bring values within ±1, where their squares cannot overflow."""
    return float(np.abs(values).max(initial=0)) or 1.0


def round_off(values: np.ndarray) -> np.ndarray:
    """Ten digits of the largest, so that equal means tie however they were summed."""
    unit = magnitude(values)
    return (values / unit).round(10) * unit


def is_workable_scale(ratings: np.ndarray) -> bool:
    """Whether float32 can tell the ratings apart, and hold their squares."""
    largest = np.abs(ratings).max()
    return bool(largest <= 1e12 and np.ptp(ratings) >= max(1e-6, 1e-4 * largest))


def standings(values: np.ndarray, brands: np.ndarray, *, ends: bool = False) -> np.ndarray:
    """Each value's place in its brand from 0 to 1: (r - a) / (n + 1 - 2a), for the rank r of n.

    By default a = 1/2, so every brand's mean is a half, whatever its count. With `ends`, a = 1, so
    the worst is 0 and the best 1. Ties share a rank. NaN stays NaN, and is not counted.
    """
    shares, a = np.full(len(values), np.nan), 1 if ends else 0.5
    for brand in np.unique(brands):
        rows = np.flatnonzero((brands == brand) & ~np.isnan(values))
        shares[rows] = (scipy.stats.rankdata(values[rows]) - a) / (len(rows) + 1 - 2 * a)
    return shares


def rank_highest_first(values: np.ndarray) -> list[int]:
    """1 for the highest. Values that differ only by rounding share a rank."""
    negated = -round_off(values)
    return (1 + np.searchsorted(np.sort(negated), negated)).tolist()
