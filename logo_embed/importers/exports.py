"""An experiment's export, as CSV, JSON or JSON Lines, to rows of text."""

import itertools
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from logo_embed.errors import StudyError
from logo_embed.study.names import name_key, quote
from logo_embed.study.tables.delimited import (
    SEPARATORS,
    decode_text,
    find_header,
    read_records,
    split_cells,
    split_lines,
)
from logo_embed.study.tables.table import Row

MAX_BYTES = 2_000_000_000
MAX_ROWS = 2_000_000
SUFFIXES = (".csv", ".tsv", ".txt", ".json", ".jsonl", ".ndjson")

_JSON = re.compile(r'\s*(\{\s*["}]|\[\s*[\[\]{])')

_NEXT_VALUE = re.compile(r"\S")


def read_export(path: Path, picture: str, unused: list[str]) -> dict[str, Row]:
    """Each row by its place, such as "line 3", with its columns by `name_key`.

    Empty cells are left out, except the picture's, which shows that someone was asked to draw.
    A row that cannot be used is added to `unused`. A file that cannot raises StudyError.
    """
    text = _read_text(path)
    if _JSON.match(text):
        rows = _read_json(path, text, picture, unused)
    else:
        rows = _read_delimited(path, text, picture, unused)
    read = dict(itertools.islice(rows, MAX_ROWS + 1))
    if len(read) > MAX_ROWS:
        raise _too_large(path, f"{MAX_ROWS:,} rows")
    return read


def missing_column(path: Path, column: str, columns: Sequence[str]) -> StudyError:
    shown = ", ".join(quote(name) for name in columns[:30]) + ", ..." * (len(columns) > 30)
    cure = f"Give one of {shown}." if columns else "Give an export that holds drawings."
    return StudyError(f"{path}: no row has anything in a column {quote(column)}. {cure}")


def _read_text(path: Path) -> str:
    if path.stat().st_size > MAX_BYTES:
        raise _too_large(path, f"{MAX_BYTES // 10**9} GB")
    with suppress(UnicodeError):
        text = decode_text(path.read_bytes())[0].removeprefix("\ufeff")
        if "\0" not in text[:1000]:  # Further on, it may be something that a participant typed.
            return text
    raise StudyError(
        f"{path}: the file is damaged, or is not CSV, JSON or JSON Lines. Export it as one of them."
    )


def _too_large(path: Path, limit: str) -> StudyError:
    return StudyError(
        f"{path}: the export is over the limit of {limit}. "
        "Split it into several files, and import their folder."
    )


def _read_delimited(
    path: Path, text: str, picture: str, unused: list[str]
) -> Iterator[tuple[str, Row]]:
    if not (header := find_header(text, lambda cells: picture in map(name_key, cells))):
        first = next(split_lines(text), "")
        readings = (split_cells(first, separator) for separator in SEPARATORS)
        raise missing_column(path, picture, max(readings, key=len))
    columns: list[str] = []
    for number, _, cells in read_records(path, text, header):
        # Exports that were joined end to end each bring a header, with columns of its own.
        names = [name_key(cell) if len(cell) < 1000 else cell for cell in cells]
        if picture in names and (not columns or len({*names} & {*columns} - {""}) > 1):
            columns = _name_columns(f"{path}, line {number}", names)
        elif any(cell.strip() for cell in cells[len(columns) :]):
            unused.append(
                f"{path}, line {number}: it has more cells than the header. "
                f"Put quotes around each value that holds {header.separator!r}."
            )
        elif any(values := [cell.strip() for cell in cells]):
            row = {c: v for c, v in zip(columns, values, strict=False) if v or c == picture}
            yield f"line {number}", row


def _name_columns(where: str, names: list[str]) -> list[str]:
    if twice := next((name for name, count in Counter(names).items() if name and count > 1), None):
        raise StudyError(f"{where}: two columns are named {quote(twice)}. Rename or remove one.")
    return [name or f"imported column {place}" for place, name in enumerate(names, 1)]


