"""A table's file to rows of text under named columns, however it was saved."""

import csv
import io
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from logo_embed.errors import StudyError
from logo_embed.files import as_spreadsheet_text
from logo_embed.study import limits
from logo_embed.study.columns import Columns
from logo_embed.study.commas import find_misaligned
from logo_embed.study.names import fold, quote, tidy

MAX_TITLE_LINES = 100

SEPARATORS = ",;\t|"

# A line's number, as an editor or a spreadsheet shows it, and its cells.
Line = tuple[int, list[str]]
HeaderTest = Callable[[list[str]], bool]


@dataclass(frozen=True, kw_only=True)
class Table:
    """`rows` maps a line's number to its cells, by folded column name. Empty cells are left out."""

    path: Path
    rows: dict[int, dict[str, str]]
    columns: tuple[str, ...] = ()

    def locate(self, line: int) -> str:
        return f"{self.path}, line {line}"


def read_table(
    path: Path, required: Sequence[str], problems: list[str], columns: Columns | None = None
) -> Table:
    """Read delimited text or a workbook. The header is the first line that names all of `required`.

    A line that cannot be used is added to `problems`. A file that cannot raises StudyError.
    """
    wanted = columns or Columns()

    def is_header(cells: list[str]) -> bool:
        return wanted.are_in([fold(clean_cell(cell)) for cell in cells if cell], required)

    data = _read_bytes(path)
    if data.startswith(b"PK\x03\x04"):
        lines, typed = _read_workbook(path, data, is_header), None
    else:
        lines, typed = _read_text(path, data, is_header)
    cleaned = ((number, [clean_cell(cell) for cell in cells]) for number, cells in lines)
    body = {number: cells for number, cells in cleaned if any(cells)}
    if not body:
        raise StudyError(
            f"{path}: no line names the columns {' and '.join(map(wanted.describe, required))}. "
            f"Put those names above their columns, within the first {MAX_TITLE_LINES} lines, or "
            "give the table's own, as in --column file=image --column 'rating=rater*'."
        )
    where = f"{path}, line {min(body)}"
    header = body.pop(min(body))
    names = wanted.rename(_name_columns(where, header), where)
    for number in _find_repeated_headers(header, body):
        del body[number]
    faults = dict(find_misaligned(names, body, typed))
    problems.extend(f"{path}, line {number}: {faults[number]}" for number in sorted(faults))
    rows = {
        number: {name: cell for name, cell in zip(names, cells, strict=False) if name and cell}
        for number, cells in body.items()
        if number not in faults
    }
    return Table(path=path, rows=rows, columns=tuple(filter(None, names)))


def find_headers(lines: Sequence[str], is_header: HeaderTest) -> Iterator[tuple[int, str]]:
    """The place of each line that could be the header, and the separator that makes it one.

    Choosing the separator so means that titles and decimal commas cannot mislead.
    """
    for start, line in enumerate(lines[:MAX_TITLE_LINES]):
        for separator in SEPARATORS:
            cells = csv.reader([line[:100_000]], delimiter=separator, skipinitialspace=True)
            if is_header(next(cells)):
                yield start, separator


def clean_cell(cell: str) -> str:
    """A cell as it looks, without the apostrophe that keeps "=1+1" from being a formula."""
    cell = tidy(cell)
    return cell[1:].strip() if cell[:1] == "'" and as_spreadsheet_text(cell[1:]) == cell else cell


def _read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(limits.MAX_BYTES + 1)
    except OSError as error:
        raise StudyError(
            f"{path}: the table cannot be opened ({error.strerror}). "
            "Check its name and its permissions."
        ) from error
    limits.require_within(path, len(data), limits.MAX_BYTES, "MB")
    return data


def _read_text(
    path: Path, data: bytes, is_header: HeaderTest
) -> tuple[Iterator[Line], list[str] | None]:
    """The lines from the header on and, if commas separate them, every line as it was typed."""
    from ftfy import guess_bytes

    ends = max(data.count(b"\n"), data.count(b"\r"))
    limits.require_within(path, ends, limits.MAX_LINES, "lines")
    separators = max(map(data.count, SEPARATORS.encode()))
    limits.require_within(path, separators + ends, limits.MAX_TEXT_CELLS, "cells")
    try:
        text = guess_bytes(data)[0].removeprefix("\ufeff")
    except UnicodeError as error:
        raise _not_a_table(path) from error
    if "\0" in text:
        raise _not_a_table(path)
    lines = io.StringIO(text, newline=None).readlines()
    for start, separator in find_headers(lines, is_header):
        return _split_lines(path, lines, start, separator), lines if separator == "," else None
    return iter(()), None


def _split_lines(path: Path, lines: list[str], start: int, separator: str) -> Iterator[Line]:
    # Strict, because otherwise a quote left open swallows the lines after it without a word.
    reader = csv.reader(lines[start:], delimiter=separator, skipinitialspace=True, strict=True)
    number = start + 1
    try:
        for cells in reader:
            yield number, cells
            number = start + reader.line_num + 1
    except csv.Error as error:
        raise StudyError(
            f"{path}, line {number}: {quote(lines[number - 1])} cannot be split into cells "
            f"({error}). Close each quote at the end of its cell, or remove it."
        ) from error


def _read_workbook(path: Path, data: bytes, is_header: HeaderTest) -> Iterator[Line]:
    from logo_embed.study.workbooks import read_sheets

    try:
        limits.check_workbook(path, data)
        sheets = read_sheets(path, data)
    except StudyError:
        raise
    # A damaged workbook fails in the zip, XML or spreadsheet layer, each in its own way.
    except Exception as error:
        raise _not_a_table(path) from error
    tables = {}
    for name, rows in sheets.items():
        for start, cells in enumerate(rows[:MAX_TITLE_LINES]):
            if is_header(cells):
                tables[name] = islice(enumerate(rows, 1), start, None)
                break
    if len(tables) > 1:
        raise StudyError(
            f"{path}: the sheets {' and '.join(map(quote, tables))} each hold a table. "
            "Merge them, or keep one."
        )
    return next(iter(tables.values()), iter(()))


def _name_columns(where: str, header: list[str]) -> list[str]:
    """Unnamed columns on the left are R's or pandas's row numbers, and stay unnamed."""
    columns: dict[str, None] = {}
    margin = next(place for place, cell in enumerate(header) if cell)
    for place, cell in enumerate(header[margin:], margin + 1):
        name = fold(cell) or f"column {place}"
        if name in columns:
            raise StudyError(f"{where}: two columns are named {quote(name)}. Rename or remove one.")
        columns[name] = None
    return [""] * margin + list(columns)


def _find_repeated_headers(header: list[str], body: dict[int, list[str]]) -> set[int]:
    """Tables that were joined end to end repeat the header, and Qualtrics adds two of its own.

    Those hold the questions' wording and then, except in a workbook, their import IDs.
    """
    repeats = {number for number, cells in body.items() if cells == header}
    first = list(islice(body, 2))
    for count, number in enumerate(first, 1):
        if any(cell.startswith('{"ImportId"') for cell in body[number]):
            repeats.update(first[:count])
        if {"Start Date", "Response ID"} & set(body[number]):
            repeats.add(number)
    return repeats


def _not_a_table(path: Path) -> StudyError:
    return StudyError(
        f"{path}: the file is damaged, or is not a CSV, TSV or xlsx table. "
        'Save it again as "CSV UTF-8" or as xlsx.'
    )
