"""Open a study's tables, and replace one without losing what a spreadsheet does to it."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path

from logo_embed.errors import StudyError
from logo_embed.files import write_durably, writing_to
from logo_embed.study.folders import find_entry, find_table
from logo_embed.study.tables.table import TableFile


def new_table(root: Path) -> TableFile:
    """The table of a study that has none yet."""
    return TableFile(root / "ratings.csv", b"")


def read_own_table(root: Path) -> TableFile:
    path = find_table(root)
    return TableFile.read(path) if path else new_table(root)


def open_other_table(folder: Path, name: str) -> TableFile:
    """A table other than the ratings', which is empty if the folder has none of that name."""
    path = find_entry(folder, name)
    return TableFile.read(path) if path else TableFile(folder / name, b"")


def replace_table(old: TableFile, new: TableFile, read_again: Callable[[], TableFile]) -> None:
    """Unless it is open, or has changed by the time that its replacement is written."""
    _require_closed(old.path)
    with writing_to(old.path):
        write_durably(replacement := name_replacement(old.path), new.content)
        if old.content:
            shutil.copymode(old.path, replacement)
        if read_again() != old:
            raise StudyError(f"{old.path}: it was saved just now.")
        _require_closed(old.path)
        replacement.replace(old.path.resolve())


def name_replacement(path: Path) -> Path:
    """Where to write what will be renamed to `path`: beside it, even if a link leads there."""
    real = Path(os.path.realpath(path))
    return real.with_name(f".{real.name}.new")


def _require_closed(table: Path) -> None:
    """Excel and LibreOffice leave a file beside an open table. Saving there would drop our rows."""
    real = table.resolve()
    for sign in (real.with_name(f"~${real.name}"), real.with_name(f".~lock.{real.name}#")):
        if sign.exists():
            raise StudyError(
                f"{table}: a spreadsheet has it open. Close it or, if none has, delete {sign}."
            )
