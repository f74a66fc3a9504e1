"""An experiment's export, as CSV, JSON or JSON Lines, to trials: rows of text."""

import itertools
import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import filetype

from logo_embed.errors import StudyError
from logo_embed.importers.json_values import decode_values, list_leaves, looks_like_json
from logo_embed.importers.nesting import ExportColumns, Trial, TrialFinder
from logo_embed.importers.payloads import PICTURE, looks_like_picture, name_look
from logo_embed.importers.sources import SourceFile
from logo_embed.study.names import name_key, quote
from logo_embed.study.tables.columns import OWN_COLUMNS
from logo_embed.study.tables.delimited import (
    MAX_TITLE_LINES,
    SEPARATORS,
    Header,
    Record,
    decode_text,
    find_header,
    read_records,
)
from logo_embed.study.tables.table import Row

MAX_BYTES = 2_000_000_000
MAX_ROWS = 2_000_000
SUFFIXES = (".csv", ".tsv", ".txt", ".json", ".jsonl", ".ndjson")

_JSON = re.compile(r'\s*(\{\s*["}]|\[\s*[\[\]{]|(\[\s*)?"\[?\{\\")')
_SPLIT = "Split it into several files, and import their folder."
_LONGEST_NAME = 1000
_QUALTRICS_IDS = ('{"ImportId"', "{'ImportId'")


def read_export(
    file: SourceFile, columns: ExportColumns, unused: list[str], notes: dict[str, None]
) -> list[Trial]:
    """A row that cannot be used is added to `unused`. A file that cannot raises StudyError."""
    path, text = file.path, _read_text(file)
    finder = TrialFinder(path, columns, unused, notes)
    if _JSON.match(text):
        found = _read_json(path, text, finder, unused)
    else:
        found = _read_delimited(path, text, columns, finder, unused)
    try:
        if len(trials := list(itertools.islice(found, MAX_ROWS + 1))) > MAX_ROWS:
            raise StudyError(f"{path}: it is over the limit of {MAX_ROWS:,} rows. {_SPLIT}")
        return finder.finish(trials)
    except RecursionError as error:
        raise StudyError(f"{path}: the JSON is nested too deeply. Export it flat.") from error


def missing_column(path: Path, column: str, rows: Sequence[Row], *, pictures: bool) -> StudyError:
    """It says where the `pictures` are instead, or what stands in for them."""
    names = list(dict.fromkeys(name for row in rows for name in row if row[name]))
    shown = ", ".join(quote(name) for name in names[:30]) + ", ..." * (len(names) > 30)
    cure = f"Give one of {shown}." if names else "Give an export that holds drawings."
    if pictures and (holders := find_pictures(rows)):
        cure = f"There are pictures in {' and '.join(map(quote, holders))}. Give that name."
    elif pictures:
        cure += _find_stand_in(rows)
    return StudyError(f"{path}: no row has anything in a column {quote(column)}. {cure}")


def find_pictures(rows: Sequence[Row]) -> list[str]:
    """The full names of the first few fields that hold pictures."""
    cells = ((name, text) for row in rows for name, text in row.items() if PICTURE.search(text))
    names: dict[str, None] = {}
    with suppress(RecursionError):
        for column, text in itertools.islice(cells, 20):
            names |= {
                n: None for n, value in list_leaves(text, column) if looks_like_picture(value)
            }
    return list(names)[:5]


def _find_stand_in(rows: Sequence[Row]) -> str:
    """The longest value is the likeliest to be the drawing, in some other form."""
    cells = (cell for row in rows for cell in row.items())
    column, text = max(cells, key=lambda cell: len(cell[1]), default=("", ""))
    looks = name_look(text)
    return f" None holds pictures, and {quote(column)} looks like {looks}" if looks else ""


def _read_text(file: SourceFile) -> str:
    content = file.read(MAX_BYTES, _SPLIT)
    kind = filetype.guess(content)
    with suppress(UnicodeError):
        text = decode_text(content)[0].removeprefix("\ufeff")
        # A participant may have pasted a stray zero, and a header may start as a format does.
        if text[:1000].count("\0") < (1 if kind else 4) and not text.startswith("%PDF-"):
            return text
    if kind and (kind.mime.startswith("image/") or kind.extension == "pdf"):
        fault = "is a picture or a PDF, not an export. Add it with `logo-embed import files`."
    elif content.startswith((b"PK", b"\xd0\xcf\x11\xe0")):
        fault = (
            "looks like a workbook, whose cells hold at most 32,767 characters. "
            "Export the data again from its source, as CSV or JSON."
        )
    elif kind and kind.extension in ("gz", "bz2", "xz", "7z", "rar", "tar", "zst"):
        fault = f"looks like a .{kind.extension} archive. Unpack it, and give what it holds."
    else:
        looks = f"looks like a .{kind.extension} file, and" if kind else "is damaged, or"
        fault = f"{looks} is not CSV, JSON or JSON Lines. Export it as one of them."
    raise StudyError(f"{file.path}: the file {fault}")


