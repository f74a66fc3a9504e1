"""What the collecting and rating pages have received, in an SQLite file in the study.

It is the record that the tables are made from, and it is kept after they have been. So a row that
a spreadsheet saves over is not lost: whoever reads or updates a table first catches it up.
"""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple, Self

from logo_embed.errors import StudyError
from logo_embed.study.database import Database, open_copy
from logo_embed.study.folders import Layout
from logo_embed.study.names import name_key
from logo_embed.study.tables.appending import append_rows, drop_rows, read_sound_table
from logo_embed.study.tables.forms import ANSWERED, RATED, UNRATED
from logo_embed.study.tables.matching import Matcher
from logo_embed.study.tables.table import Row, TableFile, clean_cell

RECEIVED = ".received/received.sqlite"
RESEARCHER = "researcher"  # Who makes exclusions.
_SCHEMA = """
    CREATE TABLE IF NOT EXISTS people (name TEXT PRIMARY KEY, role TEXT, joined REAL, cells TEXT);
    CREATE TABLE IF NOT EXISTS entries (
        who TEXT, task TEXT, subject TEXT, cells TEXT, UNIQUE (who, task, subject));
    CREATE TABLE IF NOT EXISTS retracted (cells TEXT PRIMARY KEY);
"""

Role = Literal["participant", "rater"]
Task = Literal["drawing", "copy", "rating", "answers", "exclusion"]


class Sheet(NamedTuple):
    """A table that entries go into."""

    tasks: tuple[Task, ...]
    header: tuple[str, str]  # The columns that it must have.


RATINGS = Sheet(("drawing", "rating", "exclusion"), RATED)
ANSWERS, ANSWERS_FILE = Sheet(("answers",), ANSWERED), "answers.csv"
COPIES, COPIES_FILE = Sheet(("copy",), UNRATED), "seconds.csv"


class Entry(NamedTuple):
    """One row for a table. A person makes at most one for each task and subject."""

    who: str
    task: Task
    subject: str  # The brand that was drawn, or the file that was judged.
    cells: Row


class Person(NamedTuple):
    name: str  # A pseudonym.
    role: Role
    joined: float  # In seconds since 1970.
    cells: Row | None  # Their answers to the study's questions, once they have given them.


@dataclass(frozen=True)
class Received:
    entries: Sequence[Entry] = ()
    retracted: Sequence[Row] = ()  # Any row with all the cells of one of these is taken back.

    @classmethod
    def read(cls, root: Path) -> Self:
        with open_copy(root / RECEIVED) as store:
            return cls(_select(store, "1"), _select_retracted(store)) if store else cls()

    @property
    def erased(self) -> set[str]:
        """The pseudonyms of those who have withdrawn, and the files of their pictures."""
        return {name for cells in self.retracted if len(cells) == 1 for name in cells.values()}

    def catch_up(self, file: TableFile, sheet: Sheet, layout: Layout) -> TableFile:
        """The table without the rows that were taken back, and with those that it lacks.

        An entry whose picture or brand has left the study is not missed.
        """
        entries = [each for each in self.entries if each.task in sheet.tasks]
        if not (entries or self.retracted):
            return file
        try:
            rows = read_sound_table(file, sheet.header).rows
        except StudyError:
            if entries:
                raise
            return file
        match = Matcher(layout).match if sheet != COPIES else lambda name: [clean_cell(name)]
        # Someone may have shortened a path, or moved the study to a disk that spells it otherwise.
        spell = cache(lambda name: found[0] if len(found := match(name)) == 1 else None)
        if dropped := _find_retracted(rows, self.retracted):
            file = drop_rows(file, dropped)
        kept = [row for line, row in rows.items() if line not in dropped]
        tasks = {each.task for each in entries}
        present = {_identify(task, row, spell) for row in kept for task in tasks}
        lacking = [
            cells
            for _, task, _, cells in entries
            if _identify(task, cells, spell) not in present
            and (spell(cells["file"]) if "file" in cells else layout.find_brand(cells["brand"]))
        ]
        if not lacking:
            return file
        longer = append_rows(file, lacking, sheet.header).file
        return replace(longer, waiting=file.waiting + len(lacking))


def _identify(task: Task, row: Row, spell: Callable[[str], str | None]) -> tuple[object, ...]:
    """What shows a row to be an entry's, though its other cells may have been edited."""
    if not (file := row.get("file")):
        return task, row.get("participant"), name_key(row.get("brand", ""))
    if task in ("rating", "answers"):
        return task, spell(file), row.get("rater")
    return task, spell(file), task == "exclusion" and "exclude" in row


