"""Where results may be written: never over a study, nor over a file that is not ours."""

import os
from pathlib import Path

from logo_embed.errors import UsageError

_PICTURE_FOLDERS = ("drawings", "references")


def require_outside_study(out: Path, root: Path, table: Path | None = None) -> None:
    """Raise UsageError if a file or folder `out` would replace part of a study, or become one.

    `table` is one that was given in place of the study's own. A folder may hold it, so check each
    file that will be written there.
    """
    if not root.is_dir():
        return
    entries = list(root.iterdir())
    read = [entry for entry in entries if _is_read(entry.name)]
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
                f"{out}: the study {root} reads its drawings, references or ratings from there. "
                "Write somewhere else."
            )


def _is_read(name: str) -> bool:
    """Whether a study takes an entry of this name for its pictures or its table."""
    return name.casefold() in _PICTURE_FOLDERS or name.casefold().startswith("ratings.")


def _identify(path: Path) -> object:
    """A key that is the same however a path is spelt, even on a disk that ignores letter case."""
    if not path.exists():
        return os.path.realpath(path)
    status = path.stat()
    return status.st_dev, status.st_ino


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
