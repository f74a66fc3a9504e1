"""Paint out the folds and scanner streaks that cross a form's box."""

from collections.abc import Sequence

import numpy as np
import scipy
from PIL import Image

from logo_embed.study.importing.lines import Line

_REACH = 4  # How far a crease spreads to each side of its line, in the lines' pixels.


def find_creases(lines: Sequence[Line], corners: np.ndarray) -> list[Line]:
    """The lines that pass through a box and on across both margins, as nobody's drawing does."""
    (left, top), (right, bottom) = corners.min(axis=0), corners.max(axis=0)
    return [
        line
        for line in lines
        for width in [len(line.inked) - 1]
        if abs(line.offset + line.slope * (left + right) / 2 - (top + bottom) / 2)
        < 0.42 * (bottom - top)
        and min(left, width - right) > 0.03 * width
        and min(line.cover(0, left), line.cover(right, width)) > 0.7
    ]


def paint_out(
    page: Image.Image, levels: Sequence[Line], uprights: Sequence[Line], scale: float
) -> Image.Image:
    """The page without those lines, which were found on a copy `scale` times smaller."""
    if not (levels or uprights):
        return page
    pixels = np.array(page)
    for view, lines in ((pixels, levels), (pixels.swapaxes(0, 1), uprights)):
        for line in lines:
            _paint_out_line(np.atleast_3d(view), line, scale)
    return Image.fromarray(pixels)


def _paint_out_line(pixels: np.ndarray, line: Line, scale: float) -> None:
    """Strokes that cross the line stay, and so does all that is clearly darker than it."""
    reach, xs = round(_REACH * scale), np.arange(pixels.shape[1])
    middles = np.rint((line.offset + 0.5) * scale + line.slope * xs).astype(int)
    ys = (middles + np.arange(-reach, reach + 1)[:, None]).clip(0, len(pixels) - 1)
    band = pixels[ys, xs]
    closed = scipy.ndimage.grey_closing(band, size=(2 * reach + 1, 1, 1))
    depth = (closed - band).max(axis=2, keepdims=True)
    drawn = depth.max(axis=0) > 1.5 * np.median(depth.max(axis=0))
    pixels[ys, xs] = np.where(drawn, band, closed)
