"""Open a user's study or the built-in one, and write the built-in one out."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypedDict

from logo_embed.errors import StudyError, UsageError
from logo_embed.runs.version import Version
from logo_embed.study.reading import read_study
from logo_embed.study.records import Study

PathLike = str | os.PathLike[str]


class Reading(TypedDict, total=False):
    """How to read a study. Every function that takes `data` takes these keywords too."""

    ratings: PathLike | None  # A table to use in place of the study's own.


def example(folder: PathLike) -> Study:
    """Write the built-in, simulated study into a new or empty folder."""
    from logo_embed.study.simulated import write_study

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
    data: PathLike | None, version: Version | None = None, *, ratings: PathLike | None = None
) -> Iterator[Study]:
    """The study in `data`, or else the built-in one, whose files last as long as the block."""
    table = None if ratings is None else Path(ratings)
    if data is not None:
        yield read_study(Path(data), ratings=table)
        return
    if version and not version.simulated:
        raise UsageError("This run was not trained on the built-in study. Name yours with --data.")
    with tempfile.TemporaryDirectory(prefix="logo-embed-") as folder:
        study = example(folder)
        yield read_study(study.root, ratings=table) if table else study


def require_references(study: Study) -> None:
    """Raise StudyError unless the study has the true logos."""
    if not study.references:
        raise StudyError(
            f"{study.root}: grading needs the true logos. Put each at references/<brand>.png, "
            "with the drawings in drawings/<brand>."
        )
