"""`search`: the brands and drawings that are nearest to a picture."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

import numpy as np

from logo_embed.api.embedding import list_pictures
from logo_embed.api.studies import PathLike, open_study
from logo_embed.errors import UsageError
from logo_embed.runs.nearness import measure_nearness
from logo_embed.runs.search_cache import embed_study
from logo_embed.runs.version import Version, read_version, require_few_enough
from logo_embed.study.problems import stop_on
from logo_embed.study.reading import Reading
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
    files, failures = list_pictures(pictures), dict[Path, str]()
    require_few_enough(version.model, len(files), Path(run))
    queries, blanks, nearness, brands = [], [], [], []
    for features, blank in version.read_features(files, failures):
        queries += list(version.grader.embed(features))
        blanks += list(blank)
        nearness += measure_nearness(version, features)
        brands += _find_brands(version, features, blank, top)
    stop_on(list(failures.values()))
    study, drawings = None, [list[NearDrawing]() for _ in files]
    if data is not None:
        with open_study(data, version, **reading) as opened:
            require_few_enough(version.model, len(opened.drawings), opened.root)
            study, embeddings = embed_study(version, opened)
        drawings = _find_drawings(study, embeddings, queries, top)
    return Searched(
        model=version.model,
        simulated=version.simulated or bool(study and study.simulated),
        notes=list(study.notes) if study else [],
        matches=list(map(_match, files, blanks, nearness, brands, drawings)),
    )


def _match(
    file: Path,
    blank: bool,
    measured: tuple[float, float] | None,
    brands: list[NearBrand],
    drawings: list[NearDrawing],
) -> Match:
    known, nearness, threshold = None, None, None
    if blank:
        known, brands, drawings = False, [], []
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
        drawings=drawings,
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


def _find_drawings(
    study: Study, embeddings: np.ndarray, queries: list[np.ndarray], top: int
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
