"""Find the trials in an export's records, however deep in objects, arrays and cells they lie.

A field's full name is its keys from the record down, joined by points: `datastring.data.png`.
An option may give any end of that. A trial's columns are named from the trial down.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, Self

from logo_embed.errors import StudyError, UsageError
from logo_embed.importers.json_values import (
    as_text,
    field_key,
    flatten,
    list_leaves,
    looks_like_json,
    open_text,
)
from logo_embed.importers.logs import LOG
from logo_embed.importers.payloads import explain_cut, is_empty, looks_like_picture
from logo_embed.study.names import name_key, quote
from logo_embed.study.tables.table import Row

_MOST_FIELDS = 5  # Pictures under more names than this are keyed by participant, or the like.
_IDENTIFIER = re.compile(r"^-|\d")  # Firebase's start with a dash.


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


@dataclass(frozen=True, slots=True)
class Trial:
    """Empty fields are left out, except the picture's: it shows that someone was asked to draw."""

    place: str  # Such as "line 3".
    row: Row
    session: int  # The same for all that came from one cell, or from one value of a JSON file.


@dataclass(frozen=True, kw_only=True)
class _Scope:
    """What lies around a value."""

    fields: Row = field(default_factory=dict)
    path: str = ""  # Its full name, with a point after it.
    depth: int = 1
    cell: str = ""  # The `path` of the innermost text that it was read from.
    outside: frozenset[str] = frozenset()  # The columns outside that text.


