"""Add rows to a table, with the columns that they need, or drop some, and rewrite no others."""

import csv
import io
import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from logo_embed.errors import StudyError
from logo_embed.study.names import as_spreadsheet_text, name_key, quote
from logo_embed.study.tables.columns import OWN_COLUMNS, ColumnNames
from logo_embed.study.tables.delimited import (
    MAX_TITLE_LINES,
    decode_text,
    find_header,
    read_records,
    split_lines,
)
from logo_embed.study.tables.forms import ANSWERED, RATED, UNRATED, read_by_rows
from logo_embed.study.tables.table import (
    NoHeaderError,
    Row,
    Table,
    TableFile,
    clean_cell,
    read_table,
)

_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d+)?")


class Appended(NamedTuple):
    file: TableFile
    before: Table
    after: Table


def append_rows(file: TableFile, rows: Sequence[Row], header: Sequence[str] = RATED) -> Appended:
    """The table, which may be empty, with more rows. It is read back, lest any row change."""
    if not file.content.strip():
        separator = "\t" if file.path.suffix.lower() in (".tsv", ".txt") else ","
        file = TableFile(file.path, f"{separator.join(header)}\n".encode())
    before = read_sound_table(file, header)
    append = _append_to_workbook if file.is_workbook else _append_to_text
    longer = TableFile(file.path, append(file, rows))
    after = read_sound_table(longer, header)
    kept = all(after.rows.get(line) == row for line, row in before.rows.items())
    added = [row for line, row in after.rows.items() if line not in before.rows]
    if not kept or list(map(_own_cells, added)) != list(map(_own_cells, rows)):
        raise StudyError(
            f"{file.path}: rows cannot be added without changing what they or it say. "
            'Unmerge any cells under the table, or save it again as "CSV UTF-8".'
        )
    return Appended(longer, before, after)


def drop_rows(file: TableFile, lines: Collection[int]) -> TableFile:
    """A sound table without the rows that start on these lines. A workbook's are left empty."""
    if file.is_workbook:
        from logo_embed.study.tables.workbooks import write_cells

        content = write_cells(file.content, _find_sheet(file)[0], dict.fromkeys(lines))
        return replace(file, content=content)
    text, encoding = decode_text(file.content)
    header = find_header(text, _is_header)
    assert header
    records = (each for each in read_records(file.path, text, header) if each.first in lines)
    gone = {line for first, last, _ in records for line in range(first, last + 1)}
    kept = (line for number, line in enumerate(split_lines(text), 1) if number not in gone)
    return replace(file, content=_encode_as(text, "".join(kept), encoding))


def has_own_header(file: TableFile) -> bool:
    """Whether it is text that names "file" and "rating", which is quick to tell of any size."""
    with suppress(UnicodeError):
        text = "" if file.is_workbook else decode_text(file.content)[0]
        return bool(find_header(text, lambda cells: {*map(name_key, cells)} >= {*RATED}))
    return False


def read_sound_table(file: TableFile, header: Sequence[str] = RATED) -> Table:
    """Raises StudyError on a line with stray cells, which a new column would take for its own."""
    if not file.content.strip():
        return Table(path=file.path, rows={})
    problems: list[str] = []
    try:
        if header == RATED:
            table = read_by_rows(file, ColumnNames(), problems)
        else:
            table = read_table(file, header, problems)
    except NoHeaderError:
        raise StudyError(
            f"{file.path}: no line names the columns {' and '.join(map(quote, header))}, so rows "
            "cannot be added. Rename its columns, or move it out of the study"
            f"{' and give it with --ratings' * (header == RATED)}."
        ) from None
    if problems:
        raise StudyError(problems[0])
    return table


def _own_cells(row: Row) -> list[str]:
    return [clean_cell(row.get(column, "")) for column in OWN_COLUMNS]


def _is_header(cells: Sequence[str]) -> bool:
    return any(map(set(map(name_key, cells)).issuperset, (RATED, UNRATED, ANSWERED)))


def _lay_out(header: Sequence[str], rows: Sequence[Row]) -> tuple[list[str], list[list[str]]]:
    """The columns to put after `header`, and each row's cells under the two together."""
    columns = ColumnNames().rename([name_key(clean_cell(cell)) for cell in header], "")
    wanted = dict.fromkeys(column for row in rows for column in row if column not in columns)
    new = sorted(wanted, key=lambda column: column != "participant")
    return new, [[row.get(column, "") for column in (*columns, *new)] for row in rows]


def _append_to_text(file: TableFile, rows: Sequence[Row]) -> bytes:
    """In the table's own separator, line ends and encoding."""
    text, encoding = decode_text(file.content)
    header, lines = find_header(text, _is_header), list(split_lines(text))
    assert header
    separator, top = header.separator, lines[header.line - 1]
    ending = top[len(top.rstrip("\r\n")) :] or "\n"
    if not lines[-1].endswith(("\r", "\n")):
        lines[-1] += ending
    records = list(read_records(file.path, text, header))
    new, added = _lay_out(records[0].cells, rows)
    for _, last, cells in records if new else ():
        spare = len(records[0].cells) - len(cells)
        # A line with idle separators at its end has room for the new cells already.
        if cells and spare >= 0:
            more = _join(new, separator) if _is_header(cells) else separator * (len(new) - 1)
            body = lines[last - 1].rstrip("\r\n")
            lines[last - 1] = body + separator * (spare + 1) + more + lines[last - 1][len(body) :]
    longer = "".join([*lines, *(_join(cells, separator) + ending for cells in added)])
    return _encode_as(text, longer, encoding)


def _encode_as(old: str, new: str, encoding: str) -> bytes:
    try:
        return ("\ufeff" * old.startswith("\ufeff") + new).encode(encoding)
    except UnicodeEncodeError:
        # Excel's older encodings hold few alphabets. The mark tells it that this is no longer one.
        return new.encode("utf-8-sig")


def _join(cells: Sequence[str], separator: str) -> str:
    line = io.StringIO()
    writer = csv.writer(line, delimiter=separator)
    writer.writerow(c if _NUMBER.fullmatch(c) else as_spreadsheet_text(c) for c in cells)
    return line.getvalue().removesuffix("\r\n")


def _append_to_workbook(file: TableFile, rows: Sequence[Row]) -> bytes:
    """Under the table, with new columns to the right of it."""
    from logo_embed.study.tables.workbooks import write_cells

    title, grid, header = _find_sheet(file)
    new, added = _lay_out(header, rows)
    end = max(number for number, cells in enumerate(grid, 1) if any(cells))
    edits = dict(enumerate(added, end + 1))
    edits |= {n: [""] * len(header) + new for n, cells in enumerate(grid, 1) if cells == header}
    return write_cells(file.content, title, edits)


def _find_sheet(file: TableFile) -> tuple[str, list[list[str]], list[str]]:
    """The title, the rows and the header of the sheet that holds the table."""
    from logo_embed.study.tables.workbooks import read_sheets

    return next(
        (title, grid, cells)
        for title, grid in read_sheets(file.path, file.content).items()
        for cells in grid[:MAX_TITLE_LINES]
        if _is_header(cells)
    )
