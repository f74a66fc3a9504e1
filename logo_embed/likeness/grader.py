"""What the `likeness` model has learnt, and how that grades and embeds a picture."""

from dataclasses import dataclass

import numpy as np

from logo_embed.arrays import LargeArray, map_chunks
from logo_embed.grades import Grader
from logo_embed.pictures.array_api import Array, Namespace

_BEND = 12  # How sharply a grade levels off at the ends of its scale.


@dataclass(frozen=True, kw_only=True)
class LearntGrader(Grader):
    """The `likeness` model's grader. Whatever it learnt comes down to linear templates."""

    recognisers: np.ndarray  # Logos×D: how much a picture is each logo. Empty without learning.
    sketch: np.ndarray  # Short random rows, which keep a little of everything in the embedding.
    resemblance: np.ndarray  # R×D: a template for each reference, learnt without ratings.
    templates: np.ndarray  # R×D: with `offsets`, a place on the scale, from about 0 to about 1.
    offsets: np.ndarray
    scale: np.ndarray  # The lowest grade, which a blank gets, and the highest.

    def embed(self, features: Array, xp: Namespace = np) -> Array:
        # Squared, so that many weak matches with other logos count for less than the strong one.
        logos = xp.maximum(xp.inner(features, self.recognisers), 0.0) ** 2
        joined = xp.concatenate([logos, xp.inner(features, self.sketch)], axis=1)
        return joined / xp.sum(joined**2, axis=1, keepdims=True) ** 0.5

    def embed_all(self, features: LargeArray) -> np.ndarray:
        return map_chunks(self.embed, features)

    def resemble(self, features: Array, xp: Namespace = np) -> Array:
        return self._best_version(xp.inner(features, self.resemblance), xp)

    def grade(self, features: Array, blank: Array, xp: Namespace = np) -> Array:
        place = _BEND * self._best_version(xp.inner(features, self.templates) + self.offsets, xp)
        # A smooth clip: grades stay on the scale, and those near its ends keep their order.
        share = (_softplus(place, xp) - _softplus(place - _BEND, xp)) / _BEND
        low, high = self.scale
        return xp.where(blank[:, None], low, low + (high - low) * xp.clip(share, 0.0, 1.0))


@dataclass(frozen=True, kw_only=True)
class PartlyLearntGrader(LearntGrader):
    """A `likeness` grader that was given some of its references after it had learnt."""

    learnt: np.ndarray  # Marks the references that it learnt.
    contrasts: np.ndarray  # R×D: the `resemblance` that needs no learning.

    def resemble(self, features: Array, xp: Namespace = np) -> Array:
        # Learning raises a logo's values, so a new logo would seldom win. The contrasts decide
        # between the new and the learnt, and what was learnt decides only among the learnt.
        plain, own = xp.inner(features, self.contrasts), xp.inner(features, self.resemblance)
        if self.learnt.any():
            columns = np.flatnonzero(self.learnt)
            low, high = (xp.max(xp.take(x, columns, axis=1), axis=1) for x in (plain, own))
            plain = xp.where(self.learnt, own - (high - low)[:, None], plain)
        return self._best_version(plain, xp)


def _softplus(x: Array, xp: Namespace) -> Array:
    return xp.maximum(x, 0.0) + xp.log1p(xp.exp(-xp.abs(x)))
