"""Add rows, and the columns that they need, to delimited text without rewriting what is there."""

import csv
import io
import re
from collections.abc import Sequence
from pathlib import Path

from logo_embed.files import as_spreadsheet_text
from logo_embed.importers.existing import Row
from logo_embed.study.names import name_key
from logo_embed.study.tables.columns import ColumnNames
from logo_embed.study.tables.delimited import find_headers
from logo_embed.study.tables.joining import REQUIRED_COLUMNS
from logo_embed.study.tables.table import clean_cell

NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d+)?")


def is_header(cells: Sequence[str]) -> bool:
    return set(map(name_key, cells)).issuperset(REQUIRED_COLUMNS)


def lay_out(header: Sequence[str], rows: Sequence[Row]) -> tuple[list[str], list[list[str]]]:
    """The columns to put after `header`, and each row's cells under the two together."""
    names = [name_key(clean_cell(cell)) for cell in header]
    columns = ColumnNames().rename(names, "")
    wanted = dict.fromkeys(column for row in rows for column in row if column not in columns)
    new = sorted(wanted, key=lambda column: column != "participant")
    return new, [[row.get(column, "") for column in (*columns, *new)] for row in rows]


def append_to_text(path: Path, data: bytes, rows: Sequence[Row]) -> bytes:
    """The table in `data`, which may be empty, in its own separator, line ends and encoding."""
    from ftfy import guess_bytes

    if not data.strip():
        data = b"file\trating\n" if path.suffix.lower() in (".tsv", ".txt") else b"file,rating\n"
    text, encoding = guess_bytes(data)
    mark = "\ufeff" * text.startswith("\ufeff")
    lines = io.StringIO(text.removeprefix(mark), newline="").readlines()
    start, separator = next(find_headers(lines, is_header))
    ending = lines[start][len(lines[start].rstrip("\r\n")) :] or "\n"
    if not lines[-1].endswith(("\r", "\n")):
        lines[-1] += ending

    reader = csv.reader(lines[start:], delimiter=separator, skipinitialspace=separator != " ")
    records = [(start + reader.line_num - 1, cells) for cells in reader]
    header = records[0][1]
    new, added = lay_out(header, rows)
    for last, cells in records if new else ():
        if cells:
            more = _join(new, separator) if is_header(cells) else separator * (len(new) - 1)
            spare = len(header) - len(cells)
            body = lines[last].rstrip("\r\n")
            # A line with idle separators at its end has room for the new cells already.
            filler = separator * (spare + 1) + more if spare >= 0 else ""
            lines[last] = body + filler + lines[last][len(body) :]
    text = "".join([*lines, *(_join(cells, separator) + ending for cells in added)])
    if encoding in ("utf-8", "utf-16"):
        return (mark + text).encode(encoding)
    # Excel's older encodings hold few alphabets. The mark tells it that this is no longer one.
    old = (mark + text).encode(encoding, errors="replace")
    return old if guess_bytes(old)[0] == mark + text else text.encode("utf-8-sig")


def _join(cells: Sequence[str], separator: str) -> str:
    line = io.StringIO()
    writer = csv.writer(line, delimiter=separator)
    writer.writerow(c if NUMBER.fullmatch(c) else as_spreadsheet_text(c) for c in cells)
    return line.getvalue().removesuffix("\r\n")
