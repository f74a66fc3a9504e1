"""An export's rows to entries: which hold drawings, and what their other fields become."""

import base64
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import Self
from urllib.parse import unquote

import filetype

from logo_embed.console import progress_bar
from logo_embed.errors import StudyError, UsageError
from logo_embed.importers.entries import FILLED_COLUMNS, RATING_COLUMNS, Entry, Imported, set_aside
from logo_embed.importers.existing import ExistingStudy
from logo_embed.importers.exports import SUFFIXES, missing_column, open_cells, read_export
from logo_embed.provenance import digest
from logo_embed.study.folders import is_picture
from logo_embed.study.names import is_missing, name_key, quote
from logo_embed.study.tables.columns import ColumnNames, holds_ratings
from logo_embed.study.tables.ratings import parse_ratings, read_exclusions, says_rank
from logo_embed.study.tables.table import Row, Table

_DATA_URL = re.compile(r"data:[^,]{0,100};base64,", re.IGNORECASE)
# What an empty canvas of no size gives, and what JavaScript writes for no value.
_NO_PICTURE = ("data:,", "undefined")

MAX_FIELD = 5_000  # A sketchpad's list of strokes would soon take the table over its limit.

_KEY = re.compile(r"key\d+")

_ANY_PICTURE = ("logo", "image", "img", "picture", "stimulus", "reference")
_ANY_EXPORT = ("data", "result", "results", "export", "trials", "output")
_JATOS_RUN = re.compile(r"study_result_\d+")


@dataclass(frozen=True, kw_only=True)
class ExportColumns:
    """Where an export keeps each thing, by the `name_key` of its column."""

    picture: str
    brand: str
    participant: str | None

    @classmethod
    def by_name(cls, picture: str, brand: str, participant: str | None) -> Self:
        keys = [name_key(name) for name in (picture, brand, participant) if name is not None]
        if len(set(keys)) < len(keys):
            raise UsageError(
                "The picture, the brand and the participant each need their own column."
            )
        return cls(picture=keys[0], brand=keys[1], participant=keys[2] if participant else None)

    @property
    def named(self) -> list[str]:
        return list(filter(None, (self.picture, self.brand, self.participant)))


def read_trials(
    source: Path, columns: ExportColumns, existing: ExistingStudy, result: Imported
) -> Iterator[Entry]:
    """The entries of one export, or of every export in a folder."""
    paths = _list_exports(source, existing, result) if source.is_dir() else [source]
    names, brands = name_exports(source, paths), BrandReader(existing.brands)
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


def _list_exports(folder: Path, existing: ExistingStudy, result: Imported) -> list[Path]:
    paths = []
    for file in existing.list_foreign(folder):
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


def _require_columns(
    path: Path, rows: dict[str, Row], columns: ExportColumns, *, alone: bool
) -> None:
    """Among other exports, one whose pictures are all empty is someone's who drew nothing."""
    found = dict.fromkeys(c for row in rows.values() for c in row if row[c] or not alone)
    for column in columns.named:
        if column not in found:
            raise missing_column(path, column, list(found))


class BrandReader:
    """Experiments often name a brand by its stimulus: "img/acme.png", or "img/acme/logo.png"."""

    def __init__(self, known: Collection[str]) -> None:
        self._known = known  # By `name_key`.
        self._guessed: dict[str, dict[str, str]] = defaultdict(dict)

    def read(self, value: str) -> str:
        if value in ("NA", "null", "undefined") or not name_key(value):
            return ""
        if not is_picture(value):
            return value
        path = PureWindowsPath(value)
        stem, folder = path.stem, path.parent.name
        if name_key(stem) in self._known:
            return stem
        if folder and (name_key(folder) in self._known or name_key(stem) in _ANY_PICTURE):
            return folder
        self._guessed[name_key(stem)].setdefault(name_key(folder), value)
        return stem

    def require_no_doubt(self, source: Path) -> None:
        """Raise StudyError if pictures of one name, in two folders, were read as one brand."""
        for paths in self._guessed.values():
            if len(paths) > 1:
                first, second, *_ = map(quote, paths.values())
                raise StudyError(
                    f"{source}: {first} and {second} could be one brand or two. Put each brand's "
                    "logo in the study, as references/<brand>.png, and import again."
                )


class _Trials:
    def __init__(self, columns: ExportColumns, brands: BrandReader, result: Imported) -> None:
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
            if kind not in self._kinds or (who and (name_key(entry.brand), who) in self._drew):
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
        self._drew.add((name_key(brand), fields.get("participant")))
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
            mark = digest(ascii([name_key(brand), about]).encode() + picture)[:8]
            kind = filetype.image_match(picture)
            suffix = kind.extension if kind else "png"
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


class Fields:
    """A column keeps its name, unless a study would take it for something that it is not."""

    def __init__(self, columns: ExportColumns, rows: Sequence[Row]) -> None:
        self._columns = columns
        values = defaultdict(list)
        for row in rows:
            for column, value in row.items():
                values[column].append(value)
        self._names = {column: _choose_name(column, each) for column, each in values.items()}

    def keep(self, row: Row, notes: dict[str, None]) -> Row:
        """A row's fields for the table. What the user should know of them is added to `notes`."""
        fields = {}
        for column, value in row.items():
            name = self._names.get(column) or _choose_name(column, [value])
            if column == (self._columns.participant or "participant"):
                fields["participant"] = value[:MAX_FIELD]
            elif column in (self._columns.picture, self._columns.brand) or _KEY.fullmatch(column):
                continue
            elif len(value) > MAX_FIELD:
                notes[f"Values of {quote(column)} over {MAX_FIELD:,} characters are left out."] = (
                    None
                )
            else:
                fields[name] = value
                if name in ("rating", "exclude"):
                    notes[f"The column {quote(column)} is taken for the study's own."] = None
                elif name != column:
                    notes[f"The column {quote(column)} is kept as {quote(name)}."] = None
        return {column: value for column, value in fields.items() if value}


def _choose_name(column: str, values: list[str]) -> str:
    (name,) = ColumnNames().rename([column], "")
    problems: list[str] = []
    table = Table(path=Path(), rows={line: {name: value} for line, value in enumerate(values)})
    if name == "rating":
        parse_ratings(table, problems)
    elif name == "exclude":
        read_exclusions(table, problems)
    elif name in FILLED_COLUMNS or holds_ratings(name):
        return name if name == "scale" and all(map(says_rank, values)) else set_aside(column)
    return set_aside(column) if problems else name


def name_exports(source: Path, paths: Sequence[Path]) -> dict[Path, str]:
    """Whose each export is: its name or, where that tells nobody apart, its folder."""
    alike = len(paths) > 1 and len({path.stem for path in paths}) == 1
    names = {}
    for path in paths:
        folders = path.relative_to(source).parts[:-1]
        by_folder = "/".join(folders) if alike or name_key(path.stem) in _ANY_EXPORT else ""
        # JATOS gives a participant one such folder, and within it one for each component.
        runs = filter(_JATOS_RUN.fullmatch, path.absolute().parts)
        names[path] = next(runs, by_folder or path.stem)
    return names
