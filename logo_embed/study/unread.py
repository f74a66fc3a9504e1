"""Ratings and drawings that lie where reading does not look.

What is very likely a rating is a problem. The rest is a caution, since it may be anything.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from logo_embed.errors import StudyError
from logo_embed.study.catching_up import ANSWERS_FILE
from logo_embed.study.folders import (
    TABLE_SUFFIXES,
    Layout,
    find_entry,
    is_folder,
    is_picture,
    list_folder,
    walk,
)
from logo_embed.study.names import name_key, quote
from logo_embed.study.records import Caution, caution_about
from logo_embed.study.tables.columns import holds_ratings, is_unnamed
from logo_embed.study.tables.joining import Joined
from logo_embed.study.tables.matching import Matcher
from logo_embed.study.tables.ratings import is_number
from logo_embed.study.tables.table import Table

_LIKE_EXCLUDE = re.compile(r"exclu|^(included?|keep|drop|discard|omit)\b")


def search_table(
    table: Table, layout: Layout, joined: Joined, problems: list[str]
) -> Iterator[Caution]:
    """Look within quotes, under empty headers, and on a workbook's other sheets."""
    matcher = Matcher(layout)
    problems.extend(
        f"{table.locate(line)}: a quote opens here and takes in the row of {quote(found[1])}. "
        "Write out what a ditto mark stands for, or close the quote on its own line."
        for line, names in table.spans.items()
        if len(found := [name for name in names if matcher.match(name)]) > 1
    )
    yield from caution_about(
        "Columns of numbers with no name ({}) are not used as ratings. Name them in the header.",
        _search_unnamed(table, matcher, problems),
    )
    settled = {d.file for d in joined.drawings if d.ratings} | {d.file for d in joined.excluded}
    for sheet, rows in table.other_sheets.items():
        cells = (cell for row in rows if any(map(is_number, row)) for cell in row)
        files = (file for cell in cells for file in _match_words(matcher, cell))
        if unrated := next((file for file in files if file not in settled), None):
            problems.append(
                f"{table.path}: the sheet {quote(sheet)} has another header and is not read, but "
                f"seems to rate {unrated}. Move its rows to the table's sheet, or hide it."
            )
    yield from caution_about(
        "The workbook's other sheets ({}) are not read. Hide those that hold no ratings.",
        table.other_sheets,
    )
    yield from caution_about(
        "Columns named like exclusions ({}) exclude nothing. If a yes in one should, give it as "
        "--column exclude=NAME.",
        () if "exclude" in table.columns else filter(_LIKE_EXCLUDE.search, table.columns),
    )


def search_for_tables(
    root: Path, read: Path | None, problems: list[str], *, answered: bool
) -> Iterator[Caution]:
    """Look beside the study's own table, which is `read`, or in its place."""
    names = [e.name for e in list_folder(root) if e.name.lower().endswith(TABLE_SUFFIXES)]
    names = [name for name in names if not (answered and name_key(name) == ANSWERS_FILE)]
    likely = [name for name in names if re.search(r"(?<![a-z])rating", name_key(name))]
    if likely and not read:
        problems.append(
            f"{root}: there is no ratings.csv, and {', '.join(map(quote, likely))} is not read "
            "in its place. Rename it, give it with --ratings, or move it out of the study."
        )
        return
    yield from caution_about(
        "Tables in the study's folder ({}) are not read. To use one, give it with --ratings.",
        (name for name in likely if name != read.name) if read else names,
    )


def search_for_pictures(root: Path, layout: Layout) -> Iterator[Caution]:
    """Look beside drawings/. Without that, every folder is read."""
    if drawings := find_entry(root, "drawings"):
        ours = (drawings, layout.references_folder, *layout.named_folders)
        read = [path.resolve() for path in ours if path]
        folders = (root / entry.name for entry in list_folder(root) if is_folder(entry))
        yield from caution_about(
            f"Folders of pictures beside {drawings.name}/ ({{}}) are not read. Move any drawings "
            f"into {drawings.name}/<brand>.",
            (folder.name for folder in folders if _holds_other_pictures(folder, read)),
        )


def _search_unnamed(table: Table, matcher: Matcher, problems: list[str]) -> Iterator[str]:
    """The unnamed columns that hold numbers, but for those that are a problem."""
    before = {column: left for left, column in pairwise(table.columns) if is_unnamed(column)}
    numeric: dict[str, None] = {}
    faults: dict[str, str] = {}
    for line, row in table.rows.items() if before else ():
        for column in filter(before.__contains__, row):
            if is_number(cell := row[column]):
                numeric[column] = None
            if is_number(cell) and holds_ratings(before[column]):
                cure = "Give each rater's column a name, and use --column 'rating=rater*'."
            elif _match_words(matcher, cell):
                cure = "Move a second block of rows under the first, or name the column."
            else:
                continue
            fault = f"{quote(cell)} is in {column}, which has no name, and would not be read."
            faults.setdefault(column, f"{table.locate(line)}: {fault} {cure}")
    problems.extend(faults.values())
    yield from () if faults else numeric


def _match_words(matcher: Matcher, cell: str) -> list[str]:
    """Out of its column, a number is no sign of a drawing, even where drawings are numbered."""
    return matcher.match(cell) if cell and not is_number(cell) else []


def _holds_other_pictures(folder: Path, read: list[Path]) -> bool:
    if not any(path.is_relative_to(folder.resolve()) for path in read):
        with suppress(StudyError):  # A folder that cannot be opened is no part of the study.
            return any(map(is_picture, walk(folder, above=(folder.parent.resolve(),))))
    return False