def _read_json(path: Path, text: str, finder: TrialFinder, unused: list[str]) -> Iterator[Trial]:
    """From one JSON value or from several, one after another.

    If the last of several lines is cut off, as by a closed browser, it is added to `unused`.
    """
    records, end = itertools.count(1), 0
    try:
        for value, end in decode_values(text):  # noqa: B007
            yield from (Trial(f"record {next(records)}", *found) for found in finder.find(value))
    except json.JSONDecodeError as error:
        fault = (
            f"{path}, line {error.lineno}: the JSON is cut off or damaged at column {error.colno} "
            f"({error.msg.removesuffix(' at')}). Export it again, or mend it there."
        )
        if not end or "\n" in text[end:].strip():
            raise StudyError(fault) from error
        unused.append(fault)


def _read_delimited(
    path: Path, text: str, named: ExportColumns, finder: TrialFinder, unused: list[str]
) -> Iterator[Trial]:
    picture = named.picture
    header = find_header(text, lambda cells: picture in map(name_key, cells))
    header = header or _guess_header(path, text)
    columns: list[str] = []
    for (number, _, cells), names in _skip_labels(read_records(path, text, header), picture):
        shared = len({*names} & {*columns} - {""})
        # Exports that were joined end to end each bring a header, with columns of its own.
        joined = shared > 1 and (picture in names or shared > len(columns) / 2)
        if not columns or joined:
            # psiTurk's trialdata.csv has no header.
            unnamed = not joined and picture not in names and _holds_data(cells)
            columns = _name_columns(
                f"{path}, line {number}", [""] * len(names) if unnamed else names, named
            )
            if not unnamed:
                continue
        if any(cell.strip() for cell in cells[len(columns) :]):
            unused.append(
                f"{path}, line {number}: it has more cells than the header. "
                f"Put quotes around each value that holds {header.separator!r}."
            )
        elif any(values := [cell.strip() for cell in cells]):
            row = {c: v for c, v in zip(columns, values, strict=False) if v or c == picture}
            found = list(finder.find(row, columns))
            for count, each in enumerate(found, 1):
                yield Trial(f"line {number}" + f", record {count}" * (len(found) > 1), *each)


def _guess_header(path: Path, text: str) -> Header:
    """Where no column has the picture's name: the first line as wide as the first row of data."""
    choices = []
    for separator in SEPARATORS:
        records: list[Record] = []
        with suppress(StudyError):
            for record in itertools.islice(
                read_records(path, text, Header(1, separator)), MAX_TITLE_LINES
            ):
                records += [record] * any(record.cells)
                if _holds_data(record.cells):
                    break
        if records:
            width = len(records[-1].cells)
            wide = [each for each in records if len(each.cells) >= width]
            # A spreadsheet pads a title to the width of the table.
            first = next((each for each in wide if sum(map(bool, each.cells)) > width / 2), wide[0])
            rank = (_holds_data(first.cells) and len(records) > 1, width == 1, first.first, -width)
            choices.append((rank, Header(first.first, separator)))
    return min(choices, key=lambda choice: choice[0])[1] if choices else Header(1, ",")


def _holds_data(cells: list[str]) -> bool:
    return any(
        len(cell) > _LONGEST_NAME
        or looks_like_picture(cell)
        or (looks_like_json(cell) and ":" in cell)
        for cell in cells
    )


def _skip_labels(records: Iterator[Record], picture: str) -> Iterator[tuple[Record, list[str]]]:
    """Each record, also as names, but for the labels and identifiers under a Qualtrics header."""
    above: list[str] = []
    pairs = itertools.pairwise(itertools.chain(records, [Record(0, 0, [])]))
    for count, (record, below) in enumerate(pairs):
        names = [name_key(cell) if len(cell) < _LONGEST_NAME else cell for cell in record.cells]
        # Where the identifiers were deleted: embedded data has its own name for a label.
        kept = {name for name, label in zip(above, names, strict=False) if name and name == label}
        labels = _are_identifiers(below.cells) or (
            (picture in kept or (count == 1 and len(kept) > 1))
            and len(names) == len(above)
            and kept == {*above} & {*names} - {""}
            and not _holds_data(record.cells)
        )
        if not (above and (labels or _are_identifiers(record.cells))):
            yield record, names
        above = names or above


def _are_identifiers(cells: list[str]) -> bool:
    return any(cell.startswith(_QUALTRICS_IDS) for cell in cells)


def _name_columns(where: str, names: list[str], named: ExportColumns) -> list[str]:
    """Qualtrics lets two questions have one name. That matters only if the import needs it."""
    counts: Counter[str] = Counter()
    columns = []
    for place, name in enumerate(names, 1):
        counts[name] += 1
        if counts[name] > 1 and name in (*named.named, *OWN_COLUMNS):
            raise StudyError(f"{where}: two columns are named {quote(name)}. Rename or remove one.")
        columns.append(f"{name} ({counts[name]})" if counts[name] > 1 else name)
        if not name:
            columns[-1] = f"imported column {place}"
    return columns
