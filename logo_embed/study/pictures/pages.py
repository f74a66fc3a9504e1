"""Refuse a file whose first picture would silently stand for several."""

from itertools import islice

import numpy as np
from PIL import ExifTags, Image, ImageSequence

_PREVIEW_OR_MASK = 0b101  # Among a TIFF directory's flags.
_THUMBNAIL_SIDE = 256  # Some scanners leave the flag off theirs.
_MOST_DIRECTORIES = 100


class PagesError(Exception):
    """Its message gives the cause and what to do."""


def require_one_page(file: Image.Image) -> None:
    """A TIFF's previews and masks are not pages, nor is anything that a phone adds to a photo."""
    if file.format != "TIFF" or not getattr(file, "is_animated", False):
        return
    sides = {
        number: max(page.size)
        for number, page in enumerate(islice(ImageSequence.Iterator(file), _MOST_DIRECTORIES))
        if not page.getexif().get(ExifTags.Base.NewSubfileType, 0) & _PREVIEW_OR_MASK
    }
    thumbnail = min(_THUMBNAIL_SIDE, max(sides.values(), default=0) / 4)
    pages = [number for number, side in sides.items() if side > thumbnail]
    if len(pages) > 1:
        raise PagesError("the TIFF has several pages. Save each drawing as a file of its own.")
    file.seek(pages[0] if pages else 0)


def require_drawn_start(file: Image.Image, first: Image.Image) -> None:
    """A recording of someone drawing starts on an empty canvas, which is not what they drew."""
    if file.format in ("GIF", "PNG", "WEBP", "AVIF") and getattr(file, "is_animated", False):
        pixels = np.asarray(first)
        if (pixels == pixels[0, 0]).all():
            raise PagesError(
                "the animation starts on an empty canvas. Save the finished drawing as a PNG."
            )
