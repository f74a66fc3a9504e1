"""What the collecting and rating pages have received, in an SQLite file in the study.

It is the record that the tables are made from, and it is kept after they have been. So a row that
a spreadsheet saves over is not lost: a table is caught up whenever it is read or updated.
"""

import json
import sqlite3
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple, Self

from logo_embed.study.database import Database, open_copy
from logo_embed.study.tables.table import Row

RECEIVED = ".received/received.sqlite"
RESEARCHER = "researcher"  # Who makes exclusions.
_SCHEMA = """
    CREATE TABLE IF NOT EXISTS people (name TEXT PRIMARY KEY, role TEXT, joined REAL, cells TEXT);
    CREATE TABLE IF NOT EXISTS entries (
        who TEXT, task TEXT, subject TEXT, cells TEXT, filed INTEGER, UNIQUE (who, task, subject));
    CREATE TABLE IF NOT EXISTS erased (name TEXT PRIMARY KEY);
    CREATE TABLE IF NOT EXISTS retracted (cells TEXT PRIMARY KEY);
"""
_ABOUT = """:name IN (json_extract(cells, '$.participant'), json_extract(cells, '$.rater'))
    OR instr(json_extract(cells, '$.file'), '/' || :name || '.')"""

Role = Literal["participant", "rater"]
Task = Literal["drawing", "copy", "rating", "answers", "exclusion"]


class Entry(NamedTuple):
    """One row for a table. A person makes at most one for each task and subject."""

    who: str
    task: Task
    subject: str  # The brand that was drawn, or the file that was judged.
    cells: Row  # With an empty "file" where nothing was drawn.
    filed: bool = False  # Whether it has ever been in its table.


class Person(NamedTuple):
    name: str  # A pseudonym.
    role: Role
    joined: float  # In seconds since 1970.
    cells: Row | None  # Their answers to the study's questions, once they have given them.


@dataclass(frozen=True)
class Received:
    entries: Sequence[Entry] = ()
    retracted: Sequence[Row] = ()  # Any row with all the cells of one of these is taken back.
    erased: Set[str] = frozenset()  # The pseudonyms of those who have withdrawn.

    @classmethod
    def read(cls, root: Path) -> Self:
        with open_copy(root / RECEIVED) as store:
            if not store:
                return cls()
            retracted = [json.loads(cells) for (cells,) in store.execute("SELECT * FROM retracted")]
            return cls(_select(store, "1"), retracted, _select_erased(store))

    def is_erased(self, name: str) -> bool:
        return find_pseudonym(name) in self.erased


def find_pseudonym(name: str) -> str:
    """That of a person, or of the maker of a file that is called by it, wherever that is."""
    return name.replace("\\", "/").rpartition("/")[2].partition(".")[0]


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
            return _select_erased(store)

    def add(self, *entries: Entry, replacing: bool = False) -> bool:
        """One person's entries, unless they were just erased, or the first is there already."""
        who, task, subject, *_ = entries[0]
        where, key = "who = ? AND task = ? AND subject = ?", (who, task, subject)
        with self.writing() as store:
            if replacing:
                _retract(store, where, *key)
            known = store.execute("SELECT 1 FROM people WHERE name = ?", [who]).fetchone()
            if not (known or who == RESEARCHER) or _select(store, where, *key):
                return False
            for row in ((*each[:3], json.dumps(each.cells)) for each in entries):
                store.execute("INSERT INTO entries VALUES (?, ?, ?, ?, 0)", row)
                store.execute("DELETE FROM retracted WHERE cells = ?", row[3:])
        return True

    def mark_filed(self, entries: Iterable[Entry]) -> None:
        with self.writing() as store:
            store.executemany(
                "UPDATE entries SET filed = 1 WHERE (who, task, subject, cells) = (?, ?, ?, ?)",
                ((*each[:3], json.dumps(each.cells)) for each in entries),
            )

    def retract(self, who: str, subject: str) -> None:
        """Take back all that someone sent about a subject."""
        with self.writing() as store:
            _retract(store, "who = ? AND subject = ?", who, subject)

    def erase(self, name: str) -> None:
        """Forget someone, and all that was said of their pictures. Only the pseudonym is kept."""
        with self.writing() as store:
            if store.execute("DELETE FROM people WHERE name = ?", [name]).rowcount:
                store.execute("INSERT INTO erased VALUES (?)", [name])
                for table in ("entries", "retracted"):
                    store.execute(f"DELETE FROM {table} WHERE {_ABOUT}", {"name": name})


def _retract(store: sqlite3.Connection, where: str, *values: str) -> None:
    store.execute(
        f"INSERT OR IGNORE INTO retracted SELECT cells FROM entries WHERE {where}", values
    )
    store.execute(f"DELETE FROM entries WHERE {where}", values)


def _select(store: sqlite3.Connection, where: str, *values: str) -> list[Entry]:
    rows = store.execute(f"SELECT * FROM entries WHERE {where} ORDER BY rowid", values).fetchall()
    # In one call, which is several times as fast as one for each row.
    parsed = json.loads(f"[{','.join(row[3] for row in rows)}]")
    return [
        Entry(who, task, of, cells, bool(filed))
        for (who, task, of, _, filed), cells in zip(rows, parsed, strict=True)
    ]


def _select_erased(store: sqlite3.Connection) -> set[str]:
    return {name for (name,) in store.execute("SELECT * FROM erased")}
