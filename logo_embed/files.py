"""Write results whole or not at all, and never over what they were made from."""

import os
import tempfile
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from logo_embed.errors import LogoEmbedError

# Spreadsheets in East Asian languages take the full-width signs too.
_FORMULA_SIGNS = tuple("=+-@\uff1d\uff0b\uff0d\uff20")


def require_writable(folder: Path) -> None:
    """Find out before the work, not after it, whether results can go in this folder."""
    existing = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not existing.is_dir():
        raise LogoEmbedError(f"{existing}: this is a file. Give a folder to write to.")
    if not os.access(existing, os.W_OK):
        raise LogoEmbedError(f"{existing}: the folder cannot be written to. Give another.")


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
