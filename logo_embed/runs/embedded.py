"""Embed picture files with a version, and write the embeddings out."""

import csv
import logging
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from logo_embed.errors import StudyError, UsageError
from logo_embed.files import replacing, require_writable
from logo_embed.pictures.decoding import read_picture
from logo_embed.runs.numbering import EXTRAS
from logo_embed.runs.version import Version
from logo_embed.study.folders import find_pictures, is_picture, is_ratings_table
from logo_embed.study.names import as_spreadsheet_text
from logo_embed.study.outputs import require_outside_studies, require_replaceable
from logo_embed.study.problems import stop_on
from logo_embed.study.reading import PathLike

_log = logging.getLogger(__name__)

_MARKS = {".csv": b"file,e0,", ".npz": b"files.npy"}  # What ours have near their start.


@dataclass(frozen=True, kw_only=True)
class Embedded:
    """One row of `embeddings`, of length 1, for each of `files`."""

    files: list[str]
    embeddings: np.ndarray
    simulated: bool  # Whether the model learnt from simulated drawings.


def embed_files(version: Version, files: list[Path]) -> Embedded:
    """Raises StudyError, naming the files that cannot be read."""
    failures: dict[Path, str] = {}
    batches = [version.grader.embed(each) for _, each, _ in version.read_features(files, failures)]
    stop_on(list(failures.values()))
    return Embedded(
        files=[file.as_posix() for file in files],
        embeddings=np.concatenate(batches),
        simulated=version.simulated,
    )


def check_embeddings_file(out: Path) -> None:
    """Raise unless embeddings can go there, and be taken for nothing else."""
    if out.suffix.lower() not in _MARKS or out.is_dir():
        raise UsageError(f"{out}: give a file whose name ends in .npz or .csv.")
    if out.resolve().parent.name == EXTRAS:
        raise UsageError(f"{out}: this folder is part of a version. Write somewhere else.")
    if is_ratings_table(out.name):
        raise UsageError(f"{out}: a study reads this name as its ratings. Give --out another name.")
    require_outside_studies(out)
    require_replaceable(out, _MARKS[out.suffix.lower()], "--out")
    require_writable(out.parent)


def write_embeddings(embedded: Embedded, out: Path) -> None:
    with replacing(out) as draft:
        if out.suffix.lower() == ".npz":
            with draft.open("wb") as file:
                np.savez(file, **vars(embedded))
            return
        with draft.open("w", newline="", encoding="utf-8", errors="surrogateescape") as table:
            writer = csv.writer(table)
            writer.writerow(["file", *(f"e{i}" for i in range(embedded.embeddings.shape[1]))])
            for name, values in zip(embedded.files, embedded.embeddings, strict=True):
                writer.writerow([as_spreadsheet_text(name), *values])


def list_pictures(paths: PathLike | Iterable[PathLike]) -> list[Path]:
    """The files given, and every picture under the folders given, each once."""
    given = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    if not given:
        raise UsageError("No picture was given. Give pictures, or folders of them.")
    return list(dict.fromkeys(file for path in given for file in _list_under(Path(path))))


def _list_under(path: Path) -> list[Path]:
    if not path.exists():
        raise StudyError(f"{path}: there is no such file or folder. Check its name.")
    if not path.is_dir():
        return [path]
    if not (files := list(filter(_is_wanted, find_pictures(path)))):
        raise StudyError(f"{path}: the folder holds no pictures. Give one that does.")
    return files


def _is_wanted(file: Path) -> bool:
    """A file in a folder is passed over only if neither its name nor its content is a picture's."""
    if not is_picture(file.name):
        try:
            read_picture(file)
        except StudyError:
            _log.warning(f"{file}: left out, as it is not a picture.")
            return False
    return True
