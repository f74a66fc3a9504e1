"""A study's grades, before anything is concluded from them."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from logo_embed.study.arrays import FramedStudy

Level = Literal["nothing", "brands", "ratings"]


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
