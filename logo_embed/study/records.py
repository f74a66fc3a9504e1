"""What a study holds, once its folders and its table have been read."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Literal, NamedTuple

SIMULATED_PREFIX = "simulated-"

Drew = Literal["logo", "lure", "other_brand", "words", "other", "nothing"]
Colours = Literal["right", "wrong", "none"]


@dataclass(frozen=True, kw_only=True)
class Rating:
    """One person's judgement of one drawing. Higher is closer."""

    value: float
    rater: str | None = None


@dataclass(frozen=True, kw_only=True)
class Drawing:
    """One attempt at a brand. `file` is None for someone who was asked and drew nothing."""

    file: str | None
    brand: str
    participant: str | None = None
    ratings: tuple[Rating, ...] = ()
    extras: Mapping[str, str] = field(default_factory=dict)

    @property
    def rating(self) -> float | None:
        """The mean over raters, or None where nobody has rated it."""
        return fmean(rating.value for rating in self.ratings) if self.ratings else None


@dataclass(frozen=True, kw_only=True)
class Reference:
    """One version of a brand's true logo."""

    file: str
    brand: str


@dataclass(frozen=True, kw_only=True)
class NamedPicture:
    """A lure, which is a wrong picture that people may draw, or a part of a reference."""

    file: str
    brand: str
    name: str


class Spot(NamedTuple):
    """Where a part lies on its framed logo: its centre and the root of its area, in hundredths."""

    x: int
    y: int
    area: int


@dataclass(frozen=True, kw_only=True)
class Answer:
    """What one rater saw in one drawing. None stands for a question that was not answered."""

    file: str
    drew: str
    instead: str | None = None
    reference: str | None = None  # The version of the logo that it was judged against.
    mirrored: bool | None = None
    colours: str | None = None
    missing: tuple[str, ...] | None = None
    # The parts that were asked about, or None for all. A numbered part is known by its spot.
    parts_shown: Mapping[str, Spot | None] | None = None
    added: bool | None = None
    near_perfect: bool | None = None


@dataclass(frozen=True, kw_only=True)
class Caution:
    """Something that stops no command but deserves a look, and the files or lines that show it."""

    message: str
    places: tuple[str, ...] = ()


def caution_about(message: str, places: Iterable[str]) -> Iterator[Caution]:
    """One caution, with the number of `places` in its message, unless there are none."""
    if listed := tuple(places):
        yield Caution(message=message.format(f"{len(listed):,}"), places=listed)


@dataclass(frozen=True, kw_only=True)
class Study:
    """Files are relative to `root`, with forward slashes. Everything is sorted by brand and file.

    `references` is empty for plain class folders; otherwise every brand has at least one.
    """

    root: Path
    brands: tuple[str, ...]
    drawings: tuple[Drawing, ...]
    references: tuple[Reference, ...]
    lures: tuple[NamedPicture, ...] = ()  # Both are sorted by brand and name.
    parts: tuple[NamedPicture, ...] = ()
    copies: tuple[Drawing, ...] = ()  # Made with the logo in view. They are not among `drawings`.
    answers: tuple[Answer, ...] = ()
    misfiled: tuple[str, ...] = ()  # Problems in those four. They stop only their users.
    table: Path | None = None  # The table that was read, wherever it is.
    ranked: bool = False  # The ratings are ranks within a brand, and say nothing between brands.
    negated: bool = False  # Raters gave closer drawings lower ratings, so each has changed sign.
    notes: tuple[str, ...] = ()  # Sentences that every result must carry: what was left out.
    excluded: tuple[Drawing, ...] = ()  # Left out by the table's `exclude` column.
    skip_unreadable: bool = False
    colour: bool | None = None  # Whether colour is to be graded. With None, the drawings decide.
    flat: bool | None = None  # Whether references are flat graphics. With None, they are judged.
    skipped: tuple[str, ...] = ()  # Files that were left out for being unreadable or missing.
    cautions: tuple[Caution, ...] = ()  # About the table and, once they are read, the pictures.
    checked: bool = False  # Its pictures have been read, and its cautions given.
    # The files that were then cleaned: True if lifted off a ground, False if rid of a stray mark.
    cleaned: Mapping[str, bool] = field(default_factory=dict)

    @property
    def lifted(self) -> list[str]:
        return [file for file, lifted in self.cleaned.items() if lifted]

    @property
    def simulated(self) -> bool:
        """Whether it holds drawings of the built-in study, which say so in their names."""
        return any(d.file and Path(d.file).name.startswith(SIMULATED_PREFIX) for d in self.drawings)


@dataclass(frozen=True, kw_only=True)
class Checked:
    """As much of a study as could be read. Its `notes` and `cautions` stop no command."""

    study: Study
    problems: tuple[str, ...]  # Each would stop a command.
    blank: tuple[str, ...] = ()  # The files with nothing on them.
    colour: bool = False  # Whether colour would be graded.
    flat: bool | None = None  # Whether the references would count as flat graphics, if any.
    sheet: Path | None = None  # Where the sheet is, if one was drawn.
    cleaned: Path | None = None  # The same for the folder of cleaned drawings.

    @property
    def ok(self) -> bool:
        return not self.problems

    @property
    def ratings(self) -> dict[str, float]:
        """Each rated file's mean rating."""
        return {d.file: d.rating for d in self.study.drawings if d.file and d.rating is not None}
