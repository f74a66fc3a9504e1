"""What was found in each attempt, and what the drawings of each logo show together."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from logo_embed.study.records import Colours, Drew, Spot

# A finding is raised on at most this share of faithful drawings, so a lower share shows nothing.
NOISE = 0.05
LETTERING = "the lettering"  # What the letters beside a symbol are called together.


@dataclass(frozen=True, kw_only=True)
class Attempt:
    """One row of recall.csv. None stands for whatever cannot be told, or does not apply."""

    drew: Drew | None
    instead: str | None = None  # The name of the lure, or of the other brand.
    version: int | None = None  # The place in `study.references` of what the errors are against.
    mirrored: bool | None = None
    colours: Colours | None = None
    missing: tuple[str, ...] | None = None  # Names of that version's parts.
    added: bool | None = None
    near_perfect: bool | None = None


@dataclass(frozen=True, kw_only=True, eq=False)
class Part:
    """A piece of a reference. No two of a brand share a number or a name, across its versions."""

    number: int  # From 1.
    name: str  # As `parts/` has it, or else "part 3".
    named: bool  # Whether `parts/` has it.
    mask: np.ndarray  # Its pixels in the framed reference. No pixel is in two parts.

    @property
    def spot(self) -> Spot:
        pixels = np.argwhere(self.mask)
        y, x = pixels.sum(axis=0) / max(len(pixels), 1)
        return Spot(*(round(100 * each / len(self.mask)) for each in (x, y, len(pixels) ** 0.5)))


class Swatch(NamedTuple):
    """A colour, and its share of the ink."""

    name: str  # An everyday one, such as "red".
    rgb: tuple[int, int, int]
    share: float


@dataclass(frozen=True, kw_only=True, eq=False)
class Remembered:
    """One reference, and the drawings of it laid over it. Pictures are framed as it is."""

    parts: tuple[Part, ...]
    letters: tuple[str, ...] = ()  # The names of those that make up LETTERING.
    drawings: int  # How many were laid over it. With none, `average` is white.
    average: np.ndarray  # Side×side×3 bytes.
    # Side×side×3 bytes: the reference, zoomed out to leave room for what was added around it.
    surroundings: np.ndarray
    additions: np.ndarray  # Side×side, on that picture: the share that added something there.
    true_colours: tuple[Swatch, ...]  # Commonest first. Empty where colour is not graded.
    used_colours: tuple[Swatch, ...]  # The same, with each drawing weighing alike.


@dataclass(frozen=True, kw_only=True, repr=False)
class Recall:
    attempts: tuple[Attempt, ...]  # One for each of `study.drawings`.
    logos: tuple[Remembered, ...]  # One for each of `study.references`, or none if `absent`.
    absent: str | None  # Why only the blanks are told, in a sentence that names no option.
    method: str  # In sentences that can go into a paper. Empty if `absent`.
    lures: np.ndarray | None = None  # Framed, one for each of `study.lures`.
    nearest_versions: np.ndarray | None = None  # As `Grades` has them, by outlines.

    def __repr__(self) -> str:
        return f"<Recall of {len(self.attempts):,} attempts>"
