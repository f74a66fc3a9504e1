"""Gather an import out of sight, then move it into the study whole or not at all."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from copy import deepcopy
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from logo_embed.errors import StudyError
from logo_embed.files import replacing
from logo_embed.importers.existing import ExistingStudy, Row, read_if_there, read_sound_table
from logo_embed.pictures.decoding import read_picture
from logo_embed.study.tables.appending import append_to_text
from logo_embed.study.tables.joining import join
from logo_embed.study.tables.table import Table


@dataclass(kw_only=True)
class Stage:
    """`files` maps a new drawing's place in the study to its draft. `rows` are for the table."""

    folder: Path
    files: dict[str, Path] = field(default_factory=dict)
    rows: list[Row] = field(default_factory=list)

    def draft(self, content: bytes) -> tuple[Path, np.ndarray]:
        """A picture's file and pixels. It lasts until the next draft, unless put in `files`."""
        path = self.folder / str(len(self.files))
        path.write_bytes(content)
        try:
            return path, read_picture(path)
        except StudyError as error:
            raise StudyError(str(error).removeprefix(f"{path}: ")) from error


@contextmanager
def staging(existing: ExistingStudy) -> Iterator[Stage]:
    """The table comes last, so even a killed process leaves no row without its file."""
    with ExitStack() as undo:
        _make_folder(existing.root, undo)
        with tempfile.TemporaryDirectory(prefix=".importing-", dir=existing.root) as folder:
            stage = Stage(folder=Path(folder))
            yield stage
            table = _draft_table(existing, stage) if stage.rows else None
            for file, draft in stage.files.items():
                path = existing.root / file
                _make_folder(path.parent, undo)
                if os.path.lexists(path):
                    raise _changed(path)
                undo.callback(path.unlink, missing_ok=True)
                shutil.move(draft, path)
            if table:
                _replace_table(existing, table)
            undo.pop_all()


def _make_folder(folder: Path, undo: ExitStack) -> None:
    if not folder.is_dir():
        _make_folder(folder.parent, undo)
        folder.mkdir(exist_ok=True)
        undo.callback(_remove_if_empty, folder)


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


def _draft_table(existing: ExistingStudy, stage: Stage) -> Path:
    """The table with the new rows, read back to prove that it says all that it said before."""
    path, before = existing.table_path, existing.table_bytes
    if before.startswith(b"PK"):
        from logo_embed.study.tables.worksheets import append_to_workbook

        content = append_to_workbook(path, before, stage.rows)
    else:
        content = append_to_text(path, before, stage.rows)
    draft = stage.folder / path.name
    draft.write_bytes(content)
    try:
        table = read_sound_table(draft)
        kept = all(table.rows.get(line) == row for line, row in existing.table.rows.items())
        if kept:
            _require_no_new_problem(existing, stage, replace(table, path=path))
    except StudyError as error:
        cause = str(error).replace(str(draft), str(path))
        raise StudyError(f"Nothing was imported. With the new rows: {cause}") from error
    if not kept or len(table.rows) != len(existing.table.rows) + len(stage.rows):
        raise StudyError(
            f"{path}: rows cannot be added without changing what it says, so nothing was imported. "
            'Save it again as "CSV UTF-8".'
        )
    return draft


def _require_no_new_problem(existing: ExistingStudy, stage: Stage, table: Table) -> None:
    layout = deepcopy(existing.layout)
    for file in stage.files:
        layout.drawings[file] = layout.add_brand(Path(file).parent.name)
    before: list[str] = []
    after: list[str] = []
    join(layout, existing.table, before, skip_missing=True)
    join(layout, table, after, skip_missing=True)
    if len(after) > len(before):
        raise StudyError(next(problem for problem in after if problem not in before))


def _replace_table(existing: ExistingStudy, draft: Path) -> None:
    path = existing.table_path.resolve()
    if read_if_there(path) != existing.table_bytes:
        raise _changed(existing.table_path)
    if path.exists():
        shutil.copymode(path, draft)
    with replacing(path) as beside:  # The table may be a link to another disk.
        shutil.move(draft, beside)


def _changed(path: Path) -> StudyError:
    return StudyError(
        f"{path}: it changed during the import, so nothing was imported. Run one import at a time."
    )
