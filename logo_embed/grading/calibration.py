"""Learn from ratings: put resemblance on the raters' scale, and correct it where they disagree."""

from typing import NamedTuple

import numpy as np

from logo_embed.grading.examples import Examples
from logo_embed.grading.ridge import Ridge

# A Gaussian process over standardised ratings. These are the prior variances of its terms, against
# a noise of 1. Before any rating is seen, it orders drawings as resemblance does.
_PRIOR_SLOPE = 0.5
_SLOPE = 1.0
_LEVEL = 0.3  # Of each logo's own level.
_SHARED = 0.3  # Of what raters like in every logo's drawings, against what they like in each's.
# A logo's own level counts half once this many of its drawings are rated. The doubt is high because
# a level learnt from the other folds always errs against the fold that it grades.
_DOUBT = 100
_CORRECTIONS = (0, 1, 3)  # The last term's weight is whichever best predicts unseen participants.

_LEAST_SLOPE = 0.25  # Ranks that hardly follow resemblance must not blow their correction up.


class Calibration(NamedTuple):
    """A drawing's rating is `slope` × resemblance + its logo's template and offset."""

    slope: float
    templates: np.ndarray
    offsets: np.ndarray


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
    cosines = examples.cosines[np.ix_(rated, rated)] + (averaging @ to_means)[np.ix_(own, own)]
    cosines -= to_means[np.ix_(rated, own)] + to_means[np.ix_(rated, own)].T
    spread = _spread(resemblance)
    levels = averaging @ (resemblance - resemblance.mean()) / spread
    standard = (resemblance[rated] - resemblance.mean()) / spread
    trends = np.stack([standard, levels[own], np.ones(len(rated))], axis=1)
    same = own[:, None] == own
    fixed = _SLOPE * trends @ trends.T + _LEVEL * same
    correction = cosines * (same + _SHARED)

    targets = (ratings - ratings.mean()) / ratings.std() - _PRIOR_SLOPE * standard

    def attempt(weight: float) -> tuple[float, float, np.ndarray]:
        ridge = Ridge(fixed + weight * correction, targets, 1)
        error = np.square(ridge.predict_unseen(examples.groups[rated]) - targets).sum()
        return error, weight, ridge.weights

    _, weight, duals = min(map(attempt, _CORRECTIONS))

    means = averaging @ examples.features
    shares = (weight * duals * (members[rated].T + _SHARED)).astype("float32")
    templates = shares @ examples.features[rated] - shares @ members[rated] @ means
    slope, between, constant = _SLOPE * duals @ trends + (_PRIOR_SLOPE, 0, 0)
    counts = members[rated].sum(axis=0)
    trust = counts / (counts + _DOUBT)
    offsets = constant + between * levels + trust * _LEVEL * (duals @ members[rated])
    offsets -= np.sum(templates * means, axis=1) + slope * resemblance.mean() / spread
    unit = ratings.std()
    return Calibration(unit * slope / spread, unit * templates, unit * offsets + ratings.mean())


def correct_order(examples: Examples, resemblance: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """From ranks within brands, a template and an offset for each logo to add to resemblance.

    They add nothing to a logo's mean drawing, so they reorder its drawings and leave its level.
    """
    _, averaging = _sort_by_logo(examples)
    within = resemblance - (averaging @ resemblance)[examples.logos]
    slope, templates, _ = calibrate(examples, within)
    templates /= max(slope, _LEAST_SLOPE * np.nanstd(examples.ratings) / _spread(within))
    return templates, -np.sum(templates * (averaging @ examples.features), axis=1)


def _sort_by_logo(examples: Examples) -> tuple[np.ndarray, np.ndarray]:
    """N×logos marks of each drawing's logo, and the logos×N weights that give each logo's mean."""
    members = np.eye(examples.reference_logos.max() + 1, dtype="float32")[examples.logos]
    return members, members.T / np.maximum(members.sum(axis=0), 1)[:, None]


def _spread(resemblance: np.ndarray) -> float:
    return max(resemblance.std(), 1e-3)
