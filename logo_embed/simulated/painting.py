"""Paint parts: with a small paint program's pen and bucket, or exactly, as a printer would."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from logo_embed.simulated.colours import BLACK, WHITE, Colour
from logo_embed.simulated.parts import Parts, fit
from logo_embed.simulated.paths import Points

SIZE = 192

_OVERSAMPLING = 4


class Canvas:
    """Holds one palette index a pixel, which is much quicker to paint and to save than RGB."""

    def __init__(self) -> None:
        self._pixels = np.zeros(SIZE * SIZE, dtype=np.uint8)
        self._palette = {WHITE: 0}

    def dab(self, points: Points, colour: Colour, width: int) -> None:
        """Press the pen at each point. Like a cursor, it stops at the edge."""
        x, y = points.clip(width // 2 + 1, SIZE - width // 2 - 2).astype(np.intp).T
        self._pixels[(y * SIZE + x)[:, None] + _nib(width)] = self._index(colour)

    def pour(self, outline: Points, colour: Colour) -> None:
        self._pixels[_interior(outline).ravel()] = self._index(colour)

    def picture(self) -> Image.Image:
        picture = Image.frombytes("P", (SIZE, SIZE), self._pixels.tobytes())
        picture.putpalette([channel for colour in self._palette for channel in colour])
        return picture

    def _index(self, colour: Colour) -> int:
        return self._palette.setdefault(colour, len(self._palette))


def inside(points: Points, outline: Points) -> NDArray[np.bool_]:
    """Which of the points the outline encloses."""
    x, y = points.clip(0, SIZE - 1).astype(np.intp).T
    return _interior(outline)[y, x]


def _interior(outline: Points) -> NDArray[np.bool_]:
    mask = Image.new("L", (SIZE, SIZE))
    ImageDraw.Draw(mask).polygon(outline.ravel().tolist(), 1)
    return np.frombuffer(mask.tobytes(), dtype=np.bool_).reshape(SIZE, SIZE)


@cache
def _nib(width: int) -> NDArray[np.intp]:
    """The pixels of a disc, as offsets into the flattened canvas."""
    y, x = np.indices((width, width))
    disc = np.hypot(x - (width - 1) / 2, y - (width - 1) / 2) <= width / 2
    return ((y - width // 2) * SIZE + x - width // 2)[disc]


def render(parts: Parts, *, size: int = 256) -> Image.Image:
    """An RGB picture, `size` pixels square, on white."""
    side = size * _OVERSAMPLING
    picture = Image.new("RGB", (side, side), WHITE)
    draw = ImageDraw.Draw(picture)
    for part in fit(parts, side, span=0.86, anchor=(0.5, 0.5)):
        if part.width is None:
            draw.polygon(part.points.ravel().tolist(), part.colour)
        else:
            draw.line(part.points.ravel().tolist(), part.colour, round(part.width))
            # Discs round the ends and close the gaps at the corners.
            for point in part.points.tolist():
                draw.circle(point, part.width / 2 - 0.5, part.colour)
    return picture.reduce(_OVERSAMPLING)


def cut_out(parts: Parts, names: Iterable[str]) -> dict[str, Image.Image]:
    """For each name, the rendered picture, transparent but for what shows of that shape."""
    whole, pieces = render(parts).convert("RGBA"), {}
    for name in names:
        stencil = tuple(replace(p, colour=BLACK if p.name == name else WHITE) for p in parts)
        shown = render(stencil).convert("L").point(lambda level: 255 * (level < 128))
        pieces[name] = Image.composite(whole, Image.new("RGBA", whole.size), shown)
    return pieces
