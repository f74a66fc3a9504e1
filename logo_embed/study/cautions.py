"""What is odd about a study that can be used all the same."""

import re
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from logo_embed.pictures.loading import FramedFiles
from logo_embed.study.names import is_missing, name_key
from logo_embed.study.records import Caution, Study, caution_about

SMALL_SIDE = 64

_LIKE_RATINGS = re.compile(r"(rating|rater)[ ._-]*\d+")


def list_cautions(
    study: Study, hashes: np.ndarray, blank: np.ndarray, logos: FramedFiles
) -> tuple[Caution, ...]:
    """The study's own cautions, and those that its records and pictures give."""
    return (
        *study.cautions,
        *_about_pictures(study, hashes, blank, logos),
        *_about_participants(study),
        *_about_ratings(study),
    )


def _about_pictures(
    study: Study, hashes: np.ndarray, blank: np.ndarray, logos: FramedFiles
) -> Iterator[Caution]:
    copies: dict[bytes, list[str]] = defaultdict(list)
    for drawing, digest, empty in zip(study.drawings, hashes, blank, strict=True):
        if drawing.file and not empty:
            copies[digest].append(drawing.file)
    yield from caution_about(
        "Blank drawings ({}) take the lowest grade and never train. If there is something on one, "
        "scan it again, darker.",
        (d.file for d, empty in zip(study.drawings, blank, strict=True) if d.file and empty),
    )
    yield from caution_about(
        "Sets of exact duplicates ({}) stay on one side of any split, but each copy counts. "
        "Remove those that were saved twice.",
        (" = ".join(files) for files in copies.values() if len(files) > 1),
    )
    references = list(zip(study.references, logos.hashes, logos.sides, strict=True))
    yield from caution_about(
        "Copies of a reference ({}) are among the drawings. Remove or exclude what nobody drew.",
        (f"{file} = {r.file}" for r, digest, _ in references for file in copies.get(digest, ())),
    )
    yield from caution_about(
        f"Small references ({{}}), under {SMALL_SIDE} pixels a side, lack the logo's detail. "
        "Use a larger picture, or an SVG.",
        (f"{r.file} ({side} pixels)" for r, _, side in references if 0 < side < SMALL_SIDE),
    )


def _about_participants(study: Study) -> Iterator[Caution]:
    unnamed = [drawing for drawing in study.drawings if drawing.participant is None]
    if unnamed and len(unnamed) == len(study.drawings):
        yield Caution(
            message="No participants are named, so one person's drawings may fall on both sides "
            'of a split and flatter a model. If anyone drew twice, add a "participant" column.'
        )
    else:
        yield from caution_about(
            "Drawings with no participant ({}) each count as a different person's. "
            "Name them in the table.",
            (drawing.file for drawing in unnamed if drawing.file),
        )
    names = sorted({drawing.participant for drawing in study.drawings if drawing.participant})
    yield from caution_about(
        "Participants named like a missing value ({}) each count as one person. If they stand for "
        "nobody, empty those cells.",
        filter(is_missing, names),
    )
    spellings = defaultdict(list)
    for name in names:
        spellings[name_key(name)].append(name)
    yield from caution_about(
        "Participants whose names differ only in letter case or spacing ({}) count as different "
        "people. Spell each person's name one way.",
        (" and ".join(alike) for alike in spellings.values() if len(alike) > 1),
    )


def _about_ratings(study: Study) -> Iterator[Caution]:
    values = [rating.value for drawing in study.drawings for rating in drawing.ratings]
    if len(values) > 1 and min(values) == max(values):
        yield Caution(
            message=f"Every rating is {values[0]:g}, so they can neither teach nor test a grader. "
            "Check that the right column was read."
        )
    raters = ((d.file, [r.rater for r in d.ratings if r.rater]) for d in study.drawings)
    yield from caution_about(
        "Drawings that one rater rated twice ({}) keep both ratings. Remove any repeated line.",
        (file for file, names in raters if file and len(set(names)) < len(names)),
    )
    extras = dict.fromkeys(column for drawing in study.drawings for column in drawing.extras)
    yield from caution_about(
        "Columns named like ratings ({}) are not used as ratings. For one column a rater, give a "
        "pattern, as in --column 'rating=rater*'.",
        filter(_LIKE_RATINGS.fullmatch, extras),
    )
