"""A table's file to rows of text under named columns, however it was saved."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Self

from logo_embed.errors import StudyError
from logo_embed.study.names import as_spreadsheet_text, name_key, quote, tidy
from logo_embed.study.records import Caution
from logo_embed.study.tables import limits
from logo_embed.study.tables.columns import RATER_PREFIX, ColumnNames
from logo_embed.study.tables.decimal_commas import find_misaligned
from logo_embed.study.tables.delimited import (
    MAX_TITLE_LINES,
    Grid,
    HeaderTest,
    not_a_table,
    read_delimited,
)

Row = dict[str, str]  # The cells that are not empty, by the `name_key` of their columns.

# Columns of a Qualtrics export, with the wording that it puts under them.
_QUALTRICS = {("startdate", "Start Date"), ("responseid", "Response ID")}


class NoHeaderError(StudyError):
    """No line names the columns that were asked for."""


@dataclass(frozen=True)
class TableFile:
    """A table's bytes, and the path by which messages name it."""

    path: Path
    content: bytes
    waiting: int = 0  # How many of its last rows are so far only in the study's journal.
    # What `read_table` made of it, with the problems. Catching up and reading both ask.
    parsed: dict[object, tuple[Table, list[str]]] = field(
        default_factory=dict, init=False, compare=False, repr=False
    )

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            with path.open("rb") as file:
                content = file.read(limits.MAX_BYTES + 1)
        except OSError as error:
            raise StudyError(
                f"{path}: the table cannot be opened ({error.strerror}). "
                "Check its name and its permissions."
            ) from error
        return cls(path, content)

    def __post_init__(self) -> None:
        limits.require_within(self.path, len(self.content), limits.MAX_BYTES, "MB")

    @property
    def is_workbook(self) -> bool:
        # `is_zipfile` says no to one that is cut off.
        return self.content.startswith(b"PK\x03\x04")


@dataclass(frozen=True, kw_only=True)
class Table:
    """`rows` maps a line's number to its row."""

    path: Path
    rows: dict[int, Row]
    columns: tuple[str, ...] = ()
    # For each row whose quotes take in several lines, each line's cell in the `file` column.
    spans: dict[int, list[str]] = field(default_factory=dict)
    other_sheets: dict[str, list[list[str]]] = field(default_factory=dict)  # Visible, but not read.
    waiting: frozenset[int] = frozenset()  # The lines that are so far only in the journal.
    # If the file has one column a drawing, `rows` go by column, and this maps `columns` to lines.
    turned: dict[str, int] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    cautions: tuple[Caution, ...] = ()

    @property
    def files(self) -> list[str]:
        return [row["file"] for row in self.rows.values() if "file" in row]

    def locate(self, line: int, column: str = "file") -> str:
        if self.turned:
            return f"{self.path}, line {self.turned[column]}, column {line}"
        hint = " (so far only in the journal)" * (line in self.waiting)
        return f"{self.path}, line {line}{hint}"

    def under(self, column: str) -> str:
        """What follows a rating in a message, to say whose it is."""
        if column == "rating":
            return ""
        return f" {'by' if self.turned else 'under'} {quote(column.removeprefix(RATER_PREFIX))}"


def read_table(
    file: TableFile,
    required: Sequence[str],
    problems: list[str],
    columns: ColumnNames | None = None,
) -> Table:
    """Read delimited text or a workbook. The header is the first line that names all of `required`.

    A line that cannot be used is added to `problems`. A file that cannot raises StudyError.
    """
    wanted = columns or ColumnNames()
    if (key := (tuple(required), wanted.key)) not in file.parsed:
        file.parsed[key] = _parse(file, required, wanted)
    table, faults = file.parsed[key]
    problems.extend(faults)
    return table


