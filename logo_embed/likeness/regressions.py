"""The ridge regressions of the `likeness` model.

One learns which logo a picture was meant to be. The other learns from ratings: it puts resemblance
on the raters' scale, and corrects it where they disagree.
"""

from typing import NamedTuple

import numpy as np
import scipy

from logo_embed.arrays import tabulate_groups
from logo_embed.likeness.examples import Examples

# A Gaussian process over standardised ratings. These are the prior variances of its terms, against
# a noise of 1. Before any rating is seen, it orders drawings as resemblance does.
_PRIOR_SLOPE = 0.5
_SLOPE = 1.0
_LEVEL = 0.3  # Of each logo's own level.
_SHARED = 0.3  # Of the correction that all logos share, where each logo's own has 1.
# With n rated drawings, a logo's own level is shrunk by n / (n + this). It is high because a mean
# of the other folds' ratings is low exactly when the graded fold's are high.
_SHRINKAGE = 100
_CORRECTIONS = (0, 0.3, 1)  # The last term's weight: whichever best predicts unseen participants.

_LEAST_SLOPE = 0.25  # Ranks that hardly follow resemblance must not blow their correction up.

_PRIOR_SEVERITY = 0.7
_SEVERITY_PRECISION = 0.3  # About what a dozen rated drawings tell.
_LEAST_SEVERITY = 0.1  # Raters may overlook a fault, but that does not make it right.


class Ridge:
    """A fit of N or N×K targets to an N×N kernel, with one penalty or one for each row.

    A new row's prediction is its kernel with the N rows, times `weights`.
    """

    def __init__(self, kernel: np.ndarray, targets: np.ndarray, penalty: float | np.ndarray):
        system = kernel.copy()
        system[np.diag_indices_from(system)] += penalty
        # Its inverse is U Uᵀ, with U = L⁻ᵀ for the Cholesky factor L. Only blocks are ever needed.
        lower = scipy.linalg.cholesky(system.T, lower=True, overwrite_a=True, check_finite=False)
        (invert,) = scipy.linalg.get_lapack_funcs(["trtri"], [lower])
        self._root, self._targets = invert(lower, lower=True, overwrite_c=True)[0].T, targets
        self.weights = self._root @ (self._root.T @ targets.astype(system.dtype))

    def predict_unseen(self, groups: np.ndarray) -> np.ndarray:
        """Each row's prediction by a fit that left out its whole group. It needs no refit.

        For a group's rows g, that is targets[g] - inverse[g, g]⁻¹ weights[g].
        """
        weights = self.weights.reshape(len(groups), -1)
        errors = np.empty(weights.shape)
        for table in tabulate_groups(groups):
            roots = self._root[table]
            errors[table] = np.linalg.solve(roots @ roots.mT, weights[table])
        return self._targets - errors.reshape(self._targets.shape)


class Recognition(NamedTuple):
    templates: np.ndarray  # Logos×D. Each gives its logo's drawings their targets, and others 0.
    offsets: np.ndarray  # To add for each logo.
    unseen: np.ndarray  # What its own logo's gives each drawing, with its participant left out.


def learn_to_recognise(examples: Examples, targets: np.ndarray, penalty: float) -> Recognition:
    """Regress on the features how far each picture is each logo.

    That is its target for a drawing's own logo, 1 for a reference's, and 0 for the others.
    """
    count, ruler = len(examples.features), examples.ruler
    references = ruler.originals.features * ruler.emphasis
    across = examples.features @ references.T
    kernel = np.block([[examples.cosines, across], [across.T, references @ references.T]])
    logos = np.concatenate([examples.logos, examples.ruler.logos])
    groups = np.concatenate([examples.groups, np.full(len(references), -1)])
    # Each logo weighs the same, or a brand would be graded up for having more drawings.
    sizes = np.bincount(logos)
    wanted = np.eye(len(sizes))[logos] * np.r_[targets, np.ones(len(references))][:, None]
    ridge = Ridge(kernel, wanted, penalty * sizes[logos] / sizes[logos].mean())
    weights = ridge.weights.T.astype("float32")
    templates = weights[:, :count] @ examples.features + weights[:, count:] @ references

    # Even so, a logo's drawings get lower values when there are fewer to learn from. If that bias
    # is c/n for n drawings, then halving them costs loss = 2c/n - c/n = c/n. So the offset that
    # brings a logo level with the largest is c/n - c/n_max = loss × (1 - n/n_max).
    own = np.arange(count), examples.logos
    unseen = ridge.predict_unseen(groups)[own]
    halves = np.where(groups < 0, -1, 2 * logos + _alternate(logos))
    singly = ridge.predict_unseen(np.arange(len(logos)))[own]
    loss = (
        np.bincount(examples.logos, singly - ridge.predict_unseen(halves)[own], len(sizes)) / sizes
    )
    offsets = np.maximum(loss, 0) * (1 - sizes / sizes.max())
    return Recognition(templates, offsets, unseen + offsets[examples.logos])


