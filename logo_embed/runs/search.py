"""The brands and the drawings that are nearest to a picture."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from logo_embed.arrays import chunk_slices
from logo_embed.likeness.grader import LearntGrader
from logo_embed.runs.nearness import measure_nearness
from logo_embed.runs.version import Version
from logo_embed.study.problems import stop_on
from logo_embed.study.records import Study


@dataclass(frozen=True, kw_only=True)
class NearBrand:
    brand: str
    similarity: float  # To its nearest logo. Brands are ordered by it.
    likeness: float  # The picture's grade as a drawing of this brand.
    appearance: float  # That grade before outlines are matched, which is what a server gives.


@dataclass(frozen=True, kw_only=True)
class NearDrawing:
    file: str  # Relative to the study.
    brand: str
    similarity: float  # The cosine between the embeddings.


@dataclass(frozen=True, kw_only=True)
class Match:
    """What is nearest to one picture, nearest first. Nothing is near a blank."""

    file: str
    blank: bool
    known: bool | None  # Whether it is near a known brand: `nearness` reaches `threshold`.
    nearness: float | None  # These are None if too few drawings of known brands were held out.
    threshold: float | None
    brands: list[NearBrand]
    drawings: list[NearDrawing]


@dataclass(frozen=True, kw_only=True)
class Searched:
    """One match for each picture."""

    model: str
    simulated: bool  # Whether the study is simulated, or the one that the model learnt from.
    notes: list[str]  # What was left out of the study.
    matches: list[Match]


def match_brands(
    version: Version, files: list[Path], top: int
) -> tuple[list[Match], list[np.ndarray]]:
    """For each picture, a match that has no drawings yet, and its embedding."""
    embeddings, blanks, nearness, brands, failures = [], [], [], [], dict[Path, str]()
    for pictures, features, blank in version.read_features(files, failures):
        embeddings += list(version.grader.embed(features))
        blanks += list(blank)
        nearness += measure_nearness(version, features)
        brands += _find_brands(version, pictures, features, blank, top)
    stop_on(list(failures.values()))
    return list(map(_match, files, blanks, nearness, brands, strict=True)), embeddings


def match_drawings(
    matches: list[Match], queries: list[np.ndarray], study: Study, embeddings: np.ndarray, top: int
) -> list[Match]:
    """The matches with a study's nearest drawings. A blank's row of `embeddings` is zeros."""
    drawn, rows = study.drawings, np.flatnonzero(embeddings.any(axis=1))

    def find(cosines: np.ndarray) -> list[NearDrawing]:
        return [
            NearDrawing(file=drawn[i].file, brand=drawn[i].brand, similarity=float(cosines[i]))
            for i in rows[_highest(cosines[rows], top)]
        ]

    return [
        match if match.blank else replace(match, drawings=find(embeddings @ query))
        for match, query in zip(matches, queries, strict=True)
    ]


def _match(
    file: Path, blank: bool, measured: tuple[float, float] | None, brands: list[NearBrand]
) -> Match:
    known, nearness, threshold = None, None, None
    if blank:
        known, brands = False, []
    elif measured:
        nearness, threshold = measured
        known = nearness >= threshold
    return Match(
        file=file.as_posix(),
        blank=bool(blank),
        known=known,
        nearness=nearness,
        threshold=threshold,
        brands=brands,
        drawings=[],
    )


def _find_brands(
    version: Version, pictures: np.ndarray, features: np.ndarray, blank: np.ndarray, top: int
) -> list[list[NearBrand]]:
    grader = version.grader
    similarities = grader.resemble(features)
    if isinstance(grader, LearntGrader):
        similarities = grader.originals.settle(pictures, features, similarities)
    nearest = _highest(similarities, top)
    rows, brands = np.repeat(np.arange(len(nearest)), nearest.shape[1]), nearest.ravel()
    likeness = appearance = grader.grade(features, blank)[rows, brands]
    if isinstance(grader, LearntGrader):
        fidelity = grader.originals.measure_fidelity(pictures, features, rows, brands)
        likeness = grader.weigh(appearance, fidelity, brands)
    found = [
        NearBrand(
            brand=version.brands[brand],
            similarity=float(similarities[row, brand]),
            likeness=float(likeness[place]),
            appearance=float(appearance[place]),
        )
        for place, (row, brand) in enumerate(zip(rows, brands, strict=True))
    ]
    return [found[part] for part in chunk_slices(len(found), nearest.shape[1])]


def _highest(values: np.ndarray, top: int) -> np.ndarray:
    """Along the last axis."""
    return np.argsort(-values, kind="stable")[..., :top]
