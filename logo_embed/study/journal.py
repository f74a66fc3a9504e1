"""The one way to add to a study: in turn, and whole or not at all, whatever stops the process.

Pictures and rows cannot arrive in one step, so a journal in the study says how far they are:

1. It lists the pictures as `placing`, and they are moved in. Readers pass over them, and if the
   adding goes no further, they are taken out again.
2. It drops that list and gains the `rows`, in one write. Now the study has both, because readers
   take the table and the journal's rows together.
3. The rows are merged into the table, as soon as no spreadsheet has it open, and the journal goes.

What the pages receive is in `received.py`'s record first, and `updating.py` merges it under the
same lock. Readers take no lock and write nothing.
"""

import itertools
import json
import logging
import os
import shutil
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from logo_embed.errors import StudyError, WriteError
from logo_embed.files import drafting, locked, write_durably, writing_to
from logo_embed.provenance import digest_file, stamp_file
from logo_embed.study.catching_up import RATINGS, catch_up
from logo_embed.study.folders import Layout, find_table, list_tables, read_layout
from logo_embed.study.names import count_of
from logo_embed.study.received import RECEIVED, Received
from logo_embed.study.records import Caution, caution_about
from logo_embed.study.table_files import (
    name_replacement,
    new_table,
    read_own_table,
    replace_table,
)
from logo_embed.study.tables.appending import append_rows
from logo_embed.study.tables.joining import join
from logo_embed.study.tables.table import Row, TableFile

_log = logging.getLogger(__name__)

_JOURNAL, _LOCK, _DRAFTS = ".journal.json", ".adding.lock", ".adding"


@dataclass(frozen=True, kw_only=True)
class Snapshot:
    """A study's folders and table as they were at one moment, with all that the journal adds."""

    layout: Layout
    table: TableFile | StudyError | None  # The error, if it cannot be opened.
    received: Received  # The table has caught up with it.
    problems: list[str]  # Files that have no place.
    cautions: list[Caution]


@dataclass(kw_only=True)
class Addition:
    """What to add. `pictures` maps a new file, relative to the study, to its draft."""

    folder: Path  # For the drafts.
    pictures: dict[str, Path] = field(default_factory=dict)
    rows: list[Row] = field(default_factory=list)

    def draft(self, content: bytes) -> Path:
        """Write a picture out of sight. The next one overwrites it, unless `pictures` has it."""
        path = self.folder / str(len(self.pictures))
        with writing_to(self.folder.parent):
            path.write_bytes(content)
        return path


@dataclass(frozen=True, kw_only=True)
class _Journal:
    rows: list[Row] = field(default_factory=list)
    placing: dict[str, str] = field(default_factory=dict)  # Each picture's digest.
    folders: list[str] = field(default_factory=list)  # Those that are being made for them.
    # The table whose replacement holds the rows. Once that is gone, it has become the table.
    merging: str | None = None

    @classmethod
    def read(cls, root: Path) -> Self:
        try:
            journal = cls(**json.loads((root / _JOURNAL).read_bytes()))
            cells = (cell for row in (journal.placing, *journal.rows) for cell in row.values())
            if not all(
                type(text) is str for text in (*cells, *journal.folders, journal.merging or "")
            ):
                raise ValueError("it holds something that is not text")
        except FileNotFoundError, NotADirectoryError:
            return cls()
        except (OSError, ValueError, TypeError, AttributeError) as error:
            raise StudyError(
                f"{root / _JOURNAL}: the study's journal cannot be read ({error}). Copy it again, "
                "or delete it and repeat the last import."
            ) from error
        if journal.merging and not name_replacement(root / journal.merging).exists():
            return cls()
        return journal

    def write(self, root: Path) -> None:
        if not (self.rows or self.placing):
            (root / _JOURNAL).unlink(missing_ok=True)
            return
        with writing_to(root):
            write_durably(name_replacement(root / _JOURNAL), json.dumps(vars(self)).encode())
            name_replacement(root / _JOURNAL).replace(root / _JOURNAL)


