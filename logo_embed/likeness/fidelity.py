"""What outlines add to features: a drawing's fidelity, and which of several logos it is."""

from dataclasses import dataclass

import numpy as np

from logo_embed.arrays import LargeArray
from logo_embed.likeness.pairs import list_faults, measure_misfits
from logo_embed.study.framed import FramedStudy

_VERSIONS = 3  # Of a brand's logo that a drawing is matched to: those nearest to it in features.
_CONTENDERS = 5  # The most brands that outlines decide between,
_CLOSE = 0.4  # among those whose resemblance is within this of the highest.
_MISFIT = 4  # What a misfit of 1 takes from a resemblance.


@dataclass(frozen=True, kw_only=True)
class Originals:
    """R framed references, with their features. Only those marked flat have outlines to match."""

    pictures: np.ndarray
    features: np.ndarray
    brands: np.ndarray
    flat: np.ndarray

    def measure_study(
        self, framed: FramedStudy, features: LargeArray, brands: np.ndarray
    ) -> np.ndarray:
        """Each drawing's fidelity to its own brand, numbered as here. A blank's is NaN."""
        rows, fidelity = np.flatnonzero(~framed.blank), np.full(len(brands), np.nan)
        fidelity[rows] = self.measure_fidelity(framed.pictures, features, rows, brands[rows])
        return fidelity

    def measure_fidelity(
        self, pictures: LargeArray, features: LargeArray, rows: np.ndarray, brands: np.ndarray
    ) -> np.ndarray:
        """The fidelity of each of these rows to the brand beside it, by its best-kept version.

        It is NaN for a brand that has no flat reference.
        """
        fidelity = np.full(len(rows), np.nan)
        which, versions = self.pair(features, rows, brands)
        faults = list_faults(pictures, rows[which], self.pictures, versions)
        np.fmax.at(fidelity, which, [each.fidelity for each in faults])
        return fidelity

    def settle(
        self, pictures: LargeArray, features: LargeArray, resemblance: np.ndarray
    ) -> np.ndarray:
        """N×brands resemblances, with outlines deciding between those that are nearly highest.

        Each loses in proportion to how much worse its outline fits than the best-fitting one's.
        That is only where shape is all that there is to go by: with colour, features choose better.
        """
        if (self.pictures != self.pictures[..., :1]).any():
            return resemblance
        best = np.argsort(-resemblance, axis=1, kind="stable")[:, :_CONTENDERS]
        values = np.take_along_axis(resemblance, best, axis=1)
        close = (values > values[:, :1] - _CLOSE) & np.isin(best, self.brands[self.flat])
        rows, places = np.nonzero(close & (close.sum(axis=1, keepdims=True) > 1))
        brands = best[rows, places]
        _, versions = self.pair(features, rows, brands, 1)
        misfits = measure_misfits(pictures, rows, self.pictures, versions)
        least = np.full(len(best), np.inf)
        np.minimum.at(least, rows, misfits)
        settled = resemblance.copy()
        settled[rows, brands] -= _MISFIT * (misfits - least[rows])
        return settled

    def pair(
        self, features: LargeArray, rows: np.ndarray, brands: np.ndarray, most: int = _VERSIONS
    ) -> tuple[np.ndarray, np.ndarray]:
        """Places in `rows`, each beside one of its brand's nearest flat references."""
        pairs = []
        for place, (row, brand) in enumerate(zip(rows, brands, strict=True)):
            versions = np.flatnonzero(self.flat & (self.brands == brand))
            if len(versions) > most:
                versions = versions[np.argsort(-self.features[versions] @ features[row])[:most]]
            pairs += [(place, version) for version in versions]
        which, versions = np.array(pairs, int).reshape(-1, 2).T
        return which, versions
