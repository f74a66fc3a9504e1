"""How large a table may be. Each limit is checked on the file's bytes, before it is parsed."""

import io
import re
import zipfile
from pathlib import Path

from logo_embed.errors import StudyError

MAX_BYTES = 50_000_000
MAX_LINES = 1_000_000
MAX_TEXT_CELLS = 10_000_000
MAX_WORKBOOK_CELLS = 2_000_000

_LEAST_RANGE = 20  # Even a small range counts as this many cells: each is slow to load.
_SHEET = re.compile(rb"<(\w+:)?sheetData\b")
_COLUMN = re.compile(rb" r=[\"']([A-Z]{1,3})\d")
_ROW = re.compile(rb" r=[\"'](\d{1,9})")
# Merged cells and links come after the cells, and are loaded one cell of their range at a time.
_RANGE = re.compile(rb"(?:mergeCell|hyperlink)\s[^<>]{0,999}?\bref=[\"']([$A-Z\d]+:[$A-Z\d]+)")


class TableTooLargeError(StudyError):
    """A table is over a limit. Nothing more of its study is read."""


def require_within(path: Path, amount: int, limit: int, unit: str) -> None:
    """Raise TableTooLargeError if `amount` is over `limit`. A unit that starts "MB" is of bytes."""
    if amount > limit:
        shown = limit // 10**6 if unit.startswith("MB") else limit
        raise TableTooLargeError(
            f"{path}: the table is over the limit of {shown:,} {unit}. Delete the rows and "
            "columns that are not needed, even empty ones, and save it as CSV."
        )


def check_workbook(path: Path, data: bytes) -> None:
    """Refuse a workbook that would take minutes to load, however small it is packed."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    parts = archive.infolist()
    require_within(path, sum(part.file_size for part in parts), MAX_BYTES, "MB unpacked")
    cells = 0
    for part in parts:
        with archive.open(part) as file:
            xml = file.read(part.file_size)
        if b"sheetData" in xml and (sheet := _SHEET.search(xml)):
            start = b"<" + (sheet[1] or b"")
            require_within(path, xml.count(start + b"row"), MAX_LINES, "lines")
            written = sum(xml.count(start + tag) for tag in (b"c ", b"c>", b"c/"))
            require_within(path, cells + written, MAX_WORKBOOK_CELLS, "cells")
            cells += max(written, _count_spanned(xml))
            require_within(path, cells, MAX_WORKBOOK_CELLS, "cells")


def _count_spanned(xml: bytes) -> int:
    """The cells from A1 to a sheet's last row and column, or in its ranges if they hold more."""
    from openpyxl.utils import column_index_from_string, range_boundaries

    columns = (column_index_from_string(name.decode()) for name in set(_COLUMN.findall(xml)))
    width = max(columns, default=1)
    height = max(map(int, _ROW.findall(xml)), default=1)
    ranged = 0
    for match in _RANGE.finditer(xml, max(0, xml.rfind(b"sheetData"))):
        left, top, right, bottom = range_boundaries(match[1].decode())
        width, height = max(width, right or 1), max(height, bottom or 1)
        area = ((right or width) - (left or 1) + 1) * ((bottom or height) - (top or 1) + 1)
        if (ranged := ranged + max(area, _LEAST_RANGE)) > MAX_WORKBOOK_CELLS:
            break
    return max(width * height, ranged)