class TrialFinder:
    """For one export. What the user should know is added to `unused` and to `notes`."""

    def __init__(
        self, path: Path, columns: ExportColumns, unused: list[str], notes: dict[str, None]
    ) -> None:
        self._path, self._columns, self._unused, self._notes = path, columns, unused, notes
        self._picture = columns.picture
        self._session, self._is_table = 0, False
        self._holders: dict[str, None] = {}  # The full names of the fields with pictures.
        self._cells: dict[str, None] = {}  # And of the outermost texts that those lay in.

    def find(self, record: Any, header: Collection[str] = ()) -> Iterator[tuple[Row, int]]:
        """Each row and its session, from a value of JSON or from a row under a table's `header`."""
        self._session += 1
        self._is_table = bool(header)
        if self._picture in header and not looks_like_json(record.get(self._picture)):
            rows: Iterator[Row] = iter([record])
        else:
            rows = self._walk(record, _Scope())
        for row in rows:
            yield from ((each, self._session) for each in self._spread(row))

    def finish(self, trials: list[Trial]) -> list[Trial]:
        """Settle what only the whole export can tell."""
        filled = (cell for cell in self._cells if any(n.startswith(cell) for n in self._holders))
        if self._is_table and len(list(filled)) > 1:
            raise self._doubt(self._picture, list(self._holders))
        keyed = self._is_keyed() or all(map(_IDENTIFIER.search, self._holders))
        if 1 < len(self._holders) <= _MOST_FIELDS and not keyed:
            names = ", ".join(map(quote, self._holders))
            self._notes[f"Pictures were taken from {names}. For one only, give its name."] = None
        trials = [trial for trial in trials if not self._is_damaged(trial)]
        for name in self._columns.named[1:]:
            exact = any(name in trial.row for trial in trials)
            for trial in trials:
                if name not in trial.row:
                    self._fill_in(trial.row, name, exact=exact)
        return trials

    def _is_keyed(self, depth: int | None = None) -> bool:
        """Whether a key, at this depth or at any, is the brand or the participant."""
        key = re.compile(rf"key{depth or '[0-9]+'}")
        return any(map(key.fullmatch, self._columns.named))

    def _walk(self, node: Any, scope: _Scope) -> Iterator[Row]:
        """A row for each trial, which also has the fields of the objects that it lies within."""
        if isinstance(node, str):
            self._session += 1
            inside = replace(scope, cell=scope.path, outside=frozenset(scope.fields))
            if not scope.cell and scope.path:
                self._cells[scope.path] = None
            yield from self._walk(open_text(node), inside)
        elif isinstance(node := _number_items(node, self._picture), list):
            for item in node:
                if not isinstance(item, str) or looks_like_json(item):
                    yield from self._walk(item, scope)
        elif isinstance(node, dict):
            yield from self._walk_object(node, scope)

    def _walk_object(self, node: dict[str, Any], scope: _Scope) -> Iterator[Row]:
        picture, paths = self._picture, {key: scope.path + field_key(key) for key in node}
        held = [key for key in node if _holds(node[key], paths[key] + ".", picture)]
        own = [k for k in node if k not in held and _is_field(scope.path, k, node[k], picture)]
        own = [key for key in own if field_key(key) == picture] or own
        if len(own) > 1:
            raise self._doubt(picture, [paths[key] for key in own])
        # Members without a brand of their own are parts of one trial, not trials.
        parts = [k for k in held if not _holds(node[k], paths[k] + ".", self._columns.brand)]
        if own and looks_like_picture(node[own[0]]) and parts == held:
            held = []
        if not held:
            yield self._make_row(node, scope, own)
            return
        if any(picture.startswith(field_key(key) + ".") for key in held):
            row = self._make_row(node, scope, [])
            if picture in row:
                yield row
                return
        self._require_one_part(node, scope, parts)
        shapes = {shape for key in held for shape in _shapes(node[key])}
        # With them go their like, such as someone who left before the first drawing.
        inner = {k: v for k, v in node.items() if k in held or not shapes.isdisjoint(_shapes(v))}
        rest = {key: value for key, value in node.items() if key not in inner and key not in own}
        fields = self._make_row(rest, scope, [])
        for key, value in inner.items():
            within = replace(scope, fields=fields, path=paths[key] + ".")
            if scope.path or not self._is_table:
                # Databases such as Firebase name a participant only by a key.
                named = fields | {f"key{scope.depth}": key}
                within = replace(within, fields=named, depth=scope.depth + 1)
            yield from self._walk(value, within)

    def _require_one_part(self, node: dict[str, Any], scope: _Scope, parts: list[str]) -> None:
        """`stimulus.png` and `response.png` are not two drawings. `t1.png` and `t2.png` may be."""
        if len(parts) < 2 or self._is_keyed(scope.depth):
            return
        if self._columns.brand in map(field_key, node) or not all(map(_IDENTIFIER.search, parts)):
            names = {
                name: None
                for key in parts
                for name, value in list_leaves(node[key], scope.path + field_key(key))
                if _is_called(name, self._picture) and looks_like_picture(value)
            }
            if len(names) > 1 and not self._is_keyed():
                raise self._doubt(self._picture, list(names))

    def _make_row(self, node: dict[str, Any], scope: _Scope, own: Sequence[str]) -> Row:
        row = dict(scope.fields)
        for column, text in flatten({k: v for k, v in node.items() if k not in own}):
            if text or column == self._picture:
                row[self._name_column(column, text, scope)] = text
        for key in own:
            row[self._picture] = as_text(node[key])
            if not is_empty(row[self._picture]):
                self._holders[scope.path + field_key(key)] = None
        return row

    def _name_column(self, column: str, text: str, scope: _Scope) -> str:
        full = scope.path + column
        for name in self._columns.named[1:]:
            if len(name) > len(column) and _is_called(full, name):
                return name
        if column not in scope.outside or column == self._picture or scope.fields[column] == text:
            return column
        if column in self._columns.named:
            self._notes[
                f"{quote(column)} was taken, and not {quote(full)}, which differs from it. "
                "For that one, give its full name."
            ] = None
        return scope.cell + column

    def _spread(self, row: Row) -> Iterator[Row]:
        """A row for each picture, where the field is an array or an object of nothing else."""
        value, brand = open_text(row.get(self._picture, "")), self._columns.brand
        items = value if isinstance(value, dict) else dict(enumerate(value or (), 1))
        texts = {str(key): as_text(item) for key, item in items.items()}
        pictures = [text for text in texts.values() if not is_empty(text)]
        if not (pictures and all(map(looks_like_picture, pictures))):
            yield row
            return
        brands = open_text(row.get(brand, ""))
        depth = 1 + sum(bool(re.fullmatch(r"key\d+", column)) for column in row)
        for number, (key, text) in enumerate(texts.items()):
            one = row | {self._picture: text, f"key{depth}": key}
            if isinstance(brands, list):
                one[brand] = as_text(brands[number]) if len(brands) == len(texts) else ""
            yield one

    def _is_damaged(self, trial: Trial) -> bool:
        """Whether a text that should hold trials cannot be read. If so, it is listed."""
        for column, text in trial.row.items() if self._picture not in trial.row else ():
            is_json, usual = looks_like_json(text), f"{column}." in self._cells
            expected = usual or (is_json and _mentions(text, self._picture))
            if expected and text != LOG and not is_empty(text) and open_text(text) is None:
                fault = explain_cut(text) if is_json else f"is replaced by {quote(text)}. Mend it."
                self._unused.append(
                    f"{self._path}, {trial.place}: the JSON in {quote(column)} {fault}"
                )
                return True
        return False

    def _fill_in(self, row: Row, name: str, *, exact: bool) -> None:
        """Find a field by the end of its name, or within a cell. If `exact`, other rows have it."""
        last = name.rpartition(".")[2]
        found: dict[str, set[str]] = {}
        for column, text in row.items():
            if column in self._columns.named:
                continue
            if not exact and _is_called(column, name):
                found[column] = {text}
            for inner, value in _search_cell(column, text, last) if looks_like_json(text) else ():
                if _is_called(name, inner) or (not exact and _is_called(inner, name)):
                    found.setdefault(inner, set()).add(value)
        values = set().union(*found.values())
        if len(values) == 1:
            for column in found:
                row.pop(column, None)
            row[name] = values.pop()
        elif len(found) > 1:
            raise self._doubt(name, list(found))

    def _doubt(self, name: str, fields: Sequence[str]) -> StudyError:
        shown = " and ".join(map(quote, fields[:_MOST_FIELDS]))
        return StudyError(
            f"{self._path}: several fields are called {quote(name)}: {shown}. "
            "Give the full name of the one that you mean."
        )


