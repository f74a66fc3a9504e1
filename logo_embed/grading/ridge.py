"""Kernel ridge regression that also says what it would predict for rows that it never met."""

import numpy as np
import scipy


class Ridge:
    """A fit of N or N×K targets to an N×N kernel, with one penalty or one for each row.

    A new row's prediction is its kernel with the N rows, times `weights`.
    """

    def __init__(self, kernel: np.ndarray, targets: np.ndarray, penalty: float | np.ndarray):
        system = kernel.astype("float64")
        system[np.diag_indices_from(system)] += penalty
        self._inverse = scipy.linalg.inv(system, assume_a="pos", overwrite_a=True)
        self._targets = targets
        self.weights = self._inverse @ targets

    def predict_unseen(self, groups: np.ndarray) -> np.ndarray:
        """Each row's prediction by a fit that left out its whole group. It needs no refit."""
        unseen = self._targets.astype("float64")
        for group in np.unique(groups):
            rows = np.flatnonzero(groups == group)
            unseen[rows] -= np.linalg.solve(self._inverse[np.ix_(rows, rows)], self.weights[rows])
        return unseen
