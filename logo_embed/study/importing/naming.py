"""From anyone's text to a name that stays in its folder, on every system."""

import re

from logo_embed.study.importing.entries import digest
from logo_embed.study.names import tidy

_MOST_BYTES = 120
_FORBIDDEN = re.compile(r'[<>:"/\\|?*\x00-\x1f\x7f]')
# Windows's devices, and what a study would take for litter or for a part of its own.
_TAKEN = re.compile(
    r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?|drawings|references|ratings\..*|(\.|~\$).*|__macosx"
    r"|(eh)?thumbs\.db|desktop\.ini|system volume information|@eadir|\$recycle\.bin",
    re.IGNORECASE,
)
_UNWRITABLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def as_cell(text: str) -> str:
    """Text that any table can hold: no control characters, and no halves of characters."""
    return tidy(_UNWRITABLE.sub("\ufffd", re.sub(r"\r\n?", "\n", text)))


def as_file_name(text: str) -> str:
    name = _FORBIDDEN.sub("_", as_cell(text))
    if len(encoded := name.encode()) > _MOST_BYTES:
        name = encoded[: _MOST_BYTES - 9].decode(errors="ignore") + "_" + digest(encoded)[:8]
    if _TAKEN.fullmatch(name):
        name = f"_{name}"
    # Windows drops a point at the end, and ends its records of downloads like this.
    return f"{name}_" if name.lower().endswith((".", "zone.identifier")) or not name else name
