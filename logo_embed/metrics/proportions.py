"""Shares of drawings, with intervals and tests that allow for one participant having made several.

A share p of n drawings is treated as one of n / D independent ones, for the design effect D
(Kish; Rao and Scott). Everything here works on whole arrays of shares: `scipy.stats.binomtest`
takes one at a time, and only whole numbers, which n / D is not.
"""

from typing import NamedTuple

import numpy as np
import scipy

from logo_embed.metrics.jackknife import divide

_Z = 1.959963984540054  # 95% of a normal distribution lies within this many standard deviations.


class Proportions(NamedTuple):
    """Arrays of one shape. The shares and sizes are NaN where there is no drawing."""

    counts: np.ndarray
    totals: np.ndarray  # n.
    shares: np.ndarray  # p.
    sizes: np.ndarray  # n / D.


def count_proportions(
    marked: np.ndarray, cells: np.ndarray, participants: np.ndarray, width: int
) -> Proportions:
    """The share of the rows that are `marked`, in each of `width` cells.

    If each of G participants has y marked rows of m, a share's variance is
    G / (G - 1) Σ (y - p m)² / n².
    """
    span = participants.max(initial=0) + 1
    pairs, places = np.unique(cells * span + participants, return_inverse=True)
    owners, y, m = pairs // span, np.bincount(places, marked), np.bincount(places)

    def total(values: np.ndarray | None) -> np.ndarray:
        return np.bincount(owners, values, width)

    counts, n, people = total(y), total(m), total(None)
    p, worst = divide(counts, n), divide(total(m**2), n)
    variance = divide(people * total((y - p[owners] * m) ** 2), (people - 1) * n**2)
    effect = design_effect(variance, binomial_variance(p, n), n / worst - 1, n, worst)
    return Proportions(counts.astype(int), n.astype(int), p, n / effect)


def binomial_variance(p: np.ndarray, n: np.ndarray) -> np.ndarray:
    """The unbiased estimate p (1 - p) / (n - 1), for independent drawings."""
    return divide(p * (1 - p), n - 1)


def design_effect(
    variance: np.ndarray,
    independent: np.ndarray,
    freedom: np.ndarray,
    n: np.ndarray,
    worst: np.ndarray,
) -> np.ndarray:
    """D: a figure's variance over what it would be if its n drawings were independent, at least 1.

    Few participants show that ratio badly, so it is multiplied by (t_freedom / t_(n-1))², after
    Korn and Graubard, though not to beyond `worst`. That is Σ m² / Σ m for participants with m
    drawings each, which D would be if each always did the same. D is also `worst` where there is
    no ratio, as at a share of 0 or 1.
    """
    ratio = divide(variance, independent)
    few, many = (scipy.special.stdtrit(np.maximum(df, 1), 0.975) for df in (freedom, n - 1))
    effect = np.fmin(ratio * (few / many) ** 2, np.fmax(worst, ratio))
    return np.maximum(effect, 1)


def wilson_interval(p: np.ndarray, n: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Wilson's 95% interval: (2np + z² ± z √(z² + 4np (1 - p))) / 2 (n + z²)."""
    centre, half = 2 * n * p + _Z**2, _Z * np.sqrt(_Z**2 + 4 * n * p * (1 - p))
    low, high = ((centre + side) / (2 * (n + _Z**2)) for side in (-half, half))
    return np.where(p == 0, 0, low), np.where(p == 1, 1, high)


def newcombe_interval(
    p: np.ndarray, n: np.ndarray, q: np.ndarray, m: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Newcombe's 95% interval for p of n less q of m, from their Wilson intervals.

    It runs from p - q - √((p - p_low)² + (q_high - q)²) to p - q + √((p_high - p)² + (q - q_low)²).
    """
    (p_low, p_high), (q_low, q_high) = wilson_interval(p, n), wilson_interval(q, m)
    return p - q - np.hypot(p - p_low, q_high - q), p - q + np.hypot(p_high - p, q - q_low)


def binomial_tail(p: np.ndarray, n: np.ndarray, rate: float) -> np.ndarray:
    """The chance of a share of p or more among n, at the true `rate`: I_rate(np, n - np + 1)."""
    return np.where(p > 0, scipy.special.betainc(n * p, n * (1 - p) + 1, rate), 1)


def fisher_test(p: np.ndarray, n: np.ndarray, q: np.ndarray, m: np.ndarray) -> np.ndarray:
    """Twice the smaller tail of Fisher's exact test of p of n against q of m, with counts rounded.

    It is NaN where no table with the same margins would give 0.05 or less. Such a test can find
    nothing, so a correction for many tests need not count it (Tarone).
    """
    n, m = np.round(n), np.round(m)
    first = np.round(p * n)
    both = first + np.round(q * m)
    law = scipy.stats.hypergeom
    ends = np.maximum(both - m, 0), np.minimum(both, n)
    able = 2 * np.minimum(*(law.pmf(end, n + m, both, n) for end in ends)) <= 0.05
    k, margins = first[able], ((n + m)[able], both[able], n[able])
    chances = np.full(able.shape, np.nan)
    chances[able] = np.minimum(2 * np.minimum(law.cdf(k, *margins), law.sf(k - 1, *margins)), 1)
    return chances
