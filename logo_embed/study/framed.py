"""A study as the arrays that training and measuring take."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Unpack

import numpy as np
import scipy

from logo_embed.arrays import LargeArray, chunk_slices, delete_rows, map_chunks
from logo_embed.errors import StudyError
from logo_embed.pictures.framing import Framing, drop_colour, is_blank
from logo_embed.pictures.loading import frame_files
from logo_embed.provenance import digest
from logo_embed.study.cautions import list_cautions
from logo_embed.study.colour import had_colours
from logo_embed.study.folders import Layout, add_references, find_entry
from logo_embed.study.names import count_of
from logo_embed.study.problems import log_cautions, stop_on, without_drawings
from logo_embed.study.reading import Reading, inspect_study
from logo_embed.study.records import Reference, Study


@dataclass(frozen=True, kw_only=True)
class FramedStudy:
    """One row for each of `study.drawings`, and of `study.references`.

    Brands are places in `study.brands`. Someone who drew nothing has a white picture.
    """

    study: Study
    framing: Framing
    pictures: LargeArray
    hashes: np.ndarray
    blank: np.ndarray
    brands: np.ndarray
    ratings: np.ndarray  # NaN where unrated.
    groups: np.ndarray  # Drawings of one group, as a rule one participant's, are never parted.
    references: np.ndarray
    reference_brands: np.ndarray

    def describe(self, rows: np.ndarray) -> str:
        """The marked drawings, as in "80 of 100 simulated drawings"."""
        kind = "simulated drawings" if self.study.simulated else "drawings"
        tone = ", in colour" if self.framing.colour else ", in grey"
        return f"{rows.sum():,} of {len(rows):,} {kind}{tone}"

    def digest_parts(self) -> dict[str, str]:
        """What makes this the same study as another, wherever it is and however files are named."""
        return {
            "drawings": digest(self.hashes),
            "brands": digest(np.array(self.study.brands), self.brands),
            "references": digest(self.references, self.reference_brands),
            "participants": digest(self.groups),
            "ratings": digest(np.nan_to_num(self.ratings, nan=np.inf)),
        }


def open_study(root: Path, **reading: Unpack[Reading]) -> Study:
    """Read a study for work. Raises StudyError with all the problems that `check` would list.

    If the folders and the table have none, the pictures are left for `frame_study` to check, so
    that each is decoded once.
    """
    study, problems = inspect_study(root, **reading)
    if problems:
        inspect_pictures(study, Framing(), problems)
        stop_on(problems)
    return study


def frame_study(study: Study, framing: Framing) -> FramedStudy:
    """Read every picture, and log the study's cautions unless that has been done.

    Raises StudyError, naming the pictures that cannot be used. With `study.skip_unreadable`, the
    result's study lacks the unreadable drawings instead, and has a note that lists them.
    """
    problems: list[str] = []
    framed = inspect_pictures(study, framing, problems)
    stop_on(problems)
    if not study.checked:
        log_cautions(framed.study.cautions)
    return framed


def require_copies(framed: FramedStudy) -> FramedStudy | None:
    """`frame_copies`, but raising StudyError on one that cannot be used."""
    problems: list[str] = []
    copies = frame_copies(framed, problems)
    stop_on(problems)
    return copies


def frame_copies(framed: FramedStudy, problems: list[str]) -> FramedStudy | None:
    """The copies of the logos that were drawn, framed alike, as a study with notes of its own."""
    asked = {drawing.brand for drawing in framed.study.drawings}
    if not (drawings := tuple(each for each in framed.study.copies if each.brand in asked)):
        return None
    copies = replace(framed.study, drawings=drawings, notes=(), checked=True)
    own: list[str] = []
    copied = inspect_pictures(copies, framed.framing, own)
    problems += [problem for problem in own if problem not in problems]
    return copied


def inspect_pictures(study: Study, framing: Framing, problems: list[str]) -> FramedStudy:
    """The drawings that can be read, adding to `problems` each picture that would stop the work."""
    logos = frame_files([study.root / r.file for r in study.references], framing, logos=True)
    references = logos.pictures[:]
    problems.extend(
        logos.failures.get(row)
        or f"{study.root / study.references[row].file}: the reference is blank. "
        "Put a picture of the logo in its place."
        for row in np.flatnonzero(is_blank(references)).tolist()
    )
    drawn = frame_files([study.root / d.file if d.file else None for d in study.drawings], framing)
    cleaned = {study.drawings[row].file or "": v for row, v in sorted(drawn.cleaned.items())}
    study = replace(study, cleaned=cleaned)
    pictures, hashes = drawn.pictures, drawn.hashes
    if drawn.failures:
        study = without_drawings(study, drawn.failures, problems)
        failed = list(drawn.failures)
        pictures, hashes = delete_rows(pictures, failed), np.delete(hashes, failed)
    blank = map_chunks(is_blank, pictures)
    if not study.checked:
        cautions = list_cautions(study, hashes, blank, logos)
        notes = (*study.notes, *_note_lifted(len(study.lifted)))
        study = replace(study, cautions=cautions, notes=notes, checked=True)
    place = {brand: i for i, brand in enumerate(study.brands)}
    return FramedStudy(
        study=study,
        framing=framing,
        pictures=pictures,
        hashes=hashes,
        blank=blank,
        brands=np.array([place[d.brand] for d in study.drawings], int),
        ratings=np.array([d.rating for d in study.drawings], float),
        groups=group_drawings([d.participant for d in study.drawings], hashes, blank),
        references=references,
        reference_brands=np.array([place[r.brand] for r in study.references], int),
    )


def _note_lifted(count: int) -> Iterator[str]:
    if count:
        yield f"{count_of(count, 'drawing')} had to be lifted off a ground that is not plain."


def without_unused_colour(framed: FramedStudy) -> FramedStudy:
    """The study in grey, unless its colour is to be graded."""
    if has_colour(framed):
        return framed
    for pictures in (framed.pictures, framed.references):
        for part in chunk_slices(len(pictures), 256):
            pictures[part] = drop_colour(pictures[part])
    return replace(framed, framing=replace(framed.framing, colour=False))


def has_colour(framed: FramedStudy) -> bool:
    """What was asked, or else whether people had colours. Uncropped pictures stay as they are."""
    if framed.study.colour is not None:
        return framed.study.colour
    return not framed.framing.crop or had_colours(
        framed.pictures, framed.brands, framed.blank, framed.references, framed.reference_brands
    )


def read_logos(folder: Path, framing: Framing) -> tuple[np.ndarray, list[str]]:
    """The framed logos in a folder, or in its references/ if it is a study, and their brands."""
    folder = (find_entry(folder, "references") or folder).absolute()
    layout = Layout()
    # A study that has no references: its drawings must not be taken for one brand's logos.
    if not find_entry(folder, "drawings"):
        add_references(layout, folder, folder.parent)
    if not layout.references:
        raise StudyError(
            f"{folder}: the folder holds no logos. Put each there as <brand>.png, "
            "or its several versions in a folder <brand>."
        )
    for brand in set(layout.spellings.values()) - set(layout.references.values()):
        raise StudyError(f"{folder / brand}: the folder holds no logo. Add one, or remove it.")
    references = tuple(Reference(file=f, brand=brand) for f, brand in layout.references.items())
    study = Study(
        root=folder.parent,
        brands=tuple(layout.spellings.values()),
        drawings=(),
        references=references,
    )
    return frame_study(study, framing).references, [each.brand for each in references]


def group_drawings(
    participants: Sequence[str | None], hashes: np.ndarray, blank: np.ndarray
) -> np.ndarray:
    """Number the sets of drawings that must stay together: one participant's, and exact copies."""
    first: dict[str | bytes, int] = {}
    links = [
        (row, first.setdefault(key, row))
        for row, participant in enumerate(participants)
        for key in (participant, None if blank[row] else bytes(hashes[row]))
        if key is not None
    ]
    ends = np.array(links, int).reshape(-1, 2).T
    graph = scipy.sparse.coo_array((np.ones(len(links)), tuple(ends)), shape=(len(hashes),) * 2)
    return scipy.sparse.csgraph.connected_components(graph, directed=False)[1]
