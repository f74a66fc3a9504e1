"""Text with commas, tabs or the like between its cells, to numbered lines of cells."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from logo_embed.errors import StudyError
from logo_embed.study.names import quote
from logo_embed.study.tables import limits

MAX_TITLE_LINES = 100
SEPARATORS = ",;\t|"

HeaderTest = Callable[[list[str]], bool]

_ROW_NAME = re.compile(r'"\d+"')


@dataclass(frozen=True, kw_only=True)
class Grid:
    """Cells from the header on, by their line's number as an editor or a spreadsheet shows it."""

    lines: dict[int, list[str]] = field(default_factory=dict)
    typed: list[str] | None = None  # Every line as it was typed, if commas separate the cells.
    # Where quotes make one row of several lines, those lines, split as if there were no quotes.
    spans: dict[int, list[list[str]]] = field(default_factory=dict)
    other_sheets: dict[str, list[list[str]]] = field(default_factory=dict)


def read_delimited(path: Path, data: bytes, is_header: HeaderTest) -> Grid:
    """The grid is empty if no line is a header."""
    from ftfy import guess_bytes

    ends = max(data.count(b"\n"), data.count(b"\r"))
    limits.require_within(path, ends, limits.MAX_LINES, "lines")
    separators = max(map(data.count, SEPARATORS.encode()))
    limits.require_within(path, separators + ends, limits.MAX_TEXT_CELLS, "cells")
    try:
        text = guess_bytes(data)[0].removeprefix("\ufeff")
    except UnicodeError as error:
        raise not_a_table(path) from error
    if "\0" in text:
        raise not_a_table(path)
    typed = io.StringIO(text, newline=None).readlines()
    for start, separator in find_headers(typed, is_header):
        limits.require_within(path, text.count(separator) + ends, limits.MAX_TEXT_CELLS, "cells")
        return _split_lines(path, typed, start, separator)
    return Grid()


def find_headers(lines: Sequence[str], is_header: HeaderTest) -> Iterator[tuple[int, str]]:
    """The place of each line that could be the header, and the separator that makes it one.

    Choosing the separator so means that titles and decimal commas cannot mislead.
    """
    for start, line in enumerate(lines[:MAX_TITLE_LINES]):
        # R's write.table puts spaces between names in quotes.
        for separator in SEPARATORS + " " * ('" "' in line):
            padded = separator != " "
            cells = csv.reader([line[:100_000]], delimiter=separator, skipinitialspace=padded)
            if is_header(next(cells)):
                yield start, separator


def not_a_table(path: Path) -> StudyError:
    return StudyError(
        f"{path}: the file is damaged, or is not a CSV, TSV or xlsx table. "
        'Save it again as "CSV UTF-8" or as xlsx.'
    )


def _split_lines(path: Path, typed: list[str], start: int, separator: str) -> Grid:
    padded = separator != " "  # Otherwise two spaces have an empty cell between them.
    # Strict, because otherwise a quote left open swallows the lines after it without a word.
    reader = csv.reader(typed[start:], delimiter=separator, skipinitialspace=padded, strict=True)
    grid, number = Grid(typed=typed if separator == "," else None), start + 1
    try:
        for cells in reader:
            grid.lines[number] = cells
            if (last := start + reader.line_num) > number:
                grid.spans[number] = [line.split(separator) for line in typed[number - 1 : last]]
            number = last + 1
    except csv.Error as error:
        raise StudyError(
            f"{path}, line {number}: {quote(typed[number - 1])} cannot be split into cells "
            f"({error}). Close each quote at the end of its cell, or remove it."
        ) from error
    if _has_row_names(grid.lines, typed):
        grid.lines[start + 1].insert(0, "")
    return grid


def _has_row_names(lines: dict[int, list[str]], typed: list[str]) -> bool:
    """Whether each row starts with its number in quotes, for which R leaves the header no cell."""
    header, *rows = (number for number, cells in lines.items() if cells)
    width = len(lines[header]) + 1
    return (
        all(len(lines[row]) == width and _ROW_NAME.match(typed[row - 1]) for row in rows)
        and len({lines[row][0] for row in rows}) == len(rows)
        and any(lines[row][-1] for row in rows)
    )
