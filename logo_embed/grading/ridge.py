"""Kernel ridge regression that also says what it would predict for participants it never met."""

from typing import NamedTuple

import numpy as np
import scipy


class Ridge(NamedTuple):
    weights: np.ndarray  # A new row's prediction is its kernel with the N rows, times these.
    unseen: np.ndarray  # Each row's prediction by a fit that left out the row's whole group.


def fit_ridge(
    kernel: np.ndarray, targets: np.ndarray, penalty: float | np.ndarray, groups: np.ndarray
) -> Ridge:
    """Fit N or N×K targets, with one penalty or one a row. Leaving groups out needs no refit."""
    system = kernel.astype("float64")
    system[np.diag_indices_from(system)] += penalty
    inverse = scipy.linalg.inv(system, assume_a="pos", overwrite_a=True, check_finite=False)
    weights = inverse @ targets
    unseen = targets.astype("float64")
    for group in np.unique(groups):
        rows = np.flatnonzero(groups == group)
        unseen[rows] -= np.linalg.solve(inverse[np.ix_(rows, rows)], weights[rows])
    return Ridge(weights, unseen)
