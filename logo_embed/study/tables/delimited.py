"""Text with commas, tabs or the like between its cells: ratings tables and exports alike."""

import importlib.util
import io
import itertools
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from logo_embed.errors import StudyError
from logo_embed.study.names import quote
from logo_embed.study.tables import limits

MAX_TITLE_LINES = 100
SEPARATORS = ",;\t|"

HeaderTest = Callable[[list[str]], bool]

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_LONGEST_HEADER = 100_000
_ROW_NAME = re.compile(r'"\d+"')


def _load_own_csv() -> Any:
    """A copy of the csv module's core that takes cells of any length, such as whole pictures.

    The limit belongs to the module, so raising the shared one's would race with other threads.
    """
    spec = importlib.util.find_spec("_csv")
    assert spec
    assert spec.loader
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.field_size_limit(2**31 - 1)
    return module


_csv = _load_own_csv()


class Header(NamedTuple):
    line: int  # From 1.
    separator: str


class Record(NamedTuple):
    """One row, which quotes may spread over several lines."""

    first: int
    last: int
    cells: list[str]


@dataclass(frozen=True, kw_only=True)
class Grid:
    """Cells from the header on, by their line's number as an editor or a spreadsheet shows it."""

    lines: dict[int, list[str]] = field(default_factory=dict)
    typed: list[str] | None = None  # Every line as it was typed, if commas separate the cells.
    # For each row whose quotes take in several lines, those lines split as if it had none.
    spans: dict[int, list[list[str]]] = field(default_factory=dict)
    other_sheets: dict[str, list[list[str]]] = field(default_factory=dict)


def decode_text(data: bytes) -> tuple[str, str]:
    """A file's text, with any byte-order mark, and its encoding. It may raise UnicodeError."""
    from ftfy import guess_bytes  # Late: it is slow to import, and some commands read no table.

    return guess_bytes(data)


def split_lines(text: str) -> Iterator[str]:
    """Each line with its own ending, and without a second copy of the whole text."""
    return (line[0] for line in _LINE.finditer(text, text.startswith("\ufeff")))


def find_header(text: str, is_header: HeaderTest) -> Header | None:
    """The first line that some separator makes a header.

    `csv.Sniffer` would be misled by titles and by decimal commas.
    """
    for number, line in enumerate(itertools.islice(split_lines(text), MAX_TITLE_LINES), 1):
        # R's write.table puts spaces between names in quotes.
        for separator in SEPARATORS + " " * ('" "' in line):
            if is_header(split_cells(line, separator)):
                return Header(number, separator)
    return None


def split_cells(line: str, separator: str) -> list[str]:
    """The cells of a line that may be a header."""
    return next(_make_reader([line[:_LONGEST_HEADER]], separator, strict=False))


def read_records(path: Path, text: str, header: Header) -> Iterator[Record]:
    """The header, and each row after it."""
    lines = itertools.islice(split_lines(text), header.line - 1, None)
    # Strict, because otherwise a quote left open swallows the lines after it without a word.
    reader, first = _make_reader(lines, header.separator, strict=True), header.line
    try:
        for cells in reader:
            last = header.line + reader.line_num - 1
            yield Record(first, last, cells)
            first = last + 1
    except _csv.Error as error:
        line = next(itertools.islice(split_lines(text), first - 1, None))
        raise StudyError(
            f"{path}, line {first}: it cannot be split into cells ({error}): {quote(line)}. "
            "Close each quote at the end of its cell, or remove the line if it is cut off."
        ) from error


def read_delimited(path: Path, data: bytes, is_header: HeaderTest) -> Grid:
    """A table of ratings. The grid is empty if no line is a header."""
    ends = max(data.count(b"\n"), data.count(b"\r"))
    limits.require_within(path, ends, limits.MAX_LINES, "lines")
    separators = max(map(data.count, SEPARATORS.encode()))
    limits.require_within(path, separators + ends, limits.MAX_TEXT_CELLS, "cells")
    try:
        text = io.StringIO(decode_text(data)[0], newline=None).read()
    except UnicodeError as error:
        raise not_a_table(path) from error
    if "\0" in text:
        raise not_a_table(path)
    if not (header := find_header(text, is_header)):
        return Grid()
    separator, typed = header.separator, list(split_lines(text))
    limits.require_within(path, text.count(separator) + ends, limits.MAX_TEXT_CELLS, "cells")
    grid = Grid(typed=typed if separator == "," else None)
    for first, last, cells in read_records(path, text, header):
        grid.lines[first] = cells
        if last > first:
            grid.spans[first] = [line.split(separator) for line in typed[first - 1 : last]]
    if _has_row_names(grid.lines, typed):
        grid.lines[header.line].insert(0, "")
    return grid


def not_a_table(path: Path) -> StudyError:
    return StudyError(
        f"{path}: the file is damaged, or is not a CSV, TSV or xlsx table. "
        'Save it again as "CSV UTF-8" or as xlsx.'
    )


def _make_reader(lines: Iterable[str], separator: str, *, strict: bool) -> Any:
    # Where spaces separate, two of them have an empty cell between them.
    return _csv.reader(lines, delimiter=separator, skipinitialspace=separator != " ", strict=strict)


def _has_row_names(lines: dict[int, list[str]], typed: list[str]) -> bool:
    """Whether each row starts with its number in quotes, for which R leaves the header no cell."""
    header, *rows = (number for number, cells in lines.items() if cells)
    width = len(lines[header]) + 1
    return (
        all(len(lines[row]) == width and _ROW_NAME.match(typed[row - 1]) for row in rows)
        and len({lines[row][0] for row in rows}) == len(rows)
        and any(lines[row][-1] for row in rows)
    )