def _find_retracted(rows: dict[int, Row], retracted: Sequence[Row]) -> set[int]:
    """The lines that are taken back. A file goes by its brand's folder and its name."""

    def key(column: str, cell: str) -> str:
        cell = name_key(clean_cell(cell))
        return "/".join(cell.replace("\\", "/").split("/")[-2:]) if column == "file" else cell

    handles = "file", "participant", "rater"
    by_handle: dict[str, list[Row]] = defaultdict(list)
    for cells in retracted:
        by_handle[next(key(c, cells[c]) for c in handles if cells.get(c))].append(cells)
    return {
        line
        for line, row in (rows.items() if retracted else ())
        for handle in handles & row.keys()
        for cells in by_handle.get(key(handle, row[handle]), ())
        if all(key(c, row.get(c, "")) == key(c, cell) for c, cell in cells.items())
    }


class Inbox(Database):
    """Where the pages put what they receive. Several processes may have it open."""

    def __init__(self, root: Path) -> None:
        super().__init__(root / RECEIVED, _SCHEMA)

    def admit(self, name: str, role: Role, joined: float) -> None:
        with self.writing() as store:
            row = name, role, joined
            store.execute("INSERT OR IGNORE INTO people VALUES (?, ?, ?, NULL)", row)

    def describe(self, name: str, cells: Row) -> None:
        """Keep a person's answers, unless they have given them before."""
        with self.writing() as store:
            change = "UPDATE people SET cells = ? WHERE name = ? AND cells IS NULL"
            store.execute(change, (json.dumps(cells), name))

    def list_people(self, name: str | None = None) -> list[Person]:
        """Everyone, in order of arrival, or only the one of that name."""
        with self.reading() as store:
            where, names = ("1", []) if name is None else ("name = ?", [name])
            rows = store.execute(f"SELECT * FROM people WHERE {where} ORDER BY rowid", names)
            return [Person(n, role, at, cells and json.loads(cells)) for n, role, at, cells in rows]

    def list_subjects(self, task: Task, who: str | None = None) -> list[tuple[str, str]]:
        """Who made each entry, and about what, from the first to the last."""
        with self.reading() as store:
            where, names = ("1", []) if who is None else ("who = ?", [who])
            query = f"SELECT who, subject FROM entries WHERE task = ? AND {where} ORDER BY rowid"
            return store.execute(query, [task, *names]).fetchall()

    def find(self, who: str, task: Task, subject: str) -> Entry | None:
        with self.reading() as store:
            found = _select(store, "who = ? AND task = ? AND subject = ?", who, task, subject)
        return found[0] if found else None

    def list_erased(self) -> set[str]:
        with self.reading() as store:
            return Received(retracted=_select_retracted(store)).erased

    def add(self, *entries: Entry) -> bool:
        """One person's entries, unless the first is there already, or they were just erased."""
        with self.writing() as store:
            who, known = entries[0].who, "SELECT 1 FROM people WHERE name = ?"
            erased = who != RESEARCHER and not store.execute(known, [who]).fetchone()
            if erased or _select(store, "who = ? AND task = ? AND subject = ?", *entries[0][:3]):
                return False
            for _, task, subject, cells in entries:
                row = who, task, subject, json.dumps(cells)
                store.execute("INSERT INTO entries VALUES (?, ?, ?, ?)", row)
                store.execute("DELETE FROM retracted WHERE cells = ?", row[3:])
        return True

    def retract(self, who: str, subject: str) -> None:
        """Take back all that someone said of a file."""
        with self.writing() as store:
            where = "who = ? AND subject = ?"
            _retract(store, (each.cells for each in _select(store, where, who, subject)))
            store.execute(f"DELETE FROM entries WHERE {where}", (who, subject))

    def erase(self, person: Person) -> None:
        """Forget someone, and all that was said of their pictures, but for what is to go."""
        with self.writing() as store:
            own = _select(store, "who = ? AND task IN ('drawing', 'copy')", person.name)
            files = [each.cells["file"] for each in own if "file" in each.cells]
            store.execute("DELETE FROM retracted WHERE instr(cells, ?)", [person.name])
            _retract(store, [{person.role: person.name}, *({"file": file} for file in files)])
            store.execute("DELETE FROM entries WHERE who = ?", [person.name])
            store.executemany("DELETE FROM entries WHERE subject = ?", [[file] for file in files])
            store.execute("DELETE FROM people WHERE name = ?", [person.name])


def _retract(store: sqlite3.Connection, rows: Iterable[Row]) -> None:
    store.executemany("INSERT OR IGNORE INTO retracted VALUES (?)", ([json.dumps(r)] for r in rows))


def _select(store: sqlite3.Connection, where: str, *values: str) -> list[Entry]:
    rows = store.execute(f"SELECT * FROM entries WHERE {where} ORDER BY rowid", values).fetchall()
    return [Entry(who, task, subject, json.loads(cells)) for who, task, subject, cells in rows]


def _select_retracted(store: sqlite3.Connection) -> list[Row]:
    return [json.loads(cells) for (cells,) in store.execute("SELECT cells FROM retracted")]
