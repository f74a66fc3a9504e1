"""An export's rows to entries: which hold drawings, and what their other fields become."""

import base64
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from logo_embed.console import progress_bar
from logo_embed.errors import StudyError
from logo_embed.study.importing.entries import (
    RATING_COLUMNS,
    Entry,
    Imported,
    digest,
)
from logo_embed.study.importing.exports import SUFFIXES, missing_column, read_export
from logo_embed.study.importing.fields import Columns, Fields
from logo_embed.study.importing.holdings import Holdings, Row
from logo_embed.study.importing.labels import BrandReader, name_exports
from logo_embed.study.importing.nesting import open_cells
from logo_embed.study.names import fold, is_missing, quote

_DATA_URL = re.compile(r"data:[^,]{0,100};base64,", re.IGNORECASE)
# What an empty canvas of no size gives, and what JavaScript writes for no value.
_NO_PICTURE = ("data:,", "undefined")
_SIGNATURES = {
    b"\xff\xd8": "jpg",
    b"GIF8": "gif",
    b"RIFF": "webp",
    b"BM": "bmp",
    b"II*": "tif",
    b"MM\0": "tif",
}


def read_trials(
    source: Path, columns: Columns, holdings: Holdings, result: Imported
) -> Iterator[Entry]:
    """The entries of one export, or of every export in a folder."""
    paths = _list_exports(source, holdings, result) if source.is_dir() else [source]
    names, brands = name_exports(source, paths), BrandReader(holdings.brands)
    trials = _Trials(columns, brands, result)
    for path in progress_bar("Importing", paths, delay=3) if len(paths) > 1 else paths:
        try:
            rows = read_export(path, columns.picture, result.unused)
            if columns.participant == "export":
                rows = {place: {"export": names[path]} | row for place, row in rows.items()}
            rows = {place: open_cells(row, columns.named) for place, row in rows.items()}
            _require_columns(path, rows, columns, alone=path == source)
            yield from trials.take(path, rows)
        except StudyError as error:
            if path == source:
                raise
            result.unused.append(str(error))
    brands.require_no_doubt(source)
    yield from trials.finish()


def _list_exports(folder: Path, holdings: Holdings, result: Imported) -> list[Path]:
    paths = []
    for file in holdings.list_foreign(folder):
        if file.lower().endswith(SUFFIXES):
            paths.append(folder / file)
        else:
            result.unused.append(
                f"{folder / file}: its name does not end in one of {', '.join(SUFFIXES)}. "
                "If it is an export, rename it or save it as CSV."
            )
    if not paths:
        raise StudyError(f"{folder}: the folder holds no CSV or JSON files. Give one that does.")
    return paths


def _require_columns(path: Path, rows: dict[str, Row], columns: Columns, *, alone: bool) -> None:
    """Among other exports, one whose pictures are all empty is someone's who drew nothing."""
    found = dict.fromkeys(c for row in rows.values() for c in row if row[c] or not alone)
    for column in columns.named:
        if column not in found:
            raise missing_column(path, column, list(found))


class _Trials:
    def __init__(self, columns: Columns, brands: BrandReader, result: Imported) -> None:
        self._columns, self._brands, self._result = columns, brands, result
        self._who = columns.participant or "participant"
        self._empty: list[tuple[str | None, Entry]] = []
        self._kinds: set[str | None] = set()
        self._drew: set[tuple[str, str | None]] = set()
        self._notes: dict[str, None] = {}
        self._others = self._nameless = 0

    def take(self, path: Path, rows: dict[str, Row]) -> Iterator[Entry]:
        columns = self._columns
        drawn = {place: row for place, row in rows.items() if _has_picture(row, columns.picture)}
        # A participant's own file may name them once, on its first screen.
        names = {row[self._who] for row in rows.values() if row.get(self._who)}
        alone = len(names) == 1 and not any(self._who in row for row in drawn.values())
        shared = {self._who: names.pop()} if alone else {}
        fields = Fields(columns, list(drawn.values()))

        for place, row in rows.items():
            source, brand = f"{path}, {place}", self._brands.read(row.get(columns.brand, ""))
            if place in drawn:
                yield from self._take_drawing(
                    source, brand, row, fields.keep(shared | row, self._notes)
                )
                continue
            self._others += 1
            if brand:
                entry = Entry(source=source, brand=brand, fields=fields.keep(shared | row, {}))
                self._empty.append((row.get("trial_type"), entry))

    def finish(self) -> Iterator[Entry]:
        """Those who were asked and left no picture, which only the whole export can tell."""
        for kind, entry in self._empty:
            who = entry.fields.get("participant")
            if kind not in self._kinds or (who and (fold(entry.brand), who) in self._drew):
                continue
            self._others -= 1
            if who:
                yield entry
            else:
                self._result.unused.append(
                    f"{entry.source}: it names a brand, but no picture and no participant. "
                    "If someone drew nothing, add a row with that brand to the study's table."
                )
        if self._others:
            self._result.notes.append(f"Rows that hold no drawing: {self._others:,}.")
        if self._nameless:
            self._result.notes.append(f"Drawings that name no participant: {self._nameless:,}.")
        self._result.notes += self._notes

    def _take_drawing(self, source: str, brand: str, row: Row, fields: Row) -> Iterator[Entry]:
        self._kinds.add(row.get("trial_type"))
        self._drew.add((fold(brand), fields.get("participant")))
        if not brand:
            self._result.unused.append(
                f"{source}: the drawing has no {quote(self._columns.brand)}. Fill in its brand."
            )
        elif not (picture := _decode(row[self._columns.picture])):
            self._result.unused.append(
                f"{source}: {quote(row[self._columns.picture][:60])} is not a picture in base64. "
                "Export it again, without opening it in a spreadsheet."
            )
        else:
            self._nameless += "participant" not in fields
            about = sorted(item for item in fields.items() if item[0] not in RATING_COLUMNS)
            mark = digest(ascii([fold(brand), about]).encode() + picture)[:8]
            suffix = next(
                (s for start, s in _SIGNATURES.items() if picture.startswith(start)), "png"
            )
            name = f"{fields.get('participant', 'drawing')[:25]}_{mark}.{suffix}"
            yield Entry(source=source, brand=brand, name=name, picture=picture, fields=fields)


def _has_picture(row: Row, column: str) -> bool:
    start = row.get(column, "")[:20].lower()
    return not is_missing(start) and start not in _NO_PICTURE


def _decode(text: str) -> bytes | None:
    """Base64 as a data URL or bare, in either alphabet, wrapped or not, padded or not."""
    text = unquote(text).removeprefix("b'").strip("\"'")
    if prefix := _DATA_URL.match(text):
        text = text[prefix.end() :]
    # Posted as a form, each "+" arrives as a space.
    text = text.replace(" ", "+").replace("\r", "").replace("\n", "").rstrip("=")
    try:
        return base64.b64decode(text + "=" * (-len(text) % 4), altchars=b"-_", validate=True)
    except ValueError:
        return None
