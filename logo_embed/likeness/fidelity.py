"""Match many drawings' outlines to flat references: on all the cores, and each pair only once."""

import struct
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from logo_embed import cache
from logo_embed.arrays import LargeArray, chunk_slices
from logo_embed.console import progress_bar
from logo_embed.likeness.faults import find_faults
from logo_embed.likeness.matching import misfit
from logo_embed.likeness.outlines import Outline, trace
from logo_embed.provenance import describe_code, digest
from logo_embed.study.framed import FramedStudy
from logo_embed.workers import start_workers

_VERSIONS = 3  # Of a brand's logo that a drawing is matched to: those nearest to it in features.
_CONTENDERS = 5  # The most brands that outlines decide between,
_CLOSE = 0.4  # among those whose resemblance is within this of the highest.
_MISFIT = 5  # What a misfit of 1 takes from a resemblance.

_PAIRS_A_JOB = 16
_PAIRS_AT_ONCE = 512
_WORTH_PROCESSES = 64  # Pairs.

Measure = Callable[[Outline, Outline], float]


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
        which, versions = self._pair(features, rows, brands, _VERSIONS)
        np.fmax.at(fidelity, which, self._match(_find_fidelity, pictures, rows[which], versions))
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
        _, versions = self._pair(features, rows, brands, 1)
        misfits, least = self._match(misfit, pictures, rows, versions), np.full(len(best), np.inf)
        np.minimum.at(least, rows, misfits)
        settled = resemblance.copy()
        settled[rows, brands] -= _MISFIT * (misfits - least[rows])
        return settled

    def _pair(
        self, features: LargeArray, rows: np.ndarray, brands: np.ndarray, most: int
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

    def _match(
        self, measure: Measure, pictures: LargeArray, rows: np.ndarray, versions: np.ndarray
    ) -> np.ndarray:
        """The measure for each pair of a drawing's row and a reference."""
        if not len(rows):
            return np.empty(0)
        values, cause = np.empty(len(rows)), digest(measure.__name__, describe_code())
        with (
            start_workers(len(rows), processes=len(rows) >= _WORTH_PROCESSES) as pool,
            progress_bar("Matching outlines", len(rows), delay=3) as bar,
        ):
            for part in chunk_slices(len(rows), _PAIRS_AT_ONCE):
                pairs = list(zip(pictures[rows[part]], self.pictures[versions[part]], strict=True))
                keys = [digest(cause, *pair) for pair in pairs]
                known = cache.look_up(keys)
                new = [
                    (key, *pair) for key, pair in zip(keys, pairs, strict=True) if key not in known
                ]
                jobs = [
                    new[start : start + _PAIRS_A_JOB] for start in range(0, len(new), _PAIRS_A_JOB)
                ]
                for found in pool.map(partial(_match_pairs, measure), jobs):
                    cache.keep(found)
                    known |= found
                    bar.update(len(found))
                values[part] = np.frombuffer(b"".join(known[key] for key in keys))
                bar.update(len(keys) - len(new))
        return values


def _find_fidelity(drawing: Outline, logo: Outline) -> float:
    return find_faults(drawing, logo).fidelity


def _match_pairs(
    measure: Measure, pairs: list[tuple[str, np.ndarray, np.ndarray]]
) -> dict[str, bytes]:
    """Each key's measure. Pairs come in order, so most share a picture, which is traced once."""
    unique = {picture.tobytes(): picture for _, *pair in pairs for picture in pair}
    outlines = {name: trace(picture) for name, picture in unique.items()}
    return {
        key: struct.pack("d", measure(outlines[drawing.tobytes()], outlines[logo.tobytes()]))
        for key, drawing, logo in pairs
    }