def _alternate(logos: np.ndarray) -> np.ndarray:
    """0 and 1 in turn, among each logo's rows."""
    return np.argsort(np.argsort(logos, kind="stable")) % 2


class Calibration(NamedTuple):
    """A drawing's rating is `slope` × resemblance + its logo's template and offset."""

    slope: float
    templates: np.ndarray
    offsets: np.ndarray
    unseen: np.ndarray  # Each rated drawing's, with its participant left out.


def calibrate(examples: Examples, resemblance: np.ndarray) -> Calibration:
    """Fit the rated drawings, whose ratings must vary.

    `resemblance` is each drawing's to its own logo, as it was with its participant left out.
    """
    logos = examples.logos
    members, averaging = _sort_by_logo(examples)
    rated = np.flatnonzero(~np.isnan(examples.ratings))
    own = logos[rated]
    ratings = examples.ratings[rated]

    # Features count as departures from their logo's mean drawing, and resemblance likewise.
    to_means = examples.cosines @ averaging.T
    shifts = to_means[rated] - (averaging @ to_means)[own] / 2
    cosines = examples.cosines[rated].take(rated, axis=1)
    cosines -= np.c_[shifts, members[rated]] @ np.c_[members[rated], shifts].T
    spread = _spread(resemblance)
    levels = averaging @ (resemblance - resemblance.mean()) / spread
    standard = (resemblance[rated] - resemblance.mean()) / spread
    trends = np.stack([standard, levels[own], np.ones(len(rated))], axis=1)
    terms = np.c_[_SLOPE**0.5 * trends, _LEVEL**0.5 * members[rated]].astype("float32")
    fixed = terms @ terms.T
    correction = cosines * np.add(own[:, None] == own, _SHARED, dtype="float32")

    targets = (ratings - ratings.mean()) / ratings.std() - _PRIOR_SLOPE * standard

    def attempt(weight: float) -> tuple[float, float, np.ndarray, np.ndarray]:
        ridge = Ridge(fixed + weight * correction, targets, 1)
        errors = ridge.predict_unseen(examples.groups[rated]) - targets
        return np.square(errors).sum(), weight, ridge.weights, errors

    _, weight, duals, errors = min(map(attempt, _CORRECTIONS))

    means = averaging @ examples.features
    shares = (weight * duals * (members[rated].T + _SHARED)).astype("float32")
    templates = shares @ examples.features[rated] - shares @ members[rated] @ means
    slope, between, constant = _SLOPE * duals @ trends + (_PRIOR_SLOPE, 0, 0)
    counts = members[rated].sum(axis=0)
    trust = counts / (counts + _SHRINKAGE)
    offsets = constant + between * levels + trust * _LEVEL * (duals @ members[rated])
    offsets -= np.sum(templates * means, axis=1) + slope * resemblance.mean() / spread
    unit = ratings.std()
    offsets = unit * offsets + ratings.mean()
    return Calibration(unit * slope / spread, unit * templates, offsets, ratings + unit * errors)


def fit_severity(a: np.ndarray, fidelity: np.ndarray, ratings: np.ndarray) -> tuple[float, float]:
    """The severity v and the par in rating = a·(1 + v·(fidelity - par)), all on a scale of 0 to 1.

    The par leaves the mean of the appearances a as it is. Few ratings leave v near its prior.
    """
    par = np.average(fidelity, weights=a + 1e-6)
    x = a * (fidelity - par)
    v = (x @ (ratings - a) + _SEVERITY_PRECISION * _PRIOR_SEVERITY) / (x @ x + _SEVERITY_PRECISION)
    return float(np.clip(v, _LEAST_SEVERITY, 1 / par)), float(par)


def correct_order(examples: Examples, resemblance: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """From ranks within brands, a template and an offset for each logo to add to resemblance.

    They add nothing to a logo's mean drawing, so they reorder its drawings and leave its level.
    """
    _, averaging = _sort_by_logo(examples)
    within = resemblance - (averaging @ resemblance)[examples.logos]
    slope, templates, *_ = calibrate(examples, within)
    templates /= max(slope, _LEAST_SLOPE * np.nanstd(examples.ratings) / _spread(within))
    return templates, -np.sum(templates * (averaging @ examples.features), axis=1)


def _sort_by_logo(examples: Examples) -> tuple[np.ndarray, np.ndarray]:
    """N×logos marks of each drawing's logo, and the logos×N weights that give each logo's mean."""
    members = np.eye(examples.ruler.logos.max() + 1, dtype="float32")[examples.logos]
    return members, members.T / np.maximum(members.sum(axis=0), 1)[:, None]


def _spread(resemblance: np.ndarray) -> float:
    return max(resemblance.std(), 1e-3)
