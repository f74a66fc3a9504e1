"""The SQLite files that the pages keep in a study."""

import json
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from logo_embed.errors import StudyError, WriteError
from logo_embed.files import explain_write_failure

_FORMAT = 1


@dataclass
class Database:
    """An SQLite file that threads share. A transaction is on the disk by the time that it ends."""

    path: Path
    schema: str
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def __post_init__(self) -> None:
        with _explaining(self.path):
            self.path.parent.mkdir(exist_ok=True)
            self._store = _connect(self.path)
            self._store.execute("PRAGMA secure_delete = ON")
            if not _read_format(self._store, self.path):
                self._store.executescript(
                    f"BEGIN IMMEDIATE; {self.schema} PRAGMA user_version = {_FORMAT}; COMMIT;"
                )

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        with self._lock, _explaining(self.path):
            yield self._store

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        with self.reading() as store, store:
            store.execute("BEGIN IMMEDIATE")
            yield store

    def close(self) -> None:
        with self._lock:
            self._store.close()


@contextmanager
def open_copy(path: Path) -> Iterator[sqlite3.Connection | None]:
    """A copy in memory, since nobody can save while the file is read. None if it holds nothing."""
    with _explaining(path), closing(sqlite3.connect(":memory:")) as copy:
        if path.exists():
            with closing(_connect(path)) as store:
                store.backup(copy)
        yield copy if _read_format(copy, path) else None


def _connect(path: Path) -> sqlite3.Connection:
    # Not WAL, which fails on network drives and lets no one read a study that is read-only.
    return sqlite3.connect(path, timeout=30, isolation_level=None, check_same_thread=False)


def _read_format(store: sqlite3.Connection, path: Path) -> int:
    """0 for a file that is still empty."""
    if (found := store.execute("PRAGMA user_version").fetchone()[0]) > _FORMAT:
        raise StudyError(f"{path}: a newer logo-embed wrote this. Upgrade to open the study.")
    return found


@contextmanager
def _explaining(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise explain_write_failure(path, error) from error
    except sqlite3.OperationalError as error:
        raise WriteError(
            f"{path}: it cannot be used ({error}). Check the disk's room and its permissions."
        ) from error
    except (sqlite3.Error, json.JSONDecodeError) as error:
        raise StudyError(
            f"{path}: the file is damaged ({error}). Copy it again. If you delete it instead, the "
            "tables keep what they have, but nobody can carry on where they stopped."
        ) from error