def take_snapshot(root: Path, table: Path | None = None) -> Snapshot:
    """`table` is one to read in place of the study's own."""
    while True:
        stamps = _stamp(root)
        journal, problems = _Journal.read(root), list[str]()
        layout = read_layout(root, problems)
        found: TableFile | StudyError | None
        try:
            found = _open_table(root, table, journal)
        except StudyError as error:
            found = error
        if _stamp(root) == stamps:
            break
    # After the folders were listed, so that it has the row of each picture that they hold.
    received, late, stale = Received.read(root), 0, 0
    for file in list(filter(received.is_erased, layout.drawings if received.erased else ())):
        del layout.drawings[file]
    if not isinstance(found, StudyError) and _is_own(root, table):
        try:
            caught_up, late, stale = catch_up(found or new_table(root), RATINGS, received, layout)
            found = caught_up if found or late else None
        except StudyError as error:
            found = StudyError(f"{error} The rows in {root / RECEIVED} wait for it.")
    placing = [file for file in journal.placing if layout.drawings.pop(file, None)]
    cautions = [
        *caution_about(
            "Drawings ({}) are left out, because their import is not finished. If it was stopped, "
            "run it again.",
            placing,
        ),
        *caution_about(
            f"Rows ({{}}) are not in the table yet, and are read from {_JOURNAL}. "
            "To move them into it, repeat the last import, with the table closed.",
            (row.get("file") or row.get("brand", "") for row in journal.rows),
        ),
    ]
    if late:
        message = (
            f"Rows ({late:,}) that the pages received are not in the table, and are read from "
            f"{RECEIVED}. `collect` or `rate` moves them into it. A deleted row comes back: to "
            "leave one out, exclude its drawing or empty its rating."
        )
        cautions.append(Caution(message=message))
    if stale:
        message = (
            f"Rows ({stale:,}) that were erased or undone are still in the table, though not "
            "read. Before you share it, close it and start `collect` or `rate`, which removes them."
        )
        cautions.append(Caution(message=message))
    return Snapshot(
        layout=layout, table=found, received=received, problems=problems, cautions=cautions
    )


@contextmanager
def adding_to(root: Path) -> Iterator[Addition]:
    """Wait for a study, new or existing, to be free. Then add what the block gathers."""
    with ExitStack() as stack:
        stack.callback(_remove_if_empty, _list_missing(root))
        _wait_for_turn(root, stack)
        _tidy_up(root)
        try:
            with writing_to(root):
                addition = Addition(folder=stack.enter_context(drafting(root / _DRAFTS)))
            yield addition
            _commit(root, addition)
        finally:
            _tidy_up(root)
            _merge_rows(root)


def take_turn(root: Path, stack: ExitStack) -> bool:
    """Hold the study until the stack closes, and tidy it, unless another command has it."""
    try:
        stack.enter_context(locked(root / _LOCK))
    except TimeoutError:
        return False
    _tidy_up(root)
    return True


def _wait_for_turn(root: Path, stack: ExitStack) -> None:
    for attempt in itertools.count():
        # FileNotFoundError: another import made the study's folder, failed, and removed it.
        with writing_to(root), suppress(TimeoutError, FileNotFoundError):
            root.mkdir(parents=True, exist_ok=True)
            stack.enter_context(locked(root / _LOCK))
            return
        if attempt == 20:
            _log.info(f"{root}: waiting for another import to finish.")
        time.sleep(0.05)


