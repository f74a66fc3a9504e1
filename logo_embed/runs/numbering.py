"""A run is a folder of numbered versions. TF Serving loads a number as soon as it appears."""

import errno
import os
import shutil
import uuid
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from logo_embed.errors import RunError
from logo_embed.files import drafting, locked, require_writable
from logo_embed.study.outputs import require_outside_studies

EXTRAS = "assets.extra"


def find_version(run: Path) -> Path:
    """The folder of a run's newest version, or `run` itself if it is a version."""
    if _is_version(run):
        return run
    if not run.is_dir():
        raise RunError(f"{run}: there is no such folder. Give a run that `train` has written.")
    if not (numbers := _numbers(run)):
        raise RunError(f"{run}: the folder holds no version. Give a run that `train` has written.")
    return run / max(numbers, key=int)


def find_run(run: Path) -> Path:
    """`run` itself, or the run that it is a version of."""
    if not _is_version(run):
        return run
    if not _is_number(run.name) and not _is_number((run := run.resolve()).name):
        raise RunError(
            f"{run}: this version is in no run, so there is nowhere to add the next. "
            "Move it into a new folder, under the name 1, and give that folder."
        )
    return run.parent


def prepare_run(run: Path) -> None:
    """Find out now, not after training, whether a version can be added here."""
    if _is_version(run):
        raise RunError(f"{run}: this is a version, not a run. Give {run.parent} to add the next.")
    require_writable(run)
    require_outside_studies(run)


def add_version(run: Path, write: Callable[[Path], None]) -> Path:
    """Have `write` fill a hidden folder, and only then give it the run's next number."""
    for abandoned in run.glob(f".saving-{'[0-9a-f]' * 32}"):
        # One that is locked is still being written.
        with suppress(OSError), locked(abandoned.with_suffix(".lock")):
            shutil.rmtree(abandoned)
    draft = run / f".saving-{uuid.uuid4().hex}"
    with locked(draft.with_suffix(".lock")), drafting(draft):
        (draft / EXTRAS).mkdir()
        write(draft)
        for file in filter(Path.is_file, draft.rglob("*")):
            with file.open("rb+") as written:
                os.fsync(written.fileno())
        while True:
            try:
                return draft.rename(run / str(max(map(int, _numbers(run)), default=0) + 1))
            except OSError as error:
                # Another process took the number first.
                if error.errno not in (errno.EEXIST, errno.ENOTEMPTY):
                    raise


def _is_version(folder: Path) -> bool:
    return (folder / EXTRAS).is_dir() or (folder / "saved_model.pb").is_file()


def _numbers(run: Path) -> list[str]:
    return [path.name for path in run.iterdir() if _is_number(path.name)]


def _is_number(name: str) -> bool:
    return name.isascii() and name.isdigit()
