"""What people would say of every drawing, from a model's predictions and their labels for a sample.

This is prediction-powered inference with a fitted slope (PPI++; Angelopoulos, Duchi and Zrnic,
2023). A drawing of brand b and group g with the prediction f and no label counts as

    ŷ = a_b + c_g + λ f,

fitted to the sample by least squares, with λ ≥ 0. Without groups, a brand's mean is then

    θ_b = mean(y, sample) + λ (mean(f, all) - mean(f, sample)).

Labels may be ratings, or 0 and 1. docs/reference/statistics.md states the whole method.
"""

from typing import NamedTuple

import numpy as np

from logo_embed.metrics.jackknife import Jackknife

LEAST_PARTICIPANTS = 5  # A brand or a group with fewer in the sample is sparse.


class Totals(NamedTuple):
    """Each cell's sum of labels, given or estimated. Replicates are as `jackknife` describes."""

    sums: np.ndarray  # Replicates×brands×groups.
    counts: np.ndarray  # The same shape.
    brand_sizes: np.ndarray  # Blocks×brands, for the degrees of freedom.
    group_sizes: np.ndarray  # Blocks×groups.


def estimate_totals(
    predictions: np.ndarray,
    labels: np.ndarray,
    jackknife: Jackknife,
    brands: np.ndarray,
    groups: np.ndarray | None = None,
    *,
    settled: np.ndarray | None = None,
) -> Totals:
    """Total N labels by brand and group, estimating those that are NaN. With none NaN it is exact.

    Predictions may be on any scale. Brands and groups are numbered from 0. Rows marked `settled`
    have a label that counts but is no part of the sample. The other labels must be a random sample
    of each brand, and where any is missing, must come from at least two participants.

    Each replicate fits again. A sparse brand or group borrows its level from the others, and adds
    a replicate that moves that level by s / √(n + 1), for its n labels and the scatter s about one
    line through the whole sample.
    """
    groups = np.zeros_like(brands) if groups is None else groups
    shape = brands.max() + 1, groups.max() + 1
    cells, missing = brands * shape[1] + groups, np.isnan(labels)
    sample = ~missing if settled is None else ~missing & ~settled

    def total(values: np.ndarray) -> np.ndarray:
        return jackknife.sums(values, cells, shape[0] * shape[1]).reshape(-1, *shape)

    sums, counts = total(np.nan_to_num(labels)), total(np.ones(len(labels)))
    brand, group = (_count(jackknife, levels, sample, missing) for levels in (brands, groups))
    if not missing.any():
        return Totals(sums, counts, brand.sizes, group.sizes)

    pool = sample | missing
    # From 0 to 1, so that what counts as no variation does not depend on the scale.
    unit = float(np.ptp(predictions[pool])) or 1.0
    f = (predictions.astype(float) - predictions[pool].min()) / unit
    fit = _fit(f, labels, jackknife, brands, groups, pool, brand.sparse, group.sparse)
    gaps = total(missing)
    sums += gaps * (fit.a[:, :, None] + fit.c[:, None])
    sums += fit.slope[:, None, None] * total(missing * f)

    shifts = []
    for axis, side in enumerate((brand, group)):
        errors = np.diag(fit.scatter / np.sqrt(side.labels + 1))[side.sparse & side.incomplete]
        shifts.append(np.expand_dims(errors, 2 - axis) * gaps[0])
    moved = sums[0] + np.concatenate(shifts)
    return Totals(
        sums=np.concatenate([sums, moved]),
        counts=np.concatenate([counts, np.broadcast_to(counts[0], moved.shape)]),
        brand_sizes=brand.sizes,
        group_sizes=group.sizes,
    )


class _Levels(NamedTuple):
    """How well the sample covers each brand, or each group."""

    labels: np.ndarray  # n.
    sparse: np.ndarray
    incomplete: np.ndarray
    sizes: np.ndarray


