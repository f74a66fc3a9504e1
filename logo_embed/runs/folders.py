"""A run is a folder of numbered versions. TF Serving loads a number as soon as it appears."""

import errno
import os
import shutil
import uuid
from collections.abc import Callable
from pathlib import Path

from logo_embed.errors import RunError
from logo_embed.files import require_writable

EXTRAS = "assets.extra"


def find_version(run: Path) -> Path:
    """The folder of a run's newest version, or `run` itself if it is a version."""
    if (run / EXTRAS).is_dir():
        return run
    if not run.is_dir():
        raise RunError(f"{run}: there is no such folder. Give a run that `train` has written.")
    if not (numbers := _numbers(run)):
        raise RunError(f"{run}: the folder holds no version. Give a run that `train` has written.")
    return run / max(numbers, key=int)


def prepare_run(run: Path) -> None:
    """Find out now, not after training, whether a version can be added here."""
    if (run / EXTRAS).is_dir():
        raise RunError(f"{run}: this is a version, not a run. Give {run.parent} to add the next.")
    require_writable(run)


def add_version(run: Path, write: Callable[[Path], None]) -> Path:
    """Have `write` fill a hidden folder, and only then give it the run's next number."""
    draft = run / f".saving-{uuid.uuid4().hex}"
    (draft / EXTRAS).mkdir(parents=True)
    try:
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
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _numbers(run: Path) -> list[str]:
    return [path.name for path in run.iterdir() if path.name.isascii() and path.name.isdigit()]
