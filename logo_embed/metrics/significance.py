"""Student's test for a mean over runs, and the correction of p-values for many tests."""

from collections.abc import Sequence

import numpy as np
import scipy

from logo_embed.metrics.jackknife import Estimate, standard_error


def estimate_over_runs(
    runs: np.ndarray, replicates: np.ndarray, sizes: np.ndarray
) -> tuple[Estimate, float | None]:
    """A mean of `runs` with its 95% interval, and the two-sided p-value of its being 0.

    Its variance is that over participants, from its `replicates`, plus that over runs, with
    Satterthwaite's degrees of freedom. There is neither where the jackknife gives no error.
    """
    value, runs = float(replicates[0]), runs[~np.isnan(runs)]
    error, freedom = standard_error(replicates, sizes)
    if np.isnan(error):
        return Estimate(value), None
    if len(runs) > 1:
        between = runs.var(ddof=1) / len(runs)
        variance = error**2 + between
        freedom = variance**2 / (error**4 / freedom + between**2 / (len(runs) - 1))
        error = np.sqrt(variance)
    half = float(scipy.special.stdtrit(freedom, 0.975) * error)
    p = float(2 * scipy.special.stdtr(freedom, -abs(value) / error))
    return Estimate(value, value - half, value + half), p


def correct_by_holm(ps: Sequence[float | None]) -> list[float | None]:
    """Holm's step-down p-values, in the order given. A None counts as a test not passed."""
    raw = np.array([1 if p is None else p for p in ps], float)
    order = np.argsort(raw, kind="stable")
    raw[order] = np.maximum.accumulate(raw[order] * np.arange(len(raw), 0, -1)).clip(max=1)
    return [None if p is None else float(q) for p, q in zip(ps, raw, strict=True)]
