"""Pixels that are not square, as in a fax of 204×98 dots an inch."""

import math
import struct
from contextlib import suppress

from PIL import ExifTags, Image, ImageFile, TiffImagePlugin

# Of the ratio of the two resolutions. A smaller one is rounding, and no scanner has a larger one.
LEAST_RATIO, MOST_RATIO = 1.015, 8.5
# What Pillow raises on a damaged block, which is no reason to refuse the pixels.
EXIF_ERRORS = (SyntaxError, struct.error, IndexError, TypeError, ValueError)

_LEAST_DPI, _MOST_DPI = 10, 20_000
_NO_UNIT = 1  # In TIFF and EXIF.
_SIDEWAYS = (5, 6, 7, 8)  # The orientations that swap the axes.


def read_pixel_aspect(file: ImageFile.ImageFile) -> float:
    """A pixel's height over its width once the picture is upright: 1 if the file states nonsense.

    The format's own field comes before EXIF's, unless it has no unit and says nothing.
    """
    if file.format == "TIFF":
        exif, aspect = file.getexif(), None  # Before loading, which forgets the orientation.
    else:
        file.load()  # A PNG's chunks may follow its pixels.
        exif, aspect = Image.Exif(), _read_own_field(file)
    with suppress(*EXIF_ERRORS):
        if file.format != "TIFF" and "exif" in file.info and aspect != 1:
            exif.load(file.info["exif"])
        aspect = aspect or _read_tags(exif)
        if aspect and exif.get(ExifTags.Base.Orientation) in _SIDEWAYS:
            aspect = 1 / aspect
    return aspect if aspect and LEAST_RATIO < max(aspect, 1 / aspect) < MOST_RATIO else 1


def make_pixels_square(image: Image.Image, aspect: float, max_pixels: int) -> Image.Image:
    """Stretch the coarser axis, so that no detail is lost unless `max_pixels` demands it."""
    if aspect == 1:
        return image
    sides = image.width * max(1 / aspect, 1), image.height * max(aspect, 1)
    scale = min(math.sqrt(max_pixels / math.prod(sides)), 1)
    width, height = (max(round(side * scale), 1) for side in sides)
    square = image.resize((width, height), Image.Resampling.BILINEAR)
    square.info = {}  # A copy that is saved must not be stretched again.
    return square


def _read_own_field(file: ImageFile.ImageFile) -> float | None:
    info = file.info
    # Where JFIF has no unit, Pillow makes up a JPEG's `dpi`.
    if "dpi" in info and (file.format not in ("JPEG", "MPO") or info.get("jfif_unit") in (1, 2)):
        return _divide(*info["dpi"], least=_LEAST_DPI)
    across, down = info.get("aspect") or info.get("jfif_density") or (1, 1)
    return None if across == down else _divide(across, down, least=0)


def _read_tags(exif: Image.Exif) -> float | None:
    across, down = exif.get(ExifTags.Base.XResolution, 0), exif.get(ExifTags.Base.YResolution, 0)
    if not all(isinstance(each, TiffImagePlugin.IFDRational) for each in (across, down)):
        return None
    unitless = exif.get(ExifTags.Base.ResolutionUnit) == _NO_UNIT
    return _divide(across, down, least=0 if unitless else _LEAST_DPI)


def _divide(across: float, down: float, *, least: float) -> float | None:
    across, down = float(across), float(down)
    return across / down if least < across < _MOST_DPI and least < down < _MOST_DPI else None
