"""Open a user's study or the built-in one, and write the built-in one out."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Unpack

from logo_embed.errors import StudyError, UsageError
from logo_embed.pictures.framing import Framing
from logo_embed.runs.version import Version
from logo_embed.study.framed import inspect_pictures
from logo_embed.study.problems import stop_on
from logo_embed.study.reading import Reading as Reading
from logo_embed.study.reading import inspect_study, read_study
from logo_embed.study.records import Study

PathLike = str | os.PathLike[str]


def example(folder: PathLike) -> Study:
    """Write the built-in, simulated study into a new or empty folder."""
    from logo_embed.simulated.writing import write_study

    root = Path(folder)
    if root.exists() and (not root.is_dir() or any(root.iterdir())):
        raise StudyError(f"{root}: something is there already. Give a new or empty folder.")
    root.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".writing-", dir=root) as draft:
        write_study(Path(draft))
        for path in list(Path(draft).iterdir()):
            path.rename(root / path.name)
    return read_study(root)


@contextmanager
def open_study(
    data: PathLike | None, version: Version | None = None, **reading: Unpack[Reading]
) -> Iterator[Study]:
    """The study in `data`, or else the built-in one, whose files last as long as the block.

    Raises StudyError with the problems that `check` would list. If the folders and the table have
    none, the pictures are left for `frame_study` to check, so that each is decoded once.
    """
    with locate_study(data, version) as root:
        study, problems = inspect_study(root, **reading)
        if problems:
            inspect_pictures(study, Framing(), problems)
            stop_on(problems)
        yield study


@contextmanager
def locate_study(data: PathLike | None, version: Version | None = None) -> Iterator[Path]:
    """The folder `data`, or else one that holds the built-in study as long as the block lasts."""
    if data is not None:
        yield Path(data)
        return
    if version and not version.simulated:
        raise UsageError("This run was not trained on the built-in study. Name yours with --data.")
    with tempfile.TemporaryDirectory(prefix="logo-embed-") as folder:
        yield example(folder).root


def require_references(study: Study) -> None:
    """Raise StudyError unless the study has the true logos."""
    if not study.references:
        raise StudyError(
            f"{study.root}: grading needs the true logos. Put each at references/<brand>.png, "
            "with the drawings in drawings/<brand>."
        )
