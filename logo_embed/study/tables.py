"""A table's file to rows of text under named columns, however it was saved."""

import csv
import io
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise
from pathlib import Path

from logo_embed.errors import StudyError
from logo_embed.study.names import fold, quote, tidy

MAX_BYTES = 50_000_000
MAX_LINES = 1_000_000
MAX_TITLE_LINES = 100

_SEPARATORS = ",;\t|"

# A line's number, as an editor or a spreadsheet shows it, and its cells.
Line = tuple[int, list[str]]


@dataclass(frozen=True, kw_only=True)
class Table:
    """`rows` maps a line's number to its cells, by folded column name. Empty cells are left out."""

    path: Path
    rows: dict[int, dict[str, str]]

    def locate(self, line: int) -> str:
        return f"{self.path}, line {line}"


def read_table(path: Path, required: Sequence[str], problems: list[str]) -> Table:
    """Read delimited text or a workbook. The header is the first line that names all of `required`.

    A line that cannot be used is added to `problems`. A file that cannot raises StudyError.
    """
    data = _read_bytes(path)
    if data.startswith(b"PK\x03\x04"):
        lines, separator = _read_workbook(path, data, required), None
    else:
        lines, separator = _read_text(path, data, required)
    lines = [(number, [tidy(cell) for cell in cells]) for number, cells in lines]
    (header_line, header), *body = [(number, cells) for number, cells in lines if any(cells)]
    columns = _name_columns(f"{path}, line {header_line}", header)
    table = Table(path=path, rows={})
    for number, cells in body:
        if len(cells) > len(header) and _overflows(cells, len(header), separator):
            problems.append(
                f"{table.locate(number)}: {quote(', '.join(cells))} has more cells than the "
                "header. Name every column, and put quotes around a value that holds a comma."
            )
        elif cells != header:  # Tables that were joined end to end repeat it.
            table.rows[number] = {c: v for c, v in zip(columns, cells, strict=False) if c and v}
    return table


def _read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise StudyError(
            f"{path}: the table cannot be opened ({error.strerror}). "
            "Check its name and its permissions."
        ) from error
    if len(data) > MAX_BYTES:
        raise _too_large(path, f"{MAX_BYTES // 10**6} MB")
    return data


def _read_text(path: Path, data: bytes, required: Sequence[str]) -> tuple[list[Line], str]:
    """The lines from the header on, and their separator."""
    from ftfy import guess_bytes

    if max(data.count(b"\n"), data.count(b"\r")) > MAX_LINES:
        raise _too_large(path, f"{MAX_LINES:,} lines")
    try:
        text = guess_bytes(data)[0].removeprefix("\ufeff")
    except UnicodeError as error:
        raise _not_a_table(path) from error
    if "\0" in text:
        raise _not_a_table(path)
    lines = io.StringIO(text, newline=None).readlines()
    # The separator is whichever one makes a header, so titles and decimal commas cannot mislead.
    for start, line in enumerate(lines[:MAX_TITLE_LINES]):
        for separator in _SEPARATORS:
            cells = csv.reader([line[:100_000]], delimiter=separator, skipinitialspace=True)
            if _is_header(next(cells), required):
                return list(_split_lines(path, lines, start, separator)), separator
    raise _no_header(path, required)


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


def _read_workbook(path: Path, data: bytes, required: Sequence[str]) -> list[Line]:
    from logo_embed.study.workbooks import read_sheets

    try:
        if sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist()) > MAX_BYTES:
            raise _too_large(path, f"{MAX_BYTES // 10**6} MB unpacked")
        sheets = read_sheets(path, data)
    except StudyError:
        raise
    # A damaged workbook fails in the zip, XML or spreadsheet layer, each in its own way.
    except Exception as error:
        raise _not_a_table(path) from error
    tables = {}
    for name, rows in sheets.items():
        for start, cells in enumerate(rows[:MAX_TITLE_LINES]):
            if _is_header(cells, required):
                tables[name] = list(islice(enumerate(rows, 1), start, None))
                break
    if not tables:
        raise _no_header(path, required)
    if len(tables) > 1:
        raise StudyError(
            f"{path}: the sheets {' and '.join(map(quote, tables))} each hold a table. "
            "Merge them, or keep one."
        )
    return next(iter(tables.values()))


def _is_header(cells: Iterable[str], required: Sequence[str]) -> bool:
    return set(map(fold, cells)).issuperset(required)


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


def _overflows(cells: list[str], width: int, separator: str | None) -> bool:
    """Whether a line that is longer than the header has more than idle separators at its end."""
    # In "a.png,0,5," a decimal comma has pushed an empty cell over the edge.
    split_number = any(a.lstrip("-").isdigit() and b.isdigit() for a, b in pairwise(cells))
    return any(cells[width:]) or (separator == "," and split_number)


def _too_large(path: Path, limit: str) -> StudyError:
    return StudyError(
        f"{path}: the table is over the limit of {limit}. "
        "Remove the rows and columns that are not needed, and save it as CSV."
    )


def _not_a_table(path: Path) -> StudyError:
    return StudyError(
        f"{path}: the file is damaged, or is not a CSV, TSV or xlsx table. "
        'Save it again as "CSV UTF-8" or as xlsx.'
    )


def _no_header(path: Path, required: Sequence[str]) -> StudyError:
    return StudyError(
        f"{path}: no line names the columns {' and '.join(map(quote, required))}. "
        f"Put those names above their columns, within the first {MAX_TITLE_LINES} lines."
    )
