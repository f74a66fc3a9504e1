"""Results that are slow to make, kept in the user's cache folder under digests of their causes.

The cache only ever saves time. One that is damaged is started afresh, and one that cannot be
written is done without.
"""

import logging
import sqlite3
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from functools import cache
from itertools import batched
from pathlib import Path

MOST_BYTES = 2_000_000_000  # Beyond this, the results that were kept first go.

_AT_ONCE = 256  # Keys.

_log = logging.getLogger(__name__)


def find_cache_folder() -> Path:
    from platformdirs import user_cache_path

    return user_cache_path("logo-embed", appauthor=False)


def remember(key: str, make: Callable[[], bytes]) -> bytes:
    """What was kept under the key, or else what `make` gives, which is then kept."""
    return remember_each([key], lambda _: [make()])[0]


def remember_each(keys: Sequence[str], make: Callable[[list[int]], Iterable[bytes]]) -> list[bytes]:
    """The same for many. `make` is given the places of the keys that are new, if there are any."""
    known = {k: kept for k, kept in zip(keys, look_up(keys), strict=True) if kept is not None}
    if new := {key: place for place, key in enumerate(keys) if key not in known}:
        keep(made := dict(zip(new, make(list(new.values())), strict=True)))
        known |= made
    return [known[key] for key in keys]


def look_up(keys: Iterable[str]) -> Iterator[bytes | None]:
    """What is kept under each key, if it is whole. Only a few values are in memory at once."""
    query = "SELECT value, crc FROM results WHERE key = ?"
    for some in batched(keys, _AT_ONCE, strict=False):
        found = {}
        with _opening() as store:
            for key in some:
                row = store.execute(query, [key]).fetchone()
                if row and isinstance(row[0], bytes) and zlib.crc32(row[0]) == row[1]:
                    found[key] = row[0]
        yield from map(found.get, some)


def keep(values: Mapping[str, bytes]) -> None:
    with _opening() as store:
        rows = ((key, zlib.crc32(value), value) for key, value in values.items())
        store.executemany("REPLACE INTO results VALUES (?, ?, ?)", rows)
        used = """SELECT (page_count - freelist_count) * page_size
            FROM pragma_page_count, pragma_freelist_count, pragma_page_size"""
        oldest = (
            "DELETE FROM results WHERE rowid IN (SELECT rowid FROM results ORDER BY 1 LIMIT 16)"
        )
        while store.execute(used).fetchone()[0] > MOST_BYTES and store.execute(oldest).rowcount:
            pass


@contextmanager
def _opening() -> Iterator[sqlite3.Connection]:
    """One transaction, whose failure is no failure of the caller's."""
    file = find_cache_folder() / "results.sqlite"
    try:
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        store = _connect(file)
    except (OSError, sqlite3.Error) as error:
        _give_up(file, error)
        store = _connect(":memory:")
    try:
        with closing(store), store:
            yield store
    except sqlite3.Error as error:
        _give_up(file, error)


def _connect(file: Path | str) -> sqlite3.Connection:
    store = sqlite3.connect(file, timeout=20)
    try:
        # No waiting for the disk: what a power cut damages is only made again.
        store.execute("PRAGMA synchronous = OFF")
        store.execute("CREATE TABLE IF NOT EXISTS results (key TEXT UNIQUE, crc INT, value BLOB)")
    except sqlite3.Error:
        store.close()
        raise
    return store


def _give_up(file: Path, error: Exception) -> None:
    if getattr(error, "sqlite_errorcode", 0) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
        with suppress(OSError):
            return file.unlink(missing_ok=True)
    _warn_once(f"{file}: the cache cannot be used ({error}), so the next call will be slow too.")


@cache
def _warn_once(message: str) -> None:
    _log.warning(message)
