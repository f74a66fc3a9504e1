"""Means of groups, as if each group had drawn the same brands."""

from typing import NamedTuple

import numpy as np

from logo_embed.metrics.jackknife import divide


class Adjusted(NamedTuple):
    means: np.ndarray  # Replicates×groups.
    linked: np.ndarray  # Replicates×groups×groups: whether shared brands connect two groups.

    def difference(self, first: int, second: int) -> np.ndarray:
        """The replicates of one mean less another. NaN where brand and group are confounded."""
        gap = self.means[:, first] - self.means[:, second]
        return np.where(self.linked[:, first, second], gap, np.nan)


def adjust_for_brands(totals: np.ndarray, counts: np.ndarray) -> Adjusted:
    """Fit `value = brand + group` by least squares to replicates×brands×groups sums and counts.

    Each mean is the fit's prediction over the mix of brands that the linked groups drew together.
    """
    sizes, sums, identity = counts.sum(axis=1), totals.sum(axis=1), np.eye(counts.shape[2])
    shares = counts / np.maximum(counts.sum(axis=2, keepdims=True), 1)
    # The normal equations with the brands eliminated. They leave one level free in each linked set.
    information = sizes[:, None] * identity - shares.mT @ counts
    excess = sums - np.einsum("rbg,rb->rg", shares, totals.sum(axis=2))
    strengths, axes = np.linalg.eigh(information)
    free = strengths[:, None] < 1e-7
    inverse = (axes / np.where(free, np.inf, strengths[:, None])) @ axes.mT
    effects = np.einsum("rgh,rh->rg", inverse, excess)
    linked = (axes * free) @ axes.mT > 1e-7
    rest, size = np.einsum("rgh,krh->krg", linked, np.stack([sums - sizes * effects, sizes]))
    return Adjusted(effects + divide(rest, size), linked)
