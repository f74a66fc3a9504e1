"""What cutting a form and cutting a sheet both need: the whole picture, and where its ink is."""

import numpy as np
import scipy
from PIL import Image

from logo_embed.pictures.paper import FAINTEST_INK

_DUST = 0.015  # Of a picture's side. Nobody draws a logo in a few marks as small as this.
_MOST_SPECKS = 12


def on_white(picture: Image.Image) -> Image.Image:
    """A picture in grey or RGB."""
    if picture.mode != "RGBA":
        return picture
    return Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture).convert("RGB")


def reduce_to_side(picture: Image.Image, side: int) -> tuple[Image.Image, int]:
    """The picture at under twice `side`, and the whole factor that it was shrunk by."""
    factor = max(1, max(picture.size) // side)
    return picture.reduce(factor), factor


def find_strokes(picture: Image.Image) -> np.ndarray:
    """How much darker than the paper beside it each pixel is, from 0 to 1. Wide shadows are 0."""
    shades = np.atleast_3d(np.asarray(picture)).min(axis=2)
    paper = scipy.ndimage.grey_closing(shades, size=max(shades.shape) // 50 * 2 + 3)
    strokes = 1 - shades / np.maximum(paper, 40, dtype="float32")
    # The closing follows the grain's lightest points, so even bare paper is darker than it.
    return np.where(paper > 40, strokes - np.median(strokes), 0)


def is_bare(picture: Image.Image) -> bool:
    """Whether there is nothing on a cutting but grain, JPEG noise and a little dust."""
    small = reduce_to_side(picture, 300)[0]
    shades = np.atleast_3d(np.asarray(small, "float32"))
    shades = scipy.ndimage.uniform_filter(shades, (2, 2, 1))
    paper = scipy.ndimage.grey_closing(
        shades, size=(*(side // 2 + 1 for side in shades.shape[:2]), 1)
    )
    ink = (paper - shades).max(axis=2) / 255
    marks, count = scipy.ndimage.label(ink - np.median(ink) > FAINTEST_INK, np.ones((3, 3)))
    if np.median(shades.min(axis=2)) < 90 and np.ptp(shades, axis=(0, 1)).max() > 90:
        return False  # Light on dark.
    spans = (span for box in scipy.ndimage.find_objects(marks) for span in box)
    most = max(3, _DUST * max(small.size))
    return count <= _MOST_SPECKS and all(span.stop - span.start <= most for span in spans)


def blank_like(picture: Image.Image) -> Image.Image:
    return Image.new("L", picture.size, "white")
