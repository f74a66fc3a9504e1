"""What an importer offers to a study, and the account of what became of it."""

import io
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

from PIL import Image, PngImagePlugin

from logo_embed.errors import UsageError
from logo_embed.provenance import digest
from logo_embed.study.names import as_cell, name_key

# Columns that the importers fill themselves, so a field of the same name has to move aside.
FILLED_COLUMNS = ("file", "brand", "participant", "scale")
RATING_COLUMNS = ("rating", "rater")
_ORIGIN = "Cut from"

_MOST_BYTES = 120
_FORBIDDEN = re.compile(r'[<>:"/\\|?*\x00-\x1f\x7f]')
# Windows's devices, and what a study would take for litter or for a part of its own.
_TAKEN = re.compile(
    r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?|drawings|references|ratings\..*|(\.|~\$).*|__macosx"
    r"|(eh)?thumbs\.db|desktop\.ini|system volume information|@eadir|\$recycle\.bin",
    re.IGNORECASE,
)


@dataclass(frozen=True, kw_only=True)
class Entry:
    """One attempt at a brand. `picture` is a file's content, or None where nothing was drawn."""

    source: str  # Where it came from, as a message says it.
    brand: str
    name: str = ""  # For its file. It must be the same each time that the source is imported.
    picture: bytes | None = None
    fields: Mapping[str, str] = field(default_factory=dict)  # By the `name_key` of each column.
    fault: str = ""  # What to say if the picture cannot be read, where the importer knows better.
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


def require_brand_name(brand: str) -> None:
    if not name_key(brand):
        raise UsageError("--brand is empty. Give the brand's name.")


def encode_cutting(picture: Image.Image, *origins: str) -> bytes:
    """A PNG that remembers what it was cut from, so that cutting it again adds no second one."""
    note, stream = PngImagePlugin.PngInfo(), io.BytesIO()
    note.add_text(_ORIGIN, "\n".join(dict.fromkeys(origins)))
    picture.save(stream, "PNG", pnginfo=note, compress_level=3, icc_profile=None)
    return stream.getvalue()


def find_origins(stream: BinaryIO) -> list[str]:
    """What a cutting was cut from, or else the file's digest. Two files that share one are one."""
    note = _read_note(stream)
    stream.seek(0)
    return note.split("\n") if note else [digest(stream.read())]


def set_aside(column: str) -> str:
    """The name under which a field is kept when its own means something else to a study."""
    return f"imported {name_key(column)}"


def _read_note(stream: BinaryIO) -> str | None:
    try:
        return PngImagePlugin.PngImageFile(stream).info.get(_ORIGIN)
    except SyntaxError, OSError, ValueError:  # Not a PNG, or not a sound one.
        return None


def as_file_name(text: str) -> str:
    name = _FORBIDDEN.sub("_", as_cell(text))
    if len(encoded := name.encode()) > _MOST_BYTES:
        name = encoded[: _MOST_BYTES - 9].decode(errors="ignore") + "_" + digest(encoded)[:8]
    if _TAKEN.fullmatch(name):
        name = f"_{name}"
    # Windows drops a point at a name's end, and a study ignores names ending in "Zone.Identifier".
    return f"{name}_" if name.lower().endswith((".", "zone.identifier")) or not name else name
