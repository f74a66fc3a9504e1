"""A study's grades, before anything is concluded from them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from logo_embed.catalogue import Level
from logo_embed.study.arrays import FramedStudy
from logo_embed.study.rows import Rows, slice_rows


@dataclass(frozen=True, kw_only=True)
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
    nearest_version: np.ndarray  # Of its own brand: a place in `study.references`, or -1.
    folds: np.ndarray  # Drawings of one fold were graded by one grader. All 0 without folds.
    trained_on: np.ndarray | None  # With a saved model, the drawings that it learnt from.
    method: str  # How the grades were made, in sentences that can go into a paper.
    notes: tuple[str, ...]  # What else the reader must know, such as why a level was dropped.

    @property
    def ranks_brands(self) -> bool:
        """Without learning, grades are comparable only within a brand."""
        return self.level != "nothing"


def measure_ink(pictures: np.ndarray) -> np.ndarray:
    """The share of its frame that each picture covers, from 0 to 1."""
    red, green, blue = np.moveaxis(pictures, 3, 0)
    return 1 - np.minimum(np.minimum(red, green), blue).mean(axis=(1, 2)) / 255


def describe_drawings(
    framed: FramedStudy, features: Rows, references: np.ndarray, nearest_brand: np.ndarray
) -> dict[str, Any]:
    """The `ink`, `nearest_brand` and `nearest_version` of Grades."""
    ink, versions = np.empty(len(features)), np.empty(len(features), int)
    for rows in slice_rows(len(features)):
        own = framed.brands[rows, None] == framed.reference_brands
        versions[rows] = np.where(own, features[rows] @ references.T, -np.inf).argmax(axis=1)
        ink[rows] = measure_ink(framed.pictures[rows])
    return {
        "ink": ink,
        "nearest_brand": np.where(framed.blank, -1, nearest_brand),
        "nearest_version": np.where(framed.blank, -1, versions),
    }
