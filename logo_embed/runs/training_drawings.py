"""The drawings that a version learnt from, and how to know them again in any study."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from logo_embed import metrics
from logo_embed.arrays import LargeArray, map_chunks
from logo_embed.study.framed import FramedStudy

# gap = 1 - the cosine between two fingerprints. It is about 0.001 for a drawing that was saved
# again, 0.03 for one that was shrunk, and as low as 0.01 for two people's of a simple logo.
_SURE_GAP, _WIDEST_GAP = 0.005, 0.025
GAP_RATIO = 0.1  # The most that a copy's gap may be, over its original's to any other picture.


@dataclass(frozen=True, kw_only=True)
class TrainingDrawings:
    """One row for each. They are known by hashes of their pixels."""

    hashes: np.ndarray
    fingerprints: np.ndarray  # For copies that were compressed or resized since.
    embeddings: np.ndarray
    brands: np.ndarray

    @classmethod
    def choose(cls, framed: FramedStudy, embeddings: np.ndarray, trained: np.ndarray) -> Self:
        return cls(
            hashes=framed.hashes[trained],
            fingerprints=_fingerprint(framed.pictures)[trained],
            embeddings=embeddings[trained],
            brands=framed.brands[trained],
        )

    def average_by_brand(self) -> np.ndarray:
        """The direction of each brand's mean embedding."""
        sums = np.zeros((self.brands.max() + 1, self.embeddings.shape[1]), "float32")
        np.add.at(sums, self.brands, self.embeddings)
        lengths = np.linalg.norm(sums, axis=1, keepdims=True)
        return sums / np.where(lengths, lengths, 1)

    def find(self, framed: FramedStudy) -> np.ndarray:
        """Mark the drawings of a study that are among these. In doubt, a drawing is not."""
        exact = np.isin(framed.hashes, self.hashes)
        # Only one that is missing from the study can have been saved again in another form.
        missing = np.flatnonzero(~np.isin(self.hashes, framed.hashes))
        if not len(missing) or exact.all():
            return exact
        gaps = np.where(exact, 0, self._measure_gaps(framed, missing))
        likely = gaps < _WIDEST_GAP
        # All of a participant's drawings train together, and chance seldom strikes one twice.
        drawn, found = (
            np.bincount(framed.groups, x)[framed.groups] for x in (~framed.blank, likely)
        )
        return exact | np.where(drawn > 1, likely & (found > 1), gaps < _SURE_GAP)

    def _measure_gaps(self, framed: FramedStudy, among: np.ndarray) -> np.ndarray:
        """Each drawing's gap to the nearest of these rows, or infinity if that proves nothing.

        Drawings of a simple logo all lie close together. So no other drawing, here or in the
        study, may come nearly as close to that row: Lowe's ratio test.
        """
        prints = _fingerprint(framed.pictures)
        nearest = among[metrics.nearest_neighbours(prints, self.fingerprints[among])]
        gaps = 1 - np.sum(prints * self.fingerprints[nearest], axis=1)
        close = np.flatnonzero(gaps < _WIDEST_GAP)
        originals = self.fingerprints[nearest[close]]
        rivals = np.minimum(
            _measure_rivals(originals, self.fingerprints, self.hashes, nearest[close]),
            _measure_rivals(originals, prints, framed.hashes, close),
        )
        gaps[close[gaps[close] > GAP_RATIO * rivals]] = np.inf
        return gaps


def _measure_rivals(
    originals: np.ndarray, prints: np.ndarray, hashes: np.ndarray, own: np.ndarray
) -> np.ndarray:
    """Each original's gap to the nearest of `prints`, apart from its `own` row and exact copies."""
    labels = np.unique(hashes, return_inverse=True)[1]
    rivals = metrics.nearest_neighbours(originals, prints, unlike=(labels[own], labels))
    gaps = 1 - np.sum(originals * prints[rivals], axis=1)
    return np.where(labels[rivals] == labels[own], np.inf, gaps)


def _fingerprint(pictures: LargeArray) -> np.ndarray:
    """64 values of length 1 for each framed picture, which hardly change when it is saved again.

    They are too few to redraw it from.
    """
    size = math.prod(pictures.shape[1:])
    # The legacy generator, whose stream NumPy promises never to change: versions store these.
    directions = np.random.RandomState(0).randn(size, 64).astype("float32")
    directions -= directions.mean(axis=0)
    prints = map_chunks(lambda part: (255 - part.reshape(-1, size)) @ directions, pictures, 256)
    return prints / np.maximum(np.linalg.norm(prints, axis=1, keepdims=True), 1e-9)
