"""What every way of grading shares: the paper's grader by distance, and a study's grades."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np

from logo_embed.arrays import LargeArray, chunk_slices, tabulate_groups
from logo_embed.catalogue import Level
from logo_embed.pictures.array_api import Array, Namespace
from logo_embed.study.framed import FramedStudy

_CLEARLY = 0.2  # Of the way from the middle between two versions to one of them.
_SAME_LOGO = 0.97  # Files of one logo have a higher cosine, and even look-alikes a lower one.


@dataclass(frozen=True, kw_only=True)
class Grader:
    """Grades by the cosine to each brand's nearest reference. A blank gets -1, the lowest.

    Its methods take N×D features, which is what a network gives. `references` is those of the R
    true logos, and `brands` numbers each one's brand, from 0 with no gap.
    """

    references: np.ndarray
    brands: np.ndarray

    def embed(self, features: Array, xp: Namespace = np) -> Array:
        return features

    def embed_all(self, features: LargeArray) -> np.ndarray:
        """The embeddings of a study's drawings, however many."""
        return features[:]

    def resemble(self, features: Array, xp: Namespace = np) -> Array:
        """N×brands values, of which each row's highest is the brand that it looks most like."""
        # 1 - |f - r|² / 2. For lengths of 1 that is the cosine, and where rounding has left them a
        # little off 1, it still orders pictures as their distances do.
        lengths = xp.sum(features**2, axis=1, keepdims=True) + xp.sum(self.references**2, axis=1)
        return self._best_version(xp.inner(features, self.references) + (1 - lengths / 2), xp)

    def grade(self, features: Array, blank: Array, xp: Namespace = np) -> Array:
        """The likeness to every brand, as N×brands."""
        return xp.where(blank[:, None], np.float32(-1), self.resemble(features, xp))

    def grade_as(self, brands: np.ndarray, features: LargeArray, blank: np.ndarray) -> np.ndarray:
        """Each drawing's likeness to the one brand that it was meant to be."""
        grades = np.empty(len(brands))
        for rows in chunk_slices(len(brands)):
            # In float32, drawings that lie close together would tie or change places.
            every = self.grade(features[rows].astype(float), blank[rows])
            grades[rows] = every[np.arange(len(every)), brands[rows]]
        return grades

    def _best_version(self, values: Array, xp: Namespace) -> Array:
        """From N×R values, each brand's highest. Brands with equally many references go at once."""
        tables = tabulate_groups(self.brands)
        best = [xp.max(xp.take(values, table, axis=1), axis=2) for table in tables]
        order = np.argsort(np.bincount(self.brands), kind="stable")
        return xp.take(xp.concatenate(best, axis=1), np.argsort(order), axis=1)


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """What a model makes of a study: the embeddings of its pictures, and each drawing's grade."""

    drawings: np.ndarray
    references: np.ndarray
    likeness: np.ndarray  # NaN in a study without references.
    seconds: float = 0  # That training took.

    @classmethod
    def by_distance(
        cls, framed: FramedStudy, drawings: np.ndarray, references: np.ndarray, seconds: float = 0
    ) -> Self:
        """Grade as the paper does, by how near each drawing lies to its brand's logo."""
        likeness = np.full(len(drawings), np.nan)
        if len(references):
            grader = Grader(references=references, brands=framed.reference_brands)
            likeness = grader.grade_as(framed.brands, drawings, framed.blank)
        return cls(drawings=drawings, references=references, likeness=likeness, seconds=seconds)


@dataclass(frozen=True, kw_only=True)
class Sightings:
    """What the `likeness` model sees in each drawing of a flat logo, apart from its outline."""

    own: np.ndarray  # Its place on its brand's ruler: about 0 for a scribble, and 1 if faithful.
    best: np.ndarray  # The highest on any brand's.
    writing: np.ndarray  # About 0 for a scribble, 0.4 for a picture and 1 for words alone.
    rows: np.ndarray  # Those that are not blank, once for each version that they were matched to,
    versions: np.ndarray  # and that version's place in `study.references`.


