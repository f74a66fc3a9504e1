"""One picture of a whole study, framed as a model will see it."""

import math
import unicodedata
from pathlib import Path, PurePosixPath

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from PIL.PngImagePlugin import PngInfo

from logo_embed.errors import UsageError
from logo_embed.files import replacing, require_writable
from logo_embed.pictures.loading import frame_files
from logo_embed.study.framed import FramedStudy
from logo_embed.study.lures_and_parts import NamedPart
from logo_embed.study.outputs import require_outside_studies, require_replaceable

_MOST_DRAWINGS = 5000
MARK = b"Software\0logo-embed check"  # A text chunk, by which our own PNG files are known.
_ACROSS, _WIDTH, _CAPTION, _HEADING, _MARGIN = 20, 76, 18, 28, 12
_TILE, _LONGEST_CAPTION = 50, 13

_Tile = tuple[np.ndarray, str]


def check_sheet_path(path: Path, root: Path) -> None:
    """Raise UsageError if a sheet there would replace another file, or be taken for a drawing."""
    if path.suffix.lower() != ".png" or path.is_dir():
        raise UsageError(f"{path}: give --sheet a file whose name ends in .png.")
    require_replaceable(path, MARK, "--sheet")
    require_outside_studies(path, root)
    require_writable(path.parent)


def write_sheet(framed: FramedStudy, parts: list[NamedPart], path: Path) -> None:
    """Draw each brand's references, parts, lures and drawings, each above the end of its name."""
    blocks = [_gather(framed, parts, brand) for brand in range(len(framed.study.brands))]
    side, small, large = _TILE, ImageFont.load_default(10), ImageFont.load_default(16)
    heights = [_HEADING + math.ceil(len(t) / _ACROSS) * (side + _CAPTION) for _, t in blocks]
    size = 2 * _MARGIN + _ACROSS * _WIDTH, 2 * _MARGIN + sum(heights)
    sheet = Image.new("RGB", size, "#e4e4e4")
    pen, top = ImageDraw.Draw(sheet), _MARGIN
    for (heading, tiles), height in zip(blocks, heights, strict=True):
        pen.text((_MARGIN, top + 4), heading, "black", large)
        for place, (picture, caption) in enumerate(tiles):
            row, column = divmod(place, _ACROSS)
            x, y = _MARGIN + column * _WIDTH, top + _HEADING + row * (side + _CAPTION)
            sheet.paste(Image.fromarray(picture).resize((side, side)), (x, y))
            pen.text((x, y + side + 1), caption[-_LONGEST_CAPTION:], "#333", small)
        top += height
    with replacing(path) as draft:
        save_marked(sheet, draft)


def save_marked(picture: Image.Image, path: Path) -> None:
    chunks = PngInfo()
    chunks.add(b"tEXt", MARK)
    picture.save(path, "PNG", pnginfo=chunks, compress_level=3)


def _gather(framed: FramedStudy, parts: list[NamedPart], brand: int) -> tuple[str, list[_Tile]]:
    """A brand's heading and tiles. Of a large study, an even sample is shown."""
    study = framed.study
    members = np.flatnonzero(framed.brands == brand)
    rows = [(row, file) for row in members if (file := study.drawings[row].file)]
    shown = rows[:: math.ceil(len(study.drawings) / _MOST_DRAWINGS) or 1]
    heading = study.brands[brand] + (" (simulated)" if study.simulated else "")
    if len(shown) < len(rows):
        heading += f", {len(shown):,} of {len(rows):,}"
    own = [part for part in parts if framed.reference_brands[part.reference] == brand]
    lures = [lure for lure in study.lures if lure.brand == study.brands[brand]]
    wrong = frame_files([study.root / lure.file for lure in lures], framed.framing, logos=True)
    return _printable(heading), [
        *((logo, "REFERENCE") for logo in framed.references[framed.reference_brands == brand]),
        *((_pick_out(framed.references[p.reference], p.mask), _label("PART", p.name)) for p in own),
        *zip(wrong.pictures[:], (_label("LURE", lure.name) for lure in lures), strict=True),
        *((framed.pictures[row], _printable(PurePosixPath(file).stem)) for row, file in shown),
    ]


def _pick_out(logo: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """The part in black, on a pale copy of its logo."""
    return (logo // 4 + 192) * ~mask[..., None]


def _label(kind: str, name: str) -> str:
    return f"{kind} {_printable(name)}"[:_LONGEST_CAPTION]


def _printable(name: str) -> str:
    """Pillow's own font has few letters beyond ASCII, so accents are dropped."""
    letters = (c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
    return "".join(c if " " <= c <= "~" else "?" for c in letters)
