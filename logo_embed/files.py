"""Write a result whole or not at all."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from logo_embed.errors import LogoEmbedError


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


def as_spreadsheet_text(text: str) -> str:
    """A name for a CSV cell. One that a spreadsheet would run as a formula gets an apostrophe."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