def _parse(
    file: TableFile, required: Sequence[str], wanted: ColumnNames
) -> tuple[Table, list[str]]:
    def is_header(cells: list[str]) -> bool:
        return wanted.are_in([name_key(cell) for cell in cells if cell], required)

    path, grid = file.path, read_grid(file, is_header)
    body = dict(grid.lines)
    if not body:
        raise NoHeaderError(
            f"{path}: no line names the columns {' and '.join(map(wanted.describe, required))}. "
            f"Put those names above their columns, within the first {MAX_TITLE_LINES} lines, or "
            "give the table's own, as in --column file=image --column 'rating=rater*'."
        )
    where = f"{path}, line {min(body)}"
    header = body.pop(min(body))
    names = wanted.rename(_name_columns(where, header, wanted), where)
    for number in find_repeated_headers(header, body):
        del body[number]
    faults = dict(find_misaligned(names, body, grid.typed))
    rows = {
        number: {name: cell for name, cell in zip(names, cells, strict=False) if name and cell}
        for number, cells in body.items()
        if number not in faults
    }
    place = names.index("file")
    shortest = max(place + 1, min(len(names), 3))
    spans = {
        number: [cells[place].strip('" \n') for cells in span if len(cells) >= shortest]
        for number, span in grid.spans.items()
    }
    table = Table(
        path=path,
        rows=rows,
        columns=tuple(filter(None, names)),
        spans=spans,
        other_sheets=grid.other_sheets,
        waiting=frozenset(islice(reversed(rows), file.waiting)),
    )
    return table, [f"{path}, line {number}: {faults[number]}" for number in sorted(faults)]


def read_grid(file: TableFile, is_header: HeaderTest) -> Grid:
    """The lines that are not empty, from the header on, with their cells as they look."""
    read = _read_workbook if file.is_workbook else read_delimited
    grid = read(file.path, file.content, lambda cells: is_header(list(map(clean_cell, cells))))
    cleaned = ((number, list(map(clean_cell, cells))) for number, cells in grid.lines.items())
    return replace(grid, lines={number: cells for number, cells in cleaned if any(cells)})


def clean_cell(cell: str) -> str:
    """A cell as it looks, without the apostrophe that keeps "=1+1" from being a formula."""
    cell = tidy(cell)
    return cell[1:].strip() if cell[:1] == "'" and as_spreadsheet_text(cell[1:]) == cell else cell


def _read_workbook(path: Path, data: bytes, is_header: HeaderTest) -> Grid:
    from logo_embed.study.tables.workbooks import read_sheets

    try:
        sheets = read_sheets(path, data)
    except StudyError:
        raise
    # A damaged workbook fails in the zip, XML or spreadsheet layer, each in its own way.
    except Exception as error:
        raise not_a_table(path) from error
    tables: dict[str, dict[int, list[str]]] = {}
    for name, rows in sheets.items():
        for start, cells in enumerate(rows[:MAX_TITLE_LINES]):
            if is_header(cells):
                tables[name] = dict(enumerate(rows[start:], start + 1))
                break
    if len(tables) > 1:
        raise StudyError(
            f"{path}: the sheets {' and '.join(map(quote, tables))} each hold a table. "
            "Merge them, or keep one."
        )
    others = {n: rows for n, rows in sheets.items() if n not in tables and any(map(any, rows))}
    return Grid(lines=next(iter(tables.values()), {}), other_sheets=others)


def _name_columns(where: str, header: list[str], wanted: ColumnNames) -> list[str]:
    """Unnamed columns on the left are R's or pandas's row numbers, and stay unnamed."""
    columns: dict[str, None] = {}
    margin = next(place for place, cell in enumerate(header) if cell)
    for place, cell in enumerate(header[margin:], margin + 1):
        name = name_key(cell) or f"column {place}"
        if name in columns and wanted.have_use_for(name):
            raise StudyError(f"{where}: two columns are named {quote(name)}. Rename or remove one.")
        while name in columns:
            name += f" (column {place})"
        columns[name] = None
    return [""] * margin + list(columns)


def find_repeated_headers(header: list[str], body: dict[int, list[str]]) -> set[int]:
    """Tables that were joined end to end repeat the header, and Qualtrics adds two of its own.

    Those hold the questions' wording and then, except in a workbook, their import IDs.
    """
    repeats = {number for number, cells in body.items() if cells == header}
    first = list(islice(body, 2))
    for count, number in enumerate(first, 1):
        cells = list(filter(None, body[number]))
        if 2 * sum(cell.startswith('{"ImportId"') for cell in cells) > len(cells):
            repeats.update(first[:count])
        if _QUALTRICS & set(zip(map(name_key, header), body[number], strict=False)):
            repeats.add(number)
    return repeats