class _Number(str):
    __slots__ = ()


# Numbers stay as they were written, so that a long identifier keeps its digits.
_DECODER = json.JSONDecoder(parse_int=_Number, parse_float=_Number, parse_constant=_Number)


def _read_json(path: Path, text: str, picture: str, unused: list[str]) -> Iterator[tuple[str, Row]]:
    """Each trial with its place, from one JSON value or from several, one after another.

    If the last of several lines is cut off, as by a closed browser, it is added to `unused`.
    """
    records, end = itertools.count(1), 0
    try:
        while start := _NEXT_VALUE.search(text, end):
            value, end = _DECODER.raw_decode(text, start.start())
            yield from ((f"record {next(records)}", row) for row in _walk(value, {}, picture))
    except json.JSONDecodeError as error:
        fault = (
            f"{path}, line {error.lineno}: the JSON is cut off or damaged at column {error.colno} "
            f"({error.msg.removesuffix(' at')}). Export it again, or mend it there."
        )
        if not end or "\n" in text[end:].strip():
            raise StudyError(fault) from error
        unused.append(fault)
    except RecursionError as error:
        raise StudyError(f"{path}: the JSON is nested too deeply. Export it flat.") from error


def open_cells(row: Row, columns: Iterable[str]) -> Row:
    """The row, and those of `columns` that lie in a cell of JSON, as "response.q0" does in CSV."""
    for column in columns:
        outer = column.partition(".")[0]
        if column not in row and row.get(outer, "").startswith("{"):
            with suppress(json.JSONDecodeError, RecursionError):
                if value := dict(_flatten({outer: _DECODER.decode(row[outer])})).get(column):
                    row = row | {column: value}
    return row


def _walk(node: Any, around: Row, picture: str, depth: int = 1) -> Iterator[Row]:
    """A row for each trial, which also has the fields of the objects that it lies within."""
    if isinstance(node, list):
        for item in node:
            yield from _walk(item, around, picture, depth)
    elif isinstance(node, dict):
        last = picture.rpartition(".")[2]
        inner = _find_inner(node, last)
        own = _as_row({key: value for key, value in node.items() if key not in inner}, picture)
        if not inner:
            yield around | own
        elif last != picture and (whole := _as_row(node, picture)).get(picture):
            yield around | whole
        else:
            for key, value in inner.items():
                # Databases such as Firebase name a participant only by a key.
                named = around | own | {f"key{depth}": key}
                yield from _walk(value, named, picture, depth + 1)


def _find_inner(node: dict[str, Any], column: str) -> dict[str, Any]:
    """The members that hold pictures, and their like, such as someone who left early."""
    held = [value for value in node.values() if _holds(value, column)]
    shapes = {shape for value in held for shape in _shapes(value)}
    return {key: value for key, value in node.items() if not shapes.isdisjoint(_shapes(value))}


def _shapes(node: Any) -> set[tuple[str | None, ...]]:
    """The keys that are met first on the way down, each with the lists that lie above it."""
    if isinstance(node, list):
        return {(None, *shape) for item in node for shape in _shapes(item)}
    return {(key,) for key in node} if isinstance(node, dict) else set()


def _holds(node: Any, column: str) -> bool:
    if isinstance(node, dict):
        return any(name_key(key) == column or _holds(value, column) for key, value in node.items())
    return isinstance(node, list) and any(_holds(item, column) for item in node)


def _as_row(node: dict[str, Any], picture: str) -> Row:
    return {column: text for column, text in _flatten(node) if text or column == picture}


def _flatten(node: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in node.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            text = "" if value is None else value if isinstance(value, str) else _dump(value)
            yield name_key(prefix + key) or "imported column", text.strip()


def _dump(value: Any) -> str:
    match value:
        case _Number():
            return str(value)
        case list():
            return f"[{','.join(map(_dump, value))}]"
        case dict():
            return "{" + ",".join(f"{_dump(k)}:{_dump(v)}" for k, v in value.items()) + "}"
    return json.dumps(value, ensure_ascii=False)
