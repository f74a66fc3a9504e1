"""P-values from a jackknife's replicates, and their correction for many tests."""

from collections.abc import Sequence

import numpy as np
import scipy

from logo_embed.metrics.jackknife import standard_error


def p_value(replicates: np.ndarray, *sizes: np.ndarray) -> float | None:
    """Student's two-sided test that a figure is 0. None where the sample supports no interval."""
    error, freedom = standard_error(replicates, *sizes)
    if np.isnan(error):
        return None
    return float(2 * scipy.special.stdtr(freedom, -abs(replicates[0]) / error))


def correct_by_holm(ps: Sequence[float | None]) -> list[float | None]:
    """Holm's step-down p-values, in the order given. A None counts as a test not passed."""
    raw = np.array([1 if p is None else p for p in ps], float)
    order = np.argsort(raw, kind="stable")
    raw[order] = np.maximum.accumulate(raw[order] * np.arange(len(raw), 0, -1)).clip(max=1)
    return [None if p is None else float(q) for p, q in zip(ps, raw, strict=True)]
