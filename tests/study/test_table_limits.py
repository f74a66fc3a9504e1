import io
import zipfile

import pytest
from openpyxl import Workbook

from logo_embed.study.tables import limits, workbooks
from logo_embed.study.tables.limits import TableTooLargeError
from logo_embed.study.tables.table import TableFile, read_table


def read(tmp_path, content):
    (tmp_path / "ratings").write_bytes(content)
    return read_table(TableFile.read(tmp_path / "ratings"), ("file", "rating"), [])


def workbook_with(rows=b"", after=b""):
    """A workbook with a header, and more XML after its rows and after its cells."""
    book, plain, changed = Workbook(), io.BytesIO(), io.BytesIO()
    book.active.append(["file", "rating"])
    book.save(plain)
    ending = rows + b"</sheetData>" + after
    with zipfile.ZipFile(plain) as source, zipfile.ZipFile(changed, "w") as target:
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(b"</sheetData>", ending))
    return changed.getvalue()


@pytest.mark.parametrize(
    ("piece", "count", "limit"),
    [
        (b"\n", 1_000_001, "1,000,000 lines"),
        (b";", 10_000_001, "10,000,000 cells"),
        (b"x", 50_000_001, "50 MB"),
    ],
)
def test_text_over_a_limit_is_refused(tmp_path, piece, count, limit):
    with pytest.raises(TableTooLargeError, match=f"limit of {limit}"):
        read(tmp_path, piece * count)


@pytest.mark.parametrize(
    ("rows", "copies", "after"),
    [
        (b'<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>', 1, b""),
        (b"<row><c/><c/><c/></row>", 700_000, b""),
        (b"", 1, b'<mergeCells><mergeCell ref="A2:XFD1048576"/></mergeCells>'),
        (b"", 1, b'<hyperlinks><hyperlink location="A1" ref="A2:Z999999"/></hyperlinks>'),
    ],
    ids=["stray-cell", "many-cells", "merged", "linked"],
)
def test_a_vast_workbook_is_refused_before_it_is_loaded(tmp_path, monkeypatch, rows, copies, after):
    monkeypatch.delattr(workbooks, "load_workbook")

    with pytest.raises(TableTooLargeError, match="limit of 2,000,000 cells"):
        read(tmp_path, workbook_with(rows * copies, after))


def test_a_workbook_is_measured_unpacked(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 10**6)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("sheet.xml", bytes(10**6 + 1))

    with pytest.raises(TableTooLargeError, match="limit of 1 MB unpacked"):
        read(tmp_path, packed.getvalue())


def test_a_workbook_at_the_limit_is_read(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_WORKBOOK_CELLS", 20)

    table = read(tmp_path, workbook_with(b'<row r="10"><c r="B10"><v>1</v></c></row>'))

    assert table.rows == {10: {"rating": "1"}}