def _commit(root: Path, addition: Addition) -> None:
    waiting = _Journal.read(root).rows
    if addition.rows:
        _require_sound(root, addition)
    paths = {root / file: draft for file, draft in addition.pictures.items()}
    for path in filter(os.path.lexists, paths):
        raise StudyError(f"{path}: it appeared meanwhile, so nothing was added. Try again.")
    folders = [each for parent in {path.parent for path in paths} for each in _list_missing(parent)]
    _Journal(
        rows=waiting,
        placing={file: digest_file(draft) for file, draft in addition.pictures.items()},
        folders=[folder.relative_to(root).as_posix() for folder in folders],
    ).write(root)
    for path, draft in paths.items():
        with writing_to(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(draft, name_replacement(path))
            name_replacement(path).replace(path)
    _Journal(rows=waiting + addition.rows).write(root)


def _require_sound(root: Path, addition: Addition) -> None:
    """Raise StudyError if the rows would change an old one, or be a problem themselves."""
    snapshot = take_snapshot(root)
    if isinstance(snapshot.table, StudyError):
        raise snapshot.table
    layout = snapshot.layout
    for file in addition.pictures:
        layout.drawings[file] = layout.add_brand(Path(file).parent.name)
    try:
        _, before, after = append_rows(snapshot.table or new_table(root), addition.rows)
        old, new = list[str](), list[str]()
        join(layout, before, old, skip_missing=True)
        join(layout, after, new, skip_missing=True)
        for problem in itertools.filterfalse(set(old).__contains__, new):
            raise StudyError(problem)
    except StudyError as error:
        raise StudyError(f"Nothing was imported. With the new rows: {error}") from error


def _tidy_up(root: Path) -> None:
    """Leave nothing of an adding but its finished work, however far it came."""
    journal = _Journal.read(root)
    if journal.placing:
        # Only the study's own drawings, and only as they were put there.
        for file in journal.placing.keys() & read_layout(root, []).drawings.keys():
            if digest_file(root / file) == journal.placing[file]:
                (root / file).unlink()
        for file in journal.placing:
            name_replacement(root / file).unlink(missing_ok=True)
        _remove_if_empty(root / folder for folder in journal.folders)
    if journal.placing or journal.merging or not journal.rows:
        _Journal(rows=journal.rows).write(root)
    # Only now: while the journal says `merging`, a missing replacement means that it was merged.
    for path in (root / _JOURNAL, new_table(root).path, *list_tables(root)):
        name_replacement(path).unlink(missing_ok=True)
    shutil.rmtree(root / _DRAFTS, ignore_errors=True)


def _merge_rows(root: Path) -> None:
    """Bring the table up to date if that is safe, and otherwise say that the rows are waiting."""
    if not (rows := _Journal.read(root).rows):
        return
    try:
        table = read_own_table(root)

        def note_and_read() -> TableFile:
            _Journal(rows=rows, merging=table.path.name).write(root)
            return read_own_table(root)

        try:
            replace_table(table, append_rows(table, rows).file, note_and_read)
        finally:
            with writing_to(table.path):
                _tidy_up(root)
    except (StudyError, WriteError) as error:
        _log.warning(
            f"{error} Until the next import, {count_of(len(rows), 'new row')} will be kept in "
            f"{root / _JOURNAL}, and read from there."
        )


def _is_own(root: Path, given: Path | None) -> bool:
    return not given or given.resolve() in [path.resolve() for path in list_tables(root)]


def _open_table(root: Path, given: Path | None, journal: _Journal) -> TableFile | None:
    if not journal.rows:
        path = given or find_table(root)
        return TableFile.read(path) if path else None
    if given and not _is_own(root, given):
        return TableFile.read(given)
    table = TableFile.read(given) if given else read_own_table(root)
    try:
        return replace(append_rows(table, journal.rows).file, waiting=len(journal.rows))
    except StudyError as error:
        raise StudyError(
            f"{root / _JOURNAL}: its rows need the table to have a sound header, with the columns "
            f'"file" and "rating". Put that back, and repeat the last import. {error}'
        ) from error


def _stamp(root: Path) -> list[object]:
    """It changes with every step of an adding."""
    return [stamp_file(path) for path in (root, root / _JOURNAL, *list_tables(root))]


def _list_missing(folder: Path) -> list[Path]:
    return [path for path in (folder, *folder.parents) if not path.exists()]


def _remove_if_empty(folders: Iterable[Path]) -> None:
    for folder in sorted(folders, reverse=True):
        with suppress(OSError):
            folder.rmdir()
