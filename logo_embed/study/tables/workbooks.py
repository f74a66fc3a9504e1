"""Read an xlsx workbook's cells as the text that a person sees in them, and write more."""

import io
import math
import posixpath
import zipfile
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from lxml import etree
from openpyxl import load_workbook
from openpyxl.utils import coordinate_to_tuple, get_column_letter, range_boundaries

from logo_embed.study.tables import limits

_LEAST_RANGE = 20  # Even a small merged range counts as this many cells: each is slow to load.


def read_sheets(path: Path, data: bytes) -> dict[str, list[list[str]]]:
    """Each visible sheet's rows, from row 1, by the sheet's name."""
    _require_small_enough(path, data)
    book = _load(data, results=False)
    sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    formulas = [cell for sheet in sheets for row in sheet for cell in row if cell.data_type == "f"]
    if formulas:
        _replace_with_results(formulas, _load(data, results=True))
    return {sheet.title: _read_rows(sheet) for sheet in sheets}


def write_cells(data: bytes, title: str, edits: Mapping[int, Sequence[str] | None]) -> bytes:
    """The workbook with each text that is not empty in its row, by number, and its column.

    None empties a row. Only that sheet's XML is edited: saving through openpyxl would lose the
    formulas' results, which may be the ratings, and the charts.
    """
    stream = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as book, zipfile.ZipFile(stream, "w") as copy:
        sheet = _find_part(book, title)
        for part in book.infolist():
            content = book.read(part)
            copy.writestr(part, _edit_sheet(content, edits) if part.filename == sheet else content)
    return stream.getvalue()


def _require_small_enough(path: Path, data: bytes) -> None:
    """Refuse a workbook that would take minutes to load, however small it is packed.

    openpyxl's streaming mode cannot tell: it believes the size that a sheet states, and does not
    see merged cells.
    """
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts, cells = archive.infolist(), 0
        unpacked = sum(part.file_size for part in parts)
        limits.require_within(path, unpacked, limits.MAX_BYTES, "MB unpacked")
        for part in parts:
            if b"sheetData" in (xml := archive.read(part)):
                counter = _CellCounter(path, cells)
                with suppress(ElementTree.ParseError):  # A macro can hold that word too.
                    ElementTree.XMLParser(target=counter).feed(xml)
                cells = counter.cells


@dataclass
class _CellCounter:
    """Follows a sheet's XML, and raises as soon as openpyxl would make too many cells of it."""

    path: Path
    earlier: int  # The cells of the sheets before it.
    row: int = 0
    column: int = 0
    height: int = 1
    width: int = 1
    written: int = 0
    ranged: int = 0

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        name, place = tag.rpartition("}")[2], attributes.get("r")
        if name == "row":
            self.row, self.column = int(place or self.row + 1), 0
            self._reach(self.row, 1)
        elif name == "c":
            row, self.column = coordinate_to_tuple(place) if place else (self.row, self.column + 1)
            self.written += 1
            self._reach(row, self.column)
        elif name in ("mergeCell", "hyperlink") and ":" in attributes.get("ref", ""):
            left, top, right, bottom = range_boundaries(attributes["ref"])
            right, bottom = right or self.width, bottom or self.height
            self.ranged += max((right - (left or 1) + 1) * (bottom - (top or 1) + 1), _LEAST_RANGE)
            self._reach(bottom, right)

    @property
    def cells(self) -> int:
        return self.earlier + max(self.height * self.width, self.written, self.ranged)

    def _reach(self, row: int, column: int) -> None:
        self.height, self.width = max(self.height, row), max(self.width, column)
        limits.require_within(self.path, self.cells, limits.MAX_WORKBOOK_CELLS, "cells")
        limits.require_within(self.path, self.height, limits.MAX_LINES, "lines")


def _load(data: bytes, *, results: bool) -> Any:
    return load_workbook(io.BytesIO(data), data_only=results, keep_links=False)


def _replace_with_results(formulas: list[Any], results: Any) -> None:
    """A formula that was never calculated stays as it is, so that it cannot pass for empty."""
    for cell in formulas:
        result = results[cell.parent.title][cell.coordinate]
        if result.value is not None or result.data_type != "n":
            cell.value = result.value


def _read_rows(sheet: Any) -> list[list[str]]:
    rows = [[_as_text(cell) for cell in row] for row in sheet]
    # A value merged down a column stands for each of the rows beside it.
    for merged in sheet.merged_cells.ranges:
        top, column = merged.min_row - 1, merged.min_col - 1
        for row in rows[top : merged.max_row]:
            row[column] = rows[top][column]
    return rows


def _as_text(cell: Any) -> str:
    if cell.value is None:
        return ""
    # Under the format "000", the number 7 is participant 007.
    if type(cell.value) is int and set(cell.number_format) == {"0"}:
        return str(cell.value).zfill(len(cell.number_format))
    return str(cell.value)


def _find_part(book: zipfile.ZipFile, title: str) -> str:
    sheets = etree.fromstring(book.read("xl/workbook.xml"))
    links = etree.fromstring(book.read("xl/_rels/workbook.xml.rels"))
    (key,) = sheets.xpath("*/*[@name=$title]/@*[local-name()='id']", title=title)
    (target,) = links.xpath("*[@Id=$key]/@Target", key=key)
    return posixpath.normpath(posixpath.join("/xl", target)).lstrip("/")


def _edit_sheet(xml: bytes, edits: Mapping[int, Sequence[str] | None]) -> bytes:
    sheet = etree.fromstring(xml)
    body = sheet.find("{*}sheetData")
    rows = _by_place(body, int)
    for number, texts in edits.items():
        row = rows[number] if number in rows else rows.setdefault(number, _add(body, "row"))
        row.set("r", str(number))
        row.attrib.pop("spans", None)
        cells = {} if texts is None else _by_place(row, lambda at: coordinate_to_tuple(at)[1])
        for column, text in enumerate(texts or (), 1):
            if text:
                cells[column] = _add_cell(row, f"{get_column_letter(column)}{number}", text)
        row[:] = [cells[column] for column in sorted(cells)]
    body[:] = [rows[number] for number in sorted(rows)]
    etree.strip_elements(sheet, "{*}dimension")  # It is optional, and would now be too small.
    return etree.tostring(sheet, xml_declaration=True, encoding="utf-8")


def _by_place(parent: Any, read_place: Callable[[str], int]) -> dict[int, Any]:
    """A sheet's rows or a row's cells. One that gives no place follows the one before it."""
    children, place = {}, 0
    for child in parent.iterchildren("{*}row", "{*}c"):
        place = read_place(child.get("r")) if child.get("r") else place + 1
        children[place] = child
    return children


def _add_cell(row: Any, place: str, text: str) -> Any:
    """A number where that reads back the same. Any other cell is typed as text, and never runs."""
    cell = _add(row, "c", r=place)
    if _is_plain_number(text):
        _add(cell, "v").text = text
    else:
        cell.set("t", "inlineStr")
        _add(_add(cell, "is"), "t").text = text
    return cell


def _is_plain_number(text: str) -> bool:
    """Whether a spreadsheet, which keeps 15 digits, would show it as it is written."""
    try:
        return math.isfinite(value := float(text)) and text in (f"{value:z.15g}", f"{value:z.15}")
    except ValueError:
        return False


def _add(parent: Any, name: str, **attributes: str) -> Any:
    return etree.SubElement(parent, etree.QName(etree.QName(parent).namespace, name), attributes)
