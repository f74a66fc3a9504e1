"""The pictures in lures/ and parts/, framed as the references are.

Only `score` and `check` read them, so a fault in them stops no other command.
"""

import functools
from collections.abc import Callable, Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np

from logo_embed import cache
from logo_embed.catalogue import LIKENESS_SIDE
from logo_embed.errors import StudyError
from logo_embed.pictures.framing import Framing, Page, frame_mask, frame_page, is_blank, read_page
from logo_embed.pictures.loading import frame_files, open_logo
from logo_embed.pictures.pieces import Fault, Piece, find_piece
from logo_embed.provenance import describe_code, digest, digest_file
from logo_embed.study.framed import FramedStudy
from logo_embed.study.problems import stop_on
from logo_embed.study.records import Study

_COMPARED = Framing(side=32)
_SAME = 40  # Of 255. No pixel of a picture differs by more from a copy, once both are so framed.

_REMEDY = "Start from a copy of the reference, and erase all but this part."
_FAULTS = {
    Fault.BLANK: "the part is blank. Erase less of the reference. For a white part, erase the rest "
    "to transparent, or leave some of its ground around it.",
    Fault.WHOLE: "the part is the whole of {}. Erase all but this part, or remove the file.",
    Fault.FOREIGN: "the part does not match {} where it lies, so it was moved, cropped or "
    f"recoloured, or is from another picture. {_REMEDY}",
    Fault.PROPORTIONS: "the part has other proportions than {}, so it was cropped or stretched. "
    + _REMEDY,
}


class NamedPart(NamedTuple):
    name: str
    reference: int  # The place in `study.references` of the version that it fits best.
    mask: np.ndarray  # Side×side: its ink in that framed reference, or its white if it has no ink.


class _Logo(NamedTuple):
    number: int  # Among its brand's references.
    path: Path
    picture: np.ndarray
    page: Page


class _UnusableReferenceError(Exception):
    pass


def check_lures_and_parts(study: Study) -> None:
    """Raise StudyError, with a line for each fault in them. No drawing is read."""
    problems: list[str] = []
    inspect_lures_and_parts(study, Framing(side=LIKENESS_SIDE), problems)
    stop_on(problems)


def inspect_lures_and_parts(study: Study, framing: Framing, problems: list[str]) -> list[NamedPart]:
    """The parts that can be used, adding to `problems` each fault of a lure or a part."""
    problems.extend([*study.misfiled, *_find_faulty_lures(study)])
    return list(_locate_parts(study, framing, problems))


def frame_lures(framed: FramedStudy) -> np.ndarray:
    """L×side×side×3 bytes, a row for each of `study.lures`, which have been checked."""
    study = framed.study
    paths = [study.root / lure.file for lure in study.lures]
    return frame_files(paths, framed.framing, logos=True).pictures[:]


def frame_parts(framed: FramedStudy) -> list[NamedPart]:
    """One for each of `study.parts`. They may overlap. Raises StudyError on a faulty one."""
    problems = list(framed.study.misfiled)
    parts = list(_locate_parts(framed.study, framed.framing, problems))
    stop_on(problems)
    return parts


def _find_faulty_lures(study: Study) -> Iterator[str]:
    brands = {lure.brand for lure in study.lures}
    references = [reference for reference in study.references if reference.brand in brands]
    paths = [study.root / lure.file for lure in study.lures]
    paths += [study.root / reference.file for reference in references]
    read = frame_files(paths, _COMPARED, logos=True)
    pictures = read.pictures[:].astype("int16")
    for row, lure in enumerate(study.lures):
        same = [
            reference.file
            for reference, picture in zip(references, pictures[len(study.lures) :], strict=True)
            if reference.brand == lure.brand and np.abs(picture - pictures[row]).max() < _SAME
        ]
        if row in read.failures:
            yield read.failures[row]
        elif is_blank(pictures[row][None])[0]:
            yield f"{paths[row]}: the lure is blank. Put a picture in its place, or remove it."
        elif same:
            yield (
                f"{paths[row]}: the lure is the same picture as {same[0]}. A reference counts as "
                "right and a lure as wrong, so remove one of them."
            )


def _locate_parts(study: Study, framing: Framing, problems: list[str]) -> Iterator[NamedPart]:
    """Each is located once, and then kept in the cache: its version's number, and its mask."""
    for brand, parts in groupby(study.parts, lambda part: part.brand):
        places = [i for i, reference in enumerate(study.references) if reference.brand == brand]
        paths = [study.root / study.references[place].file for place in places]
        open_logos = functools.cache(functools.partial(_open_references, paths))
        for part in parts:
            path = study.root / part.file
            locate = functools.partial(_locate_part, path, open_logos, framing, study.root)
            try:
                causes = [digest_file(each) for each in (path, *paths)]
                key = digest("part", describe_code(), framing.side, framing.crop, causes)
                found = np.frombuffer(cache.remember(key, locate), "uint16")
            except _UnusableReferenceError:
                break  # That is the reference's problem, which reading the study reports.
            except OSError as error:
                problems.append(f"{error.filename}: it cannot be read ({error.strerror}).")
            except StudyError as error:
                problems.append(str(error))
            else:
                mask = found[1:].reshape(framing.side, -1) > 0
                yield NamedPart(part.name, places[found[0]], mask)


def _locate_part(
    path: Path, open_logos: Callable[[], list[_Logo]], framing: Framing, root: Path
) -> bytes:
    logos, copy = open_logos(), open_logo(path)
    found = [(find_piece(copy, logo.picture, logo.page), logo) for logo in logos]
    best, logo = min(found, key=lambda pair: _rank(pair[0]))
    if isinstance(best, Fault):
        raise StudyError(f"{path}: {_FAULTS[best].format(logo.path.relative_to(root).as_posix())}")
    return (
        np.r_[logo.number, frame_mask(best.mask, logo.page, framing).ravel()]
        .astype("uint16")
        .tobytes()
    )


def _open_references(paths: list[Path]) -> list[_Logo]:
    try:
        pictures = [open_logo(path) for path in paths]
    except StudyError as error:
        raise _UnusableReferenceError from error
    logos = [_Logo(i, paths[i], each, read_page(each[None])) for i, each in enumerate(pictures)]
    if not (logos := [logo for logo in logos if not is_blank(frame_page(logo.page, _COMPARED))[0]]):
        raise _UnusableReferenceError
    return logos


def _rank(found: Piece | Fault) -> float:
    """Lower is better: any piece, and then the nearest miss."""
    return found.misfit if isinstance(found, Piece) else found.value
