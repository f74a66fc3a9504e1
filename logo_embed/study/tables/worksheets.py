"""Add rows to an xlsx workbook by editing one sheet's XML, and copying every other part.

Saving through openpyxl would lose the formulas' results, which may be the ratings, and the charts.
"""

import io
import posixpath
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from xml.dom import minidom

from openpyxl.utils import coordinate_to_tuple, get_column_letter

from logo_embed.importers.existing import Row
from logo_embed.study.tables.appending import NUMBER, is_header, lay_out
from logo_embed.study.tables.delimited import MAX_TITLE_LINES
from logo_embed.study.tables.workbooks import read_sheets


def append_to_workbook(path: Path, data: bytes, rows: Sequence[Row]) -> bytes:
    """The workbook in `data`, with `rows` under its table and new columns to the right of it."""
    title, grid, header = next(
        (title, grid, cells)
        for title, grid in read_sheets(path, data).items()
        for cells in grid[:MAX_TITLE_LINES]
        if is_header(cells)
    )
    new, added = lay_out(header, rows)
    end = max(number for number, cells in enumerate(grid, 1) if any(cells))
    edits = dict(enumerate(added, end + 1))
    edits |= {n: [""] * len(header) + new for n, cells in enumerate(grid, 1) if cells == header}

    stream = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as book, zipfile.ZipFile(stream, "w") as copy:
        sheet = _find_part(book, title)
        for part in book.infolist():
            content = book.read(part)
            copy.writestr(part, _edit(content, edits) if part.filename == sheet else content)
    return stream.getvalue()


def _find_part(book: zipfile.ZipFile, title: str) -> str:
    sheets = _find_all(minidom.parseString(book.read("xl/workbook.xml")), "sheet")
    sheet = next(sheet for sheet in sheets if sheet.getAttribute("name") == title)
    key = next(each.value for each in sheet.attributes.values() if each.localName == "id")
    links = _find_all(minidom.parseString(book.read("xl/_rels/workbook.xml.rels")), "Relationship")
    target = next(link.getAttribute("Target") for link in links if link.getAttribute("Id") == key)
    return posixpath.normpath(posixpath.join("/xl", target)).lstrip("/")


def _edit(xml: bytes, edits: dict[int, list[str]]) -> bytes:
    """Write each text that is not empty into its row, by number, and its column, by place."""
    document = minidom.parseString(xml)
    (body,) = _find_all(document, "sheetData")
    rows, number = {}, 0
    for row in _find_all(body, "row"):
        number = int(row.getAttribute("r") or number + 1)
        rows[number] = row
    for number, texts in edits.items():
        _fill(rows.setdefault(number, _make(body, "row")), number, texts)
    _arrange(body, rows)
    # It is optional, and would now be too small.
    for dimension in _find_all(document, "dimension"):
        dimension.parentNode.removeChild(dimension)
    return document.toxml("utf-8")


def _fill(row: Any, number: int, texts: list[str]) -> None:
    cells, column = {}, 0
    for cell in _find_all(row, "c"):
        place = cell.getAttribute("r")
        column = coordinate_to_tuple(place)[1] if place else column + 1
        cells[column] = cell
    for column, text in enumerate(texts, 1):
        if text:
            cells[column] = _make_cell(row, text)
            cells[column].setAttribute("r", f"{get_column_letter(column)}{number}")
    row.setAttribute("r", str(number))
    if row.hasAttribute("spans"):
        row.removeAttribute("spans")
    _arrange(row, cells)


def _make_cell(row: Any, text: str) -> Any:
    """A number where that reads back the same. Any other cell is typed as text, and never runs."""
    cell = _make(row, "c")
    if NUMBER.fullmatch(text) and text in (repr(float(text)), str(int(float(text)))):
        holder = cell.appendChild(_make(row, "v"))
    else:
        cell.setAttribute("t", "inlineStr")
        holder = cell.appendChild(_make(row, "is")).appendChild(_make(row, "t"))
    holder.appendChild(row.ownerDocument.createTextNode(text))
    return cell


def _arrange(parent: Any, children: dict[int, Any]) -> None:
    parent.childNodes[:] = [children[number] for number in sorted(children)]


def _make(beside: Any, name: str) -> Any:
    tag = f"{beside.prefix}:{name}" if beside.prefix else name
    return beside.ownerDocument.createElementNS(beside.namespaceURI, tag)


def _find_all(node: Any, name: str) -> list[Any]:
    return node.getElementsByTagNameNS("*", name)