class Copies(NamedTuple):
    """The drawings that were made with the logo in view, as a study of their own."""

    framed: FramedStudy
    likeness: np.ndarray  # By the graders of the drawings from memory, which learnt from no copy.


@dataclass(frozen=True, kw_only=True, repr=False)
class Grades:
    """Each array has one row for each of `framed.study.drawings`."""

    framed: FramedStudy
    model: str
    level: Level  # What the grader learnt from.
    simulated: bool  # Whether the drawings are simulated, or those that a saved model learnt from.
    likeness: np.ndarray  # Higher is closer. Finite, and lowest for a blank.
    on_rating_scale: bool  # Whether likeness is a predicted rating, in this study's own units.
    ink: np.ndarray  # The share of its frame that a drawing covers, from 0 to 1.
    nearest_brand: np.ndarray  # A place in `study.brands`, or -1 for a blank.
    nearest_version: np.ndarray  # A place in `study.references`, or -1 where none is clearly so.
    folds: np.ndarray  # Drawings of one fold were graded by one grader. All 0 without folds.
    trained_on: np.ndarray | None  # With a saved model, the drawings that it learnt from.
    method: str  # How the grades were made, in sentences that can go into a paper.
    notes: tuple[str, ...]  # What else the reader must know, such as why a level was dropped.
    on_ruler: bool = False  # Whether flat references set one scale for all brands.
    unlearnt: tuple[str, ...] = ()  # The brands whose logos a saved model never learnt.
    # Further numbers or flags about each drawing, by their columns' names in likeness.csv.
    parts: Mapping[str, np.ndarray] = field(default_factory=dict)
    sightings: Sightings | None = None  # Only the `likeness` model has them, for flat references.
    copies: Copies | None = None

    def __repr__(self) -> str:
        return f"<Grades of {len(self.likeness):,} drawings, by the {self.model} model>"

    @property
    def ranks_brands(self) -> bool:
        """Whether grades mean the same from brand to brand, by the ruler or by learning."""
        return (self.on_ruler or self.level != "nothing") and not self.unlearnt


def same_logos(references: np.ndarray, others: np.ndarray) -> np.ndarray:
    """For each pair of references' features, whether they show one logo, however it was saved."""
    return references @ others.T > _SAME_LOGO


def measure_ink(pictures: np.ndarray) -> np.ndarray:
    """The share of its frame that each picture covers, from 0 to 1."""
    red, green, blue = np.moveaxis(pictures, 3, 0)
    return 1 - np.minimum(np.minimum(red, green), blue).mean(axis=(1, 2)) / 255


def describe_drawings(
    framed: FramedStudy, features: LargeArray, references: np.ndarray, nearest_brand: np.ndarray
) -> dict[str, Any]:
    """The `ink`, `nearest_brand` and `nearest_version` of Grades."""
    ink, versions = np.empty(len(features)), np.empty(len(features), int)
    for rows in chunk_slices(len(features)):
        versions[rows] = _find_versions(
            framed, rows, features[rows], references, nearest_brand[rows]
        )
        ink[rows] = measure_ink(framed.pictures[rows])
    return {
        "ink": ink,
        "nearest_brand": np.where(framed.blank, -1, nearest_brand),
        "nearest_version": np.where(framed.blank, -1, versions),
    }


def _find_versions(
    framed: FramedStudy,
    rows: slice,
    features: np.ndarray,
    references: np.ndarray,
    nearest_brand: np.ndarray,
) -> np.ndarray:
    """Each drawing's nearest version of its logo. Of several, it must be clearly so, or gets -1."""
    own = framed.brands[rows, None] == framed.reference_brands
    first, second = np.argsort(np.where(own, -features @ references.T, np.inf))[
        :, [0, min(1, own.shape[1] - 1)]
    ].T
    apart = references[first] - references[second]
    clear = np.sum(features * apart, axis=1) > _CLEARLY * np.sum(apart**2, axis=1) / 2
    recognised = nearest_brand == framed.brands[rows]
    return np.where((own.sum(axis=1) == 1) | (clear & recognised), first, -1)
