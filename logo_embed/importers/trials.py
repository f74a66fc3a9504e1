"""An export's rows to entries: which hold drawings, and what their other fields become."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path, PureWindowsPath

from logo_embed.console import progress_bar
from logo_embed.errors import StudyError
from logo_embed.importers.entries import FILLED_COLUMNS, RATING_COLUMNS, Entry, Imported, set_aside
from logo_embed.importers.existing import ExistingStudy
from logo_embed.importers.exports import SUFFIXES, find_pictures, missing_column, read_export
from logo_embed.importers.json_values import looks_like_json
from logo_embed.importers.logs import LOG, note_log
from logo_embed.importers.nesting import ExportColumns, Trial
from logo_embed.importers.pages import is_pdf
from logo_embed.importers.payloads import (
    choose_suffix,
    decode_picture,
    explain_cell,
    explain_decoded,
    is_empty,
)
from logo_embed.importers.sources import SourceFile, list_source
from logo_embed.provenance import digest
from logo_embed.study.folders import is_picture
from logo_embed.study.names import name_key, quote
from logo_embed.study.tables.columns import ColumnNames, holds_ratings
from logo_embed.study.tables.ratings import parse_ratings, read_exclusions, says_rank
from logo_embed.study.tables.table import Row, Table

MAX_FIELD = 5_000  # A sketchpad's list of strokes would soon take the table over its limit.

_KEY = re.compile(r"key\d+")

_ANY_PICTURE = ("logo", "image", "img", "picture", "stimulus", "reference")
_ANY_EXPORT = ("data", "result", "results", "export", "trials", "output")
_JATOS_RUN = re.compile(r"study_result_\d+")


def read_trials(
    source: Path, columns: ExportColumns, existing: ExistingStudy, result: Imported
) -> Iterator[Entry]:
    """The entries of one export, or of every export in a folder or a zip."""
    files = _list_exports(source, existing, result)
    names, brands = name_exports(files), BrandReader(existing.brands)
    reader = _Trials(columns, brands, result)
    for file in progress_bar("Importing", files, delay=3) if len(files) > 1 else files:
        try:
            listed = len(result.unused)
            trials = read_export(file, columns, result.unused, reader.notes)
            for trial in trials if columns.participant == "export" else ():
                trial.row.setdefault("export", names[file.path])
            # If its rows were listed as damaged, that is why it lacks the pictures.
            if listed == len(result.unused) or any(columns.picture in t.row for t in trials):
                _require_columns(file.path, trials, columns, alone=file.given)
                yield from reader.take(file.path, trials)
        except StudyError as error:
            if file.given:
                raise
            result.unused.append(str(error))
    brands.require_no_doubt(source)
    yield from reader.finish()


def _list_exports(source: Path, existing: ExistingStudy, result: Imported) -> list[SourceFile]:
    files, listed = list_source(source, existing, result.unused), bool(result.unused)
    # Beside its runs, JATOS describes them.
    runs = {parent for f in files for parent in f.path.parents if _JATOS_RUN.fullmatch(parent.name)}
    accounts = {run.with_name("metadata.json") for run in runs}
    exports = []
    for file in (file for file in files if file.path not in accounts):
        if file.given or file.name.lower().endswith(SUFFIXES):
            exports.append(file)
        elif is_picture(file.name) or is_pdf(file.name):
            result.unused.append(
                f"{file.path}: it is not an export. Add pictures with `logo-embed import files`."
            )
        else:
            result.unused.append(
                f"{file.path}: its name does not end in one of {', '.join(SUFFIXES)}. "
                "If it is an export, rename it or save it as CSV."
            )
    if not (exports or listed):
        pictures = any(is_picture(file.name) or is_pdf(file.name) for file in files)
        cure = (
            "Add its pictures with `logo-embed import files`."
            if pictures
            else "Give one that does."
        )
        raise StudyError(f"{source}: it holds no CSV or JSON files. {cure}")
    return exports


def _require_columns(
    path: Path, trials: list[Trial], columns: ExportColumns, *, alone: bool
) -> None:
    """Among other exports, one whose pictures are all empty is someone's who drew nothing."""
    rows = [trial.row for trial in trials]
    for column in columns.named:
        if not any(row.get(column) if alone else column in row for row in rows):
            raise missing_column(path, column, rows, pictures=column == columns.picture)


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
        self.notes: dict[str, None] = {}
        self._others = self._nameless = 0

    def take(self, path: Path, trials: list[Trial]) -> Iterator[Entry]:
        columns = self._columns
        fields = Fields(columns, [trial.row for trial in trials if self._is_drawn(trial)])
        sessions = defaultdict(list)
        for trial in trials:
            sessions[trial.session].append(trial)
        whole = self._find_only_name(trials)
        names = {number: whole or self._find_only_name(own) for number, own in sessions.items()}

        for trial in trials:
            row = names[trial.session] | trial.row
            source, brand = f"{path}, {trial.place}", self._brands.read(row.get(columns.brand, ""))
            if self._is_drawn(trial):
                yield from self._take_drawing(source, brand, row, fields.keep(row, self.notes))
                continue
            self._others += 1
            if brand:
                entry = Entry(source=source, brand=brand, fields=fields.keep(row, {}))
                self._empty.append((_find_kind(row), entry))

    def _is_drawn(self, trial: Trial) -> bool:
        return not is_empty(trial.row.get(self._columns.picture, ""))

    def _find_only_name(self, trials: list[Trial]) -> Row:
        """A participant's own file or cell may name them once, on its first screen."""
        named = [trial for trial in trials if trial.row.get(self._who)]
        names = {trial.row[self._who] for trial in named}
        alone = len(names) == 1 and not any(map(self._is_drawn, named))
        return {self._who: names.pop()} if alone else {}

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
        self._result.notes += self.notes

    def _take_drawing(self, source: str, brand: str, row: Row, fields: Row) -> Iterator[Entry]:
        self._kinds.add(_find_kind(row))
        self._drew.add((name_key(brand), fields.get("participant")))
        cell = row[self._columns.picture]
        if looks_like_json(cell) and (inner := find_pictures([{self._columns.picture: cell}])):
            self._result.unused.append(
                f"{source}: the cell is JSON, with a picture in {quote(inner[0])}. "
                "Give that as --picture-column."
            )
        elif not (picture := decode_picture(cell)):
            self._result.unused.append(f"{source}: {explain_cell(cell)}")
        elif not brand:
            self._result.unused.append(
                f"{source}: the drawing has no {quote(self._columns.brand)}. Fill in its brand."
            )
        else:
            self._nameless += "participant" not in fields
            about = sorted(item for item in fields.items() if item[0] not in RATING_COLUMNS)
            mark = digest(ascii([name_key(brand), about]).encode() + picture)[:8]
            yield Entry(
                source=source,
                brand=brand,
                name=f"{fields.get('participant', 'drawing')[:25]}_{mark}.{choose_suffix(picture)}",
                picture=picture,
                fields=fields,
                fault=explain_decoded(cell, picture),
            )


def _find_kind(row: Row) -> str | None:
    """The kind of screen, as jsPsych and lab.js name it."""
    return row.get("trial_type") or row.get("sender")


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
            elif value == LOG:
                notes[note_log(column)] = None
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


def name_exports(files: Sequence[SourceFile]) -> dict[Path, str]:
    """Whose each export is: its name or, where that tells nobody apart, its folder."""
    alike = len(files) > 1 and len({file.path.stem for file in files}) == 1
    names = {}
    for file in files:
        path = file.path
        folders = "" if file.given else file.name.rpartition("/")[0]
        by_folder = folders if alike or name_key(path.stem) in _ANY_EXPORT else ""
        # JATOS gives a participant one such folder, and within it one for each component.
        runs = filter(_JATOS_RUN.fullmatch, path.absolute().parts)
        names[path] = next(runs, by_folder or path.stem)
    return names
