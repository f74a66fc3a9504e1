"""What an importer offers to a study, and the account of what became of it."""

import hashlib
import io
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

from PIL import Image, PngImagePlugin

from logo_embed.study.names import fold

# Columns that the importers fill themselves, so a field of the same name has to move aside.
OWN_COLUMNS = ("file", "brand", "participant", "scale")
RATING_COLUMNS = ("rating", "rater")
_ORIGIN = "Cut from"


@dataclass(frozen=True, kw_only=True)
class Entry:
    """One attempt at a brand. `picture` is a file's content, or None where nothing was drawn."""

    source: str  # Where it came from, as a message says it.
    brand: str
    name: str = ""  # For its file. It must be the same each time that the source is imported.
    picture: bytes | None = None
    fields: Mapping[str, str] = field(default_factory=dict)  # By folded column name.
    unique: bool = False  # Its origin is its own even if it is blank, as a sheet's cell is.


@dataclass(kw_only=True)
class Imported:
    """What an import did. Files are relative to `root`."""

    root: Path
    added: list[str] = field(default_factory=list)
    brands: Counter[str] = field(default_factory=Counter)  # How many of `added` each brand got.
    blank: list[str] = field(default_factory=list)  # Those of `added` with nothing drawn on them.
    present: list[str] = field(default_factory=list)  # In the study already, and left as they are.
    drew_nothing: int = 0  # Rows added for people who were asked and left no picture.
    unused: list[str] = field(default_factory=list)  # A line each: the place, the cause, the cure.
    notes: list[str] = field(default_factory=list)


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def encode_cutting(picture: Image.Image, origin: str) -> bytes:
    """A PNG that remembers what it was cut from, so that cutting it again adds no second one."""
    note, stream = PngImagePlugin.PngInfo(), io.BytesIO()
    note.add_text(_ORIGIN, origin)
    picture.save(stream, "PNG", pnginfo=note, compress_level=3, icc_profile=None)
    return stream.getvalue()


def find_origin(path: Path) -> str:
    """What a cutting was cut from, or else the digest of the file itself."""
    with path.open("rb") as stream:
        noted = _read_note(stream)
        stream.seek(0)
        return noted or hashlib.file_digest(stream, "sha256").hexdigest()


def set_aside(column: str) -> str:
    """The name under which a field is kept when its own means something else to a study."""
    return f"imported {fold(column)}"


def _read_note(stream: BinaryIO) -> str | None:
    try:
        return PngImagePlugin.PngImageFile(stream).info.get(_ORIGIN)
    except (SyntaxError, OSError, ValueError):  # Not a PNG, or not a sound one.
        return None
