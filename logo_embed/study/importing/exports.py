"""An experiment's export, as CSV, JSON or JSON Lines, to rows of text."""

import csv
import itertools
import re
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from logo_embed.errors import StudyError
from logo_embed.study.importing.holdings import Row
from logo_embed.study.importing.nesting import read_json
from logo_embed.study.names import fold, quote
from logo_embed.study.tables.delimited import MAX_TITLE_LINES, SEPARATORS

MAX_BYTES = 2_000_000_000
MAX_ROWS = 2_000_000
SUFFIXES = (".csv", ".tsv", ".txt", ".json", ".jsonl", ".ndjson")

_JSON = re.compile(r'\s*(\{\s*["}]|\[\s*[\[\]{])')
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


def read_export(path: Path, picture: str, unused: list[str]) -> dict[str, Row]:
    """Each row by its place, such as "line 3", with folded column names.

    Empty cells are left out, except the picture's, which shows that someone was asked to draw.
    A row that cannot be used is added to `unused`. A file that cannot raises StudyError.
    """
    text = _read_text(path)
    if _JSON.match(text):
        rows = read_json(path, text, picture, unused)
    else:
        rows = _read_delimited(path, text, picture, unused)
    # A picture is far longer than the cells that the csv module expects.
    limit = csv.field_size_limit(min(MAX_BYTES, sys.maxsize))
    try:
        read = dict(itertools.islice(rows, MAX_ROWS + 1))
    finally:
        csv.field_size_limit(limit)
    if len(read) > MAX_ROWS:
        raise _too_large(path, f"{MAX_ROWS:,} rows")
    return read


def missing_column(path: Path, column: str, columns: Sequence[str]) -> StudyError:
    shown = ", ".join(quote(name) for name in columns[:30]) + ", ..." * (len(columns) > 30)
    cure = f"Give one of {shown}." if columns else "Give an export that holds drawings."
    return StudyError(f"{path}: no row has anything in a column {quote(column)}. {cure}")


def _read_text(path: Path) -> str:
    from ftfy import guess_bytes

    if path.stat().st_size > MAX_BYTES:
        raise _too_large(path, f"{MAX_BYTES // 10**9} GB")
    damaged = StudyError(
        f"{path}: the file is damaged, or is not CSV, JSON or JSON Lines. Export it as one of them."
    )
    try:
        text = guess_bytes(path.read_bytes())[0].removeprefix("\ufeff")
    except UnicodeError as error:
        raise damaged from error
    if "\0" in text[:1000]:
        raise damaged
    return text


def _too_large(path: Path, limit: str) -> StudyError:
    return StudyError(
        f"{path}: the export is over the limit of {limit}. "
        "Split it into several files, and import their folder."
    )


def _read_delimited(
    path: Path, text: str, picture: str, unused: list[str]
) -> Iterator[tuple[str, Row]]:
    def lines() -> Iterator[str]:
        return (line[0] for line in _LINE.finditer(text))

    # The separator is whichever one makes a header.
    splits = [
        (start, separator, next(csv.reader([line], delimiter=separator, skipinitialspace=True)))
        for start, whole in enumerate(itertools.islice(lines(), MAX_TITLE_LINES))
        for line in [whole[:100_000]]
        for separator in SEPARATORS
    ]
    headers = [split for split in splits if picture in map(fold, split[2])]
    if not headers:
        first = max((cells for start, _, cells in splits if start == 0), key=len, default=[])
        raise missing_column(path, picture, first)
    start, separator, _ = headers[0]
    rest = itertools.islice(lines(), start, None)
    reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
    columns: list[str] = []
    number = start + 1
    try:
        for cells in reader:
            # Exports that were joined end to end each bring a header, with columns of its own.
            names = [fold(cell) if len(cell) < 1000 else cell for cell in cells]
            if picture in names and (not columns or len({*names} & {*columns} - {""}) > 1):
                columns = _name_columns(f"{path}, line {number}", names)
            elif any(cell.strip() for cell in cells[len(columns) :]):
                unused.append(
                    f"{path}, line {number}: it has more cells than the header. "
                    f"Put quotes around each value that holds {separator!r}."
                )
            elif any(values := [cell.strip() for cell in cells]):
                row = {c: v for c, v in zip(columns, values, strict=False) if v or c == picture}
                yield f"line {number}", row
            number = start + reader.line_num + 1
    except csv.Error as error:
        raise StudyError(
            f"{path}, line {number}: it cannot be split into cells ({error}). "
            "Close its quotes, or remove the line if it is cut off."
        ) from error


def _name_columns(where: str, names: list[str]) -> list[str]:
    if twice := next((name for name, count in Counter(names).items() if name and count > 1), None):
        raise StudyError(f"{where}: two columns are named {quote(twice)}. Rename or remove one.")
    return [name or f"imported column {place}" for place, name in enumerate(names, 1)]
