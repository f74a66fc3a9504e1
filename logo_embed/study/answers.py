"""answers.csv: what raters said of drawings, in the columns of recall.csv."""

import re
from collections.abc import Iterator
from typing import get_args

from logo_embed.errors import StudyError
from logo_embed.study.folders import Layout
from logo_embed.study.names import is_missing, name_key, quote, tidy
from logo_embed.study.records import Answer, Colours, Drew, Spot
from logo_embed.study.tables.forms import ANSWERED
from logo_embed.study.tables.matching import Matcher
from logo_embed.study.tables.ratings import read_flag
from logo_embed.study.tables.table import Row, TableFile, read_table

_SPOTTED = re.compile(r"(.+) \((\d{1,3}) (\d{1,3}) (\d{1,3})\)")


def read_answers(file: TableFile, layout: Layout, problems: list[str]) -> Iterator[Answer]:
    """A line that cannot be used is added to `problems`. Raises StudyError if none can be."""
    table = read_table(file, ANSWERED, problems)
    matcher = Matcher(layout, table.files)
    for line, row in table.rows.items():
        try:
            if len(files := matcher.match(row.get("file", ""))) != 1:
                raise StudyError(
                    f"{quote(row.get('file', ''))} is not one of the study's drawings. "
                    "Write its whole path, or remove the line."
                )
            if not is_missing(row.get("drew", "")):
                yield _read_answer(files[0], row, asks_parts="missing" in table.columns)
        except StudyError as error:
            problems.append(f"{table.locate(line)}: {error}")


def format_parts(parts: dict[str, Spot | None]) -> str:
    """The cell `parts_shown`."""
    return "; ".join(
        name + (f" ({spot.x} {spot.y} {spot.area})" if spot else "") for name, spot in parts.items()
    )


def _read_answer(file: str, row: Row, *, asks_parts: bool) -> Answer:
    row = {
        column: cell
        for column, cell in row.items()
        if name_key(cell) == "none" or not is_missing(cell)
    }

    def choose(column: str, choices: tuple[str, ...]) -> str | None:
        if column in row and (word := name_key(row[column]).replace(" ", "_")) not in choices:
            raise StudyError(
                f"{quote(row[column])} under {quote(column)} is not one of {', '.join(choices)}."
            )
        return word if column in row else None

    def flag(column: str) -> bool | None:
        if column in row and read_flag(row[column]) is None:
            raise StudyError(f"{quote(row[column])} under {quote(column)} is not TRUE or FALSE.")
        return read_flag(row.get(column, ""))

    def split(column: str) -> list[str]:
        return [
            name for each in row.get(column, "").split(";") if not is_missing(name := tidy(each))
        ]

    shown: dict[str, Spot | None] = {}
    for each in split("parts_shown"):
        found = _SPOTTED.fullmatch(each)
        shown[found[1] if found else each] = Spot(*map(int, found.groups()[1:])) if found else None
    return Answer(
        file=file,
        drew=choose("drew", get_args(Drew)) or "",
        instead=row.get("instead"),
        reference=row.get("reference"),
        mirrored=flag("mirrored"),
        colours=choose("colours", get_args(Colours)),
        missing=tuple(split("missing")) if asks_parts else None,
        parts_shown=shown or None,
        added=flag("added"),
        near_perfect=flag("near_perfect"),
    )
