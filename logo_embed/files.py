"""Write results whole or not at all, and never over what they were made from."""

import os
import tempfile
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from logo_embed.errors import LogoEmbedError, UsageError

_PICTURE_FOLDERS = ("drawings", "references")
# Spreadsheets in East Asian languages take the full-width signs too.
_FORMULA_SIGNS = tuple("=+-@\uff1d\uff0b\uff0d\uff20")


def require_writable(folder: Path) -> None:
    """Find out before the work, not after it, whether results can go in this folder."""
    existing = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not existing.is_dir():
        raise LogoEmbedError(f"{existing}: this is a file. Give a folder to write to.")
    if not os.access(existing, os.W_OK):
        raise LogoEmbedError(f"{existing}: the folder cannot be written to. Give another.")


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


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a hidden file to write, which takes the place of `path` if all goes well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}{path.suffix}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_together(folder: Path, contents: Mapping[str, bytes], stale: Iterable[str] = ()) -> None:
    """Write files into a folder and remove the `stale` ones, or on any failure change nothing.

    Every old file leaves before a new one arrives, so not even a killed process leaves a mix.
    """
    folder.mkdir(parents=True, exist_ok=True)
    earlier = [name for name in (*contents, *stale) if os.path.lexists(folder / name)]
    for name in earlier:
        if (folder / name).is_dir():
            raise LogoEmbedError(f"{folder / name}: this is a folder. Move it, or write elsewhere.")
    with tempfile.TemporaryDirectory(prefix=".writing-", dir=folder) as drafts:
        for name, content in contents.items():
            Path(drafts, f"new-{name}").write_bytes(content)
        moves = [(folder / name, Path(drafts, f"old-{name}")) for name in earlier]
        moves += [(Path(drafts, f"new-{name}"), folder / name) for name in contents]
        try:
            for source, target in moves:
                source.replace(target)
        except BaseException:
            for source, target in reversed(moves):
                if os.path.lexists(target) and not os.path.lexists(source):
                    target.replace(source)
            raise


def as_spreadsheet_text(text: str) -> str:
    """A name for a CSV cell. One that a spreadsheet would run as a formula gets an apostrophe."""
    runs = text.startswith(("\t", "\r", "\n")) or text.lstrip().startswith(_FORMULA_SIGNS)
    return f"'{text}" if runs else text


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
