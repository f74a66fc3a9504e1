"""The brands and the drawings that are nearest to a picture."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from logo_embed.runs.nearness import measure_nearness
from logo_embed.runs.version import Version
from logo_embed.study.problems import stop_on
from logo_embed.study.records import Study


@dataclass(frozen=True, kw_only=True)
class NearBrand:
    brand: str
    similarity: float  # To its nearest logo. Brands are ordered by it.
    likeness: float  # The picture's grade as a drawing of this brand.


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
    for features, blank in version.read_features(files, failures):
        embeddings += list(version.grader.embed(features))
        blanks += list(blank)
        nearness += measure_nearness(version, features)
        brands += _find_brands(version, features, blank, top)
    stop_on(list(failures.values()))
    return list(map(_match, files, blanks, nearness, brands)), embeddings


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
    version: Version, features: np.ndarray, blank: np.ndarray, top: int
) -> list[list[NearBrand]]:
    similarities, grades = version.grader.resemble(features), version.grader.grade(features, blank)
    return [
        [
            NearBrand(brand=version.brands[i], similarity=float(row[i]), likeness=float(grade[i]))
            for i in _highest(row, top)
        ]
        for row, grade in zip(similarities, grades, strict=True)
    ]


def _highest(values: np.ndarray, top: int) -> np.ndarray:
    return np.argsort(-values, kind="stable")[:top]