def _count(
    jackknife: Jackknife, levels: np.ndarray, sample: np.ndarray, missing: np.ndarray
) -> _Levels:
    width = levels.max() + 1
    every, sampled = (jackknife.shares(rows, levels, width) for rows in (1, sample))
    sparse = np.count_nonzero(sampled, axis=0) < LEAST_PARTICIPANTS
    incomplete = np.bincount(levels, missing) > 0
    # A sparse level's error comes from the whole sample, unless it has fewer participants still.
    whole = sampled.sum(axis=1, keepdims=True)
    borrowed = np.where(np.count_nonzero(every, axis=0) < np.count_nonzero(whole), every, whole)
    sizes = np.where(incomplete, np.where(sparse, borrowed, sampled), every)
    return _Levels(sampled.sum(axis=0), sparse, incomplete, sizes)


class _Fit(NamedTuple):
    a: np.ndarray  # Replicates×brands.
    c: np.ndarray  # Replicates×groups.
    slope: np.ndarray  # The replicates of λ.
    scatter: float  # s.


def _fit(
    f: np.ndarray,
    labels: np.ndarray,
    jackknife: Jackknife,
    brands: np.ndarray,
    groups: np.ndarray,
    pool: np.ndarray,
    sparse_brands: np.ndarray,
    sparse_groups: np.ndarray,
) -> _Fit:
    """Least squares for y = m_b + w·x, where x is (f, the group's dummies) less its brand's mean.

    A sparse brand gets one more label, at x = 0: what one line through the whole sample gives for
    its mean f. A sparse group gets one too, which says that its c is the mean of the others'.
    """
    width, count = len(sparse_brands), len(sparse_groups)
    x = np.c_[f, np.eye(count)[groups]]
    members = np.maximum(np.bincount(brands[pool], minlength=width), 1)
    centres = np.stack([np.bincount(brands[pool], v, width) / members for v in x[pool].T], axis=1)
    rows = np.flatnonzero(pool & ~np.isnan(labels))
    jackknife, brands, f, y = jackknife.of(rows), brands[rows], f[rows], labels[rows]
    x = x[rows] - centres[brands]

    def by_brand(values: np.ndarray | float) -> np.ndarray:
        return jackknife.sums(values, brands, width)

    def overall(values: np.ndarray | float) -> np.ndarray:
        return jackknife.sums(values, np.zeros_like(brands), 1)[:, 0]

    intercept, gradient = _fit_line(overall(1), *map(overall, (f, y, f * f, f * y)))
    residuals = y - intercept[0] - gradient[0] * f
    scatter = np.sqrt(residuals @ residuals / max(len(y) - 2, 1))

    n = by_brand(1) + sparse_brands
    sum_y = by_brand(y) + sparse_brands * (intercept[:, None] + np.outer(gradient, centres[:, 0]))
    sum_x = np.stack([by_brand(column) for column in x.T], axis=2)
    mean_x = sum_x / n[..., None]
    # The normal equations, xx w = xy, with the brands eliminated.
    xx = np.array([[overall(u * v) for u in x.T] for v in x.T]).T - mean_x.mT @ sum_x
    xy = np.array([overall(u * y) for u in x.T]).T - np.einsum("rbp,rb->rp", mean_x, sum_y)
    contrasts = (count * np.eye(count) - 1)[sparse_groups] / max(count - 1, 1)
    xx[:, 1:, 1:] += contrasts.T @ contrasts
    # Cross-fitted predictions that know nothing run against the labels, and would seem to fit them.
    slope = np.maximum(_solve(xx, xy)[:, 0], 0)
    c = _solve(xx[:, 1:, 1:], xy[:, 1:] - slope[:, None] * xx[:, 1:, 0])
    a = sum_y / n - np.einsum("rbp,rp->rb", mean_x + centres, np.c_[slope, c])
    return _Fit(a, c, slope, float(scatter))


def _fit_line(
    n: np.ndarray, f: np.ndarray, y: np.ndarray, ff: np.ndarray, fy: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The intercept and the gradient, at least 0, from the sums of 1, f, y, f² and fy."""
    spread = ff - f * f / n
    gradient = np.maximum(fy - f * y / n, 0) / np.where(spread > 1e-9, spread, np.inf)
    return (y - gradient * f) / n, gradient


def _solve(matrices: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """The shortest solution of each symmetric system, so that what is undetermined is 0."""
    strengths, axes = np.linalg.eigh(matrices)
    along = np.einsum("rpk,rp->rk", axes, vectors) / np.where(strengths > 1e-7, strengths, np.inf)
    return np.einsum("rpk,rk->rp", axes, along)
