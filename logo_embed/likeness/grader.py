"""What the `likeness` model has learnt, and how that grades and embeds a picture."""

from dataclasses import dataclass

import numpy as np

from logo_embed.arrays import LargeArray, map_chunks
from logo_embed.grades import Grader
from logo_embed.likeness.fidelity import Originals
from logo_embed.pictures.array_api import Array, Namespace
from logo_embed.study.framed import FramedStudy

_BEND = 12  # How sharply a grade levels off at the ends of its scale.


@dataclass(frozen=True, kw_only=True)
class LearntGrader(Grader):
    """The `likeness` model's grader. Whatever it learnt comes down to linear templates.

    `grade` gives a drawing's appearance, which is what a server gives. `weigh` adds its outline.
    """

    recognisers: np.ndarray  # Logos×D: how much a picture is each logo. Empty without learning.
    sketch: np.ndarray  # Short random rows, which keep a little of everything in the embedding.
    resemblance: np.ndarray  # R×D: a template for each reference, learnt without ratings.
    biases: np.ndarray  # To add to what those give.
    templates: np.ndarray  # R×D: with `offsets`, a place on the scale, from about 0 to about 1.
    offsets: np.ndarray
    scale: np.ndarray  # The lowest grade, which a blank gets, and the highest.
    parts: np.ndarray  # The part of the network that each of the D features comes from.
    pictures: np.ndarray  # The references, framed.
    severity: np.ndarray  # For each: what a fall in fidelity costs. 0 unless it is a flat graphic.
    par: np.ndarray  # The fidelity at which a grade is neither lowered nor raised.

    @property
    def on_siglip(self) -> bool:
        """The ResNet in runs of format 1 counts as one part."""
        return bool(self.parts.any())

    @property
    def flat(self) -> np.ndarray:
        return self.severity > 0

    @property
    def originals(self) -> Originals:
        return Originals(
            pictures=self.pictures, features=self.references, brands=self.brands, flat=self.flat
        )

    def embed(self, features: Array, xp: Namespace = np) -> Array:
        # Squared, so that many weak matches with other logos count for less than the strong one.
        logos = xp.maximum(xp.inner(features, self.recognisers), 0.0) ** 2
        joined = xp.concatenate([logos, xp.inner(features, self.sketch)], axis=1)
        return joined / xp.sum(joined**2, axis=1, keepdims=True) ** 0.5

    def embed_all(self, features: LargeArray) -> np.ndarray:
        return map_chunks(self.embed, features)

    def resemble(self, features: Array, xp: Namespace = np) -> Array:
        return self._best_version(xp.inner(features, self.resemblance) + self.biases, xp)

    def grade(self, features: Array, blank: Array, xp: Namespace = np) -> Array:
        places = self._best_version(xp.inner(features, self.templates) + self.offsets, xp)
        low, high = self.scale
        return xp.where(blank[:, None], low, low + (high - low) * bend(places, xp))

    def weigh(self, appearance: np.ndarray, fidelity: np.ndarray, brands: np.ndarray) -> np.ndarray:
        """Likeness to these brands, from appearance and a fidelity F, which may be NaN for none.

        As a share of the scale it is a·k, with k = 1 + severity·(F - par). A k above 1 multiplies
        the odds instead, so that the grade stays on the scale.
        """
        chosen = np.zeros(self.brands.max() + 1, int)
        chosen[self.brands[self.flat]] = np.flatnonzero(self.flat)
        severity, par = self.severity[chosen[brands]], self.par[chosen[brands]]
        low, high = self.scale.astype(float)
        a, k = (appearance - low) / (high - low), 1 + severity * (fidelity - par)
        weighed = low + (high - low) * a * k / (1 + a * np.maximum(k - 1, 0))
        return np.where(np.isnan(fidelity), appearance, weighed)


@dataclass(frozen=True, kw_only=True)
class PartlyLearntGrader(LearntGrader):
    """A `likeness` grader that was given some of its references after it had learnt."""

    learnt: np.ndarray  # Marks the references that it learnt.
    contrasts: np.ndarray  # R×D: the `resemblance` that needs no learning.
    contrast_biases: np.ndarray

    def resemble(self, features: Array, xp: Namespace = np) -> Array:
        # Learning raises a logo's values, so a new logo would seldom win. The contrasts decide
        # between the new and the learnt, and what was learnt decides only among the learnt.
        plain = xp.inner(features, self.contrasts) + self.contrast_biases
        own = xp.inner(features, self.resemblance) + self.biases
        if self.learnt.any():
            columns = np.flatnonzero(self.learnt)
            low, high = (xp.max(xp.take(x, columns, axis=1), axis=1) for x in (plain, own))
            plain = xp.where(self.learnt, own - (high - low)[:, None], plain)
        return self._best_version(plain, xp)


def grade_drawings(
    grader: Grader, framed: FramedStudy, features: LargeArray, brands: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each drawing's likeness, appearance and fidelity to its brand, as the grader numbers it."""
    appearance = grader.grade_as(brands, features, framed.blank)
    if not isinstance(grader, LearntGrader):
        return appearance, appearance, np.full(len(brands), np.nan)
    fidelity = grader.originals.measure_study(framed, features, brands)
    return grader.weigh(appearance, fidelity, brands), appearance, fidelity


def name_parts(
    appearance: np.ndarray, fidelity: np.ndarray, noted: np.ndarray
) -> dict[str, np.ndarray]:
    """What went into each grade, as the `parts` of Grades."""
    return {"appearance": appearance, "fidelity": fidelity, "note_set_aside": noted}


def bend(places: Array, xp: Namespace = np) -> Array:
    """A smooth clip to the range from 0 to 1. Places near its ends keep their order."""
    steep = _BEND * places
    return xp.clip((_softplus(steep, xp) - _softplus(steep - _BEND, xp)) / _BEND, 0.0, 1.0)


def _softplus(x: Array, xp: Namespace) -> Array:
    return xp.maximum(x, 0.0) + xp.log1p(xp.exp(-xp.abs(x)))
