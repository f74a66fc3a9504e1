"""Picture files to arrays: upright, 8 bits deep, and no larger than framing needs."""

import math
import warnings
from pathlib import Path
from typing import BinaryIO

import numpy as np
from PIL import Image, ImageFile, ImageOps, UnidentifiedImageError

from logo_embed.errors import StudyError
from logo_embed.study.listing import is_picture, walk

WORKING_SIDE = 500
MAX_PIXELS = 150_000_000  # An A4 page scanned at 1,200 dpi has 139 million.

# Named one by one, because Pillow would also hand an EPS file to Ghostscript.
_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "PPM", "TIFF", "WEBP", "AVIF")
_DEEP_GREY_MODES = ("I;16", "I;16L", "I;16B", "I;16N", "I", "F")

# Pillow warns of damaged metadata, and of sizes that our own limit allows. The filter is set once,
# because `catch_warnings` is not safe on the threads that read pictures.
warnings.filterwarnings("ignore", module=r"PIL\.")


def find_pictures(folder: Path) -> list[Path]:
    """Every picture in a folder and its subfolders, sorted, judging by the names alone."""
    return [folder / file for file in walk(folder) if is_picture(file)]


def read_picture(path: Path) -> np.ndarray:
    """Decode a picture, whatever its extension says, to uint8 H×W×C.

    C is 1 for grey, 3 for colour, and 4 (straight alpha) where the file has a means of
    transparency. It is shrunk by the whole factor `max(1, max(H, W) // WORKING_SIDE)`.
    """
    try:
        # Given a name, Pillow maps a plain TIFF into memory, and scrambles a rotated one.
        with path.open("rb") as stream, _open(stream) as image:
            return _decode(image)
    # Each decoder has its own idea of what to raise on a damaged file.
    except Exception as error:
        raise StudyError(f"{path}: {_explain(error, path)}") from error


def _open(stream: BinaryIO) -> ImageFile.ImageFile:
    try:
        return Image.open(stream, formats=_FORMATS)
    except UnidentifiedImageError:
        import pillow_heif

        pillow_heif.register_heif_opener()
        return Image.open(stream, formats=("HEIF",))


def _decode(file: ImageFile.ImageFile) -> np.ndarray:
    if file.width * file.height > MAX_PIXELS:
        raise Image.DecompressionBombError
    factor = max(1, max(file.size) // WORKING_SIDE)
    factor //= _shrink_while_decoding(file, factor)
    _rescale_colour_key(file)
    ImageOps.exif_transpose(file, in_place=True)
    image = _to_eight_bits(file)
    if factor > 1:
        image = image.reduce(factor)
    return np.atleast_3d(np.array(image))


def _shrink_while_decoding(file: ImageFile.ImageFile, factor: int) -> int:
    """Have a JPEG's decoder do the part of the shrinking that it can, and return that part."""
    part, width = math.gcd(factor, 8), file.width
    if part == 1 or min(file.size) < part or file.format not in ("JPEG", "MPO"):
        return 1
    file.draft(None, (width // part, file.height // part))
    return round(width / file.width)


def _rescale_colour_key(file: ImageFile.ImageFile) -> None:
    """Pillow brings these PNGs' pixels to 8 bits, but leaves their transparent colour as it was."""
    if file.format != "PNG" or "transparency" not in file.info:
        return
    key = file.info["transparency"]
    match file.tile[0].args:
        case "L;2":
            file.info["transparency"] = key * 85
        case "L;4":
            file.info["transparency"] = key * 17
        case "RGB;16B":
            file.info["transparency"] = tuple(channel >> 8 for channel in key)


def _to_eight_bits(image: Image.Image) -> Image.Image:
    if image.mode in _DEEP_GREY_MODES:
        image = _scale_deep_grey(image)
    opaque_mode = "L" if image.mode in ("1", "L") else "RGB"
    mode = "RGBA" if image.has_transparency_data else opaque_mode
    return image if image.mode == mode else image.convert(mode)


def _scale_deep_grey(image: Image.Image) -> Image.Image:
    """Pillow's own conversion clips at 255, which turns nearly all of a 16-bit picture white."""
    values = np.asarray(image)
    # 32-bit files don't say which value is white, so take the least usual one that fits.
    whites = {"F": (1, 255, 65535), "I": (255, 65535, 2**31 - 1)}.get(image.mode, (65535,))
    white = next((white for white in whites if values.max() < 1.5 * white), whites[-1])
    scaled = np.multiply(values, 255 / white, dtype=np.float32)
    grey = Image.fromarray(scaled.clip(0, 255, out=scaled).round(out=scaled).astype(np.uint8))
    if "transparency" in image.info:
        grey.putalpha(Image.fromarray(values != image.info["transparency"]))
    return grey


def _explain(error: Exception, path: Path) -> str:
    match error:
        case Image.DecompressionBombError():
            return f"the picture has more than {MAX_PIXELS:,} pixels. Save a smaller copy."
        case MemoryError():
            return "there is not enough memory to open the picture. Save a smaller copy."
        case ImportError():
            return f"reading it needs the package {error.name}. Install logo-embed again."
        case OSError(filename=name, strerror=cause) if name:
            return f"the file cannot be opened ({cause}). Check its name and its permissions."
        case UnidentifiedImageError() if path.stat().st_size == 0:
            return "the file is empty. Copy it again from its source, or remove it."
        case UnidentifiedImageError():
            return (
                "the file is damaged, or not a picture in a supported format. "
                "Save it again as PNG or JPEG, or remove it."
            )
    return "the picture is cut off or damaged. Copy it again from its source, or remove it."
