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


def standings(values: np.ndarray, brands: np.ndarray) -> np.ndarray:
    """The share of its brand's values that each is above, with ties and itself counting half.

    Every brand's mean is a half, whatever its count. NaN stays NaN, and is not counted.
    """
    shares = np.full(len(values), np.nan)
    for brand in np.unique(brands):
        rows = np.flatnonzero((brands == brand) & ~np.isnan(values))
        shares[rows] = (scipy.stats.rankdata(values[rows]) - 0.5) / len(rows)
    return shares
