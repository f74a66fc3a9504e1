"""Where results may be written: never over a study, nor over a file that is not ours."""

import os
from collections.abc import Mapping
from pathlib import Path

from logo_embed.errors import UsageError
from logo_embed.files import require_writable
from logo_embed.study.catching_up import ANSWERS_FILE
from logo_embed.study.folders import NAMED_FOLDERS, is_ratings_table
from logo_embed.study.records import Study

_PICTURE_FOLDERS = ("drawings", "references", *NAMED_FOLDERS)
_OTHER_FILES = (ANSWERS_FILE, "study.toml")


def check_results_folder(folder: Path, study: Study, marks: Mapping[str, bytes]) -> None:
    """Raise unless files of these names can go there, and replace nothing but earlier results."""
    require_writable(folder)
    for name, mark in marks.items():
        require_outside_studies(folder / name, study.root, study.table)
        require_replaceable(folder / name, mark, "--out")


def is_earlier_output(path: Path, mark: bytes) -> bool:
    """Whether a file has, near its start, the text that ours of that kind always have."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return mark in file.read(256)


def require_replaceable(path: Path, mark: bytes, option: str) -> None:
    """Raise UsageError if there is something at `path` that we did not write."""
    empty = path.is_file() and not path.stat().st_size
    if os.path.lexists(path) and not (empty or is_earlier_output(path, mark)):
        raise UsageError(f"{path}: this holds something else. Give {option} another name.")


def require_outside_studies(out: Path, root: Path | None = None, table: Path | None = None) -> None:
    """Raise UsageError if a file or folder `out` would replace part of a study, or become one.

    `root` and `table` are those that are being read. Any other study that `out` lies in counts too.
    A folder may hold the table, so check each file that will be written there.
    """
    target = Path(os.path.realpath(out))
    if root and root.is_dir():
        _require_outside(out, root, table)
    for folder in {*target.parents, *Path(os.path.abspath(out)).parents}:  # noqa: PTH100
        if _is_plainly_a_study(folder) and not (root and folder == root.resolve()):
            _require_outside(out, folder, None)


def _require_outside(out: Path, root: Path, table: Path | None) -> None:
    read = [entry for entry in root.iterdir() if _is_read(entry.name)]
    # Without drawings/, every folder of the study is a brand.
    if not any(entry.name.casefold() == "drawings" for entry in read):
        read = [root]
    taken = {_identify(path) for path in _follow_links([*read, *filter(None, [table])], root)}
    target = Path(os.path.realpath(out))
    for path in (target, *target.parents):
        if _identify(path) in taken or (
            _is_read(path.name) and _identify(path.parent) == _identify(root)
        ):
            raise UsageError(
                f"{out}: the study {root} reads its pictures or ratings from there. "
                "Write somewhere else."
            )


def _is_plainly_a_study(folder: Path) -> bool:
    """A folder of drawings alone may be anything, as in someone's home."""
    try:
        read = [entry.name.casefold() for entry in folder.iterdir() if _is_read(entry.name)]
    except OSError:
        return False
    return "drawings" in read and len(set(read) - {*NAMED_FOLDERS, *_OTHER_FILES}) > 1


def _is_read(name: str) -> bool:
    """Whether a study takes an entry of this name for its pictures or its table."""
    return (
        name.casefold() in _PICTURE_FOLDERS
        or is_ratings_table(name)
        or name.casefold() in _OTHER_FILES
    )


def _identify(path: Path) -> object:
    """A key that is the same however a path is spelt, even on a disk that ignores letter case."""
    # Some network drives give every file the inode 0.
    if path.exists() and (status := path.stat()).st_ino:
        return status.st_dev, status.st_ino
    return os.path.realpath(path).casefold()


def _follow_links(paths: list[Path], root: Path) -> set[Path]:
    """These paths, and all that they lead to but files in a folder that is itself among them."""
    found: set[Path] = set()
    above = {root.resolve(), *root.resolve().parents}
    waiting = list(paths)
    while waiting:
        path = waiting.pop()
        real = Path(os.path.realpath(path))
        # A study follows no link that leads back up.
        if real in found or (real in above and path not in paths):
            continue
        found.add(real)
        if real.is_dir() and os.access(real, os.R_OK | os.X_OK):
            with os.scandir(real) as entries:
                waiting += [Path(e) for e in entries if e.is_symlink() or e.is_dir()]
    return found
