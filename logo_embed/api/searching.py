"""`search`: the brands and drawings that are nearest to a picture."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

import numpy as np

from logo_embed.api.embedding import list_pictures
from logo_embed.api.studies import PathLike, Reading, open_study
from logo_embed.errors import UsageError
from logo_embed.runs.caching import embed_study
from logo_embed.runs.version import Version, read_version
from logo_embed.study.problems import stop_on
from logo_embed.study.records import Study


@dataclass(frozen=True, kw_only=True)
class NearBrand:
    brand: str
    similarity: float  # What brands are ordered by, and the threshold applies to.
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
    known: bool | None  # Whether it is near a known brand. None without a threshold.
    brands: list[NearBrand]
    drawings: list[NearDrawing]


@dataclass(frozen=True, kw_only=True)
class Searched:
    """One match for each picture."""

    model: str
    simulated: bool  # Whether the study is simulated, or the one that the model learnt from.
    threshold: float | None  # None if too few drawings of the known brands were held out.
    notes: list[str]  # What was left out of the study.
    matches: list[Match]


def search(
    run: PathLike,
    pictures: PathLike | Iterable[PathLike],
    *,
    data: PathLike | None = None,
    top: int = 5,
    **reading: Unpack[Reading],
) -> Searched:
    """Find the `top` nearest of a version's brands and, with `data`, of a study's drawings."""
    if top < 1:
        raise UsageError(f"The number to show must be 1 or more, not {top}.")
    if data is None and any(reading.values()):
        raise UsageError("The options for reading a study need one. Name it with --data.")
    version = read_version(Path(run))
    files, threshold = list_pictures(pictures), version.find_threshold()
    batches = list(version.read_features(files, failures := dict[Path, str]()))
    stop_on(list(failures.values()))
    features, blank = (np.concatenate(part) for part in zip(*batches, strict=True))
    brands = _find_brands(version, features, blank, top)
    study, drawings = None, [list[NearDrawing]() for _ in files]
    if data is not None:
        with open_study(data, version, **reading) as opened:
            study, embeddings = embed_study(version, opened)
        drawings = _find_drawings(study, embeddings, version.grader.embed(features), top)
    return Searched(
        model=version.model,
        simulated=version.simulated or bool(study and study.simulated),
        threshold=threshold,
        notes=list(study.notes) if study else [],
        matches=[
            _match(*found, threshold) for found in zip(files, blank, brands, drawings, strict=True)
        ],
    )


def _match(
    file: Path,
    blank: bool,
    brands: list[NearBrand],
    drawings: list[NearDrawing],
    threshold: float | None,
) -> Match:
    if blank:
        return Match(file=file.as_posix(), blank=True, known=False, brands=[], drawings=[])
    known = None if threshold is None else brands[0].similarity >= threshold
    return Match(file=file.as_posix(), blank=False, known=known, brands=brands, drawings=drawings)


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


def _find_drawings(
    study: Study, embeddings: np.ndarray, queries: np.ndarray, top: int
) -> list[list[NearDrawing]]:
    drawn = study.drawings
    rows = np.flatnonzero(embeddings.any(axis=1))
    return [
        [
            NearDrawing(file=drawn[i].file, brand=drawn[i].brand, similarity=float(cosines[i]))
            for i in rows[_highest(cosines[rows], top)]
        ]
        for cosines in (embeddings @ query for query in queries)
    ]


def _highest(values: np.ndarray, top: int) -> np.ndarray:
    return np.argsort(-values, kind="stable")[:top]
