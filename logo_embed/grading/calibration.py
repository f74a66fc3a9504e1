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


class Calibration(NamedTuple):
    """A drawing's rating is `slope` × resemblance + its logo's template and offset."""

    slope: float
    templates: np.ndarray
    offsets: np.ndarray


def calibrate(examples: Examples, resemblance: np.ndarray) -> Calibration:
    """Fit the rated drawings, whose ratings must vary.

    `resemblance` is each drawing's to its own logo, as it was with its participant left out.
    """
    logos, count = examples.logos, examples.reference_logos.max() + 1
    members = np.eye(count, dtype="float32")[logos]
    averaging = members.T / np.maximum(members.sum(axis=0), 1)[:, None]
    rated = np.flatnonzero(~np.isnan(examples.ratings))
    own = logos[rated]
    ratings = examples.ratings[rated]

    # Features count as departures from their logo's mean drawing, and resemblance likewise.
    to_means = examples.cosines @ averaging.T
    cosines = examples.cosines[np.ix_(rated, rated)] + (averaging @ to_means)[np.ix_(own, own)]
    cosines -= to_means[np.ix_(rated, own)] + to_means[np.ix_(rated, own)].T
    spread = max(resemblance.std(), 1e-3)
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