def _is_called(full: str, name: str) -> bool:
    return full == name or full.endswith(f".{name}")


def _is_field(path: str, key: str, value: Any, name: str) -> bool:
    """A key's own points count too, as in `Answer.png`, but a key `acme.png` may name a file."""
    own = field_key(key)
    return _is_called(path + own, name) and (len(name) >= len(own) or looks_like_picture(value))


def _holds(node: Any, path: str, name: str) -> bool:
    if isinstance(node, str):
        return (
            looks_like_json(node) and _mentions(node, name) and _holds(open_text(node), path, name)
        )
    if isinstance(node := _number_items(node, name), dict):
        return any(
            _is_field(path, key, value, name) or _holds(value, f"{path}{field_key(key)}.", name)
            for key, value in node.items()
        )
    return isinstance(node, list) and any(_holds(item, path, name) for item in node)


def _mentions(text: str, name: str) -> bool:
    """Whether it is worth opening a text to look for a field."""
    last = name.rpartition(".")[2]
    return last.isdigit() or not last.isascii() or bool(_as_key(last).search(text))


@cache
def _as_key(name: str) -> re.Pattern[str]:
    return re.compile(re.escape(name) + r"""\s*(\\*["']\s*:|%22)""", re.IGNORECASE)


def _number_items(node: Any, name: str) -> Any:
    """psiTurk records a trial as an array of values, which are named by their places, from 1."""
    by_place = isinstance(node, list) and name.rpartition(".")[2].isdigit()
    if by_place and not all(isinstance(item, dict | list) for item in node):
        return {str(place): item for place, item in enumerate(node, 1)}
    return node


def _shapes(node: Any) -> set[tuple[str | None, ...]]:
    """The keys that are met first on the way down, each with the lists that lie above it."""
    if isinstance(node, list):
        return {(None, *shape) for item in node for shape in _shapes(item)}
    return {(key,) for key in node} if isinstance(node, dict) else set()


@lru_cache(maxsize=8)  # All of a participant's trials inherit the same cells.
def _search_cell(column: str, text: str, last: str) -> list[tuple[str, str]]:
    leaves = list_leaves(text, column) if _mentions(text, last) else ()
    return [(name, value) for name, value in leaves if value and _is_called(name, last)]
