"""Model-made drawings for the two ends of a logo's scale: the logo redrawn, and mere scribbles."""

import zlib
from functools import cache
from typing import NamedTuple

import numpy as np
import scipy
import skimage

from logo_embed.cache import remember
from logo_embed.pictures.framing import Framing, frame
from logo_embed.provenance import describe_code, digest
from logo_embed.workers import start_workers

SCRIBBLES = 12

_SIDE = 256  # Lengths below are in pixels of a sheet of this side.
_MOST_COLOURS = 8


class _Hand(NamedTuple):
    pen: float  # Its radius.
    thick: float  # A shape of a smaller radius is one stroke. A larger one is drawn by its edge.
    cover: float  # The share of a thick shape that is then filled in.


_HANDS = (
    _Hand(pen=1.2, thick=18, cover=0),
    _Hand(pen=2.4, thick=9, cover=0),
    _Hand(pen=1.4, thick=9, cover=0.6),
    _Hand(pen=2.6, thick=18, cover=0.8),
    _Hand(pen=1.8, thick=18, cover=1),
    _Hand(pen=3.2, thick=9, cover=1),
)


def redraw_all(logos: np.ndarray) -> np.ndarray:
    """R×hands framed redrawings of R framed flat graphics."""
    with start_workers(len(logos), processes=False) as pool:
        return np.stack(list(pool.map(_recall_redrawings, logos)))


def _recall_redrawings(logo: np.ndarray) -> np.ndarray:
    key = digest("redrawings", describe_code(), logo)
    packed = remember(key, lambda: zlib.compress(_redraw(logo).tobytes(), 1))
    return np.frombuffer(zlib.decompress(packed), "uint8").reshape(-1, *logo.shape)


def _redraw(logo: np.ndarray) -> np.ndarray:
    """A framed flat graphic as several careful hands would draw it, framed alike."""
    sheet = skimage.transform.resize(logo, (_SIDE, _SIDE), preserve_range=True)
    colours = _split_by_colour(sheet)
    plans = {
        radius: [(colour, *_split_by_thickness(shape, radius)) for colour, shape in colours]
        for radius in {hand.thick for hand in _HANDS}
    }
    # The legacy generator, whose stream NumPy promises never to change.
    rng, drawings = np.random.RandomState(0), []
    for hand in _HANDS:
        drawing, hatching = np.full_like(sheet, 255), _hatch(hand, rng)
        for colour, thick, to_lines in plans[hand.thick]:
            drawing[(thick & hatching) | (to_lines < hand.pen)] = colour
        drawings.append(_shake(drawing, rng))
    return frame(np.stack(drawings), Framing(side=len(logo)))


def recolour(pictures: np.ndarray) -> np.ndarray:
    """Pictures in wrong colours: each hue a third of the way round, and black as red."""
    ink = 255 - pictures
    coloured = np.ptp(ink, axis=-1).max(axis=(-2, -1)) > 60
    red = ink * np.array([0, 1, 1], "uint8")
    return 255 - np.where(coloured[..., None, None, None], np.roll(ink, 1, axis=-1), red)


@cache
def scribble(count: int, side: int) -> np.ndarray:
    """Framed black lines that show nothing, from a few curves to a tangle."""
    rng, drawings = np.random.RandomState(0), np.empty((count, _SIDE, _SIDE, 1), "uint8")
    for number, drawing in enumerate(drawings):
        blank = np.ones((_SIDE, _SIDE), bool)
        for _ in range(1 + number % 4):
            guides = rng.uniform(0.2, 0.8, (rng.randint(4, 10), 2)) * _SIDE
            curve = scipy.interpolate.CubicSpline(np.linspace(0, 1, len(guides)), guides)
            blank[*curve(np.linspace(0, 1, 4000)).astype(int).clip(0, _SIDE - 1).T] = False
        drawing[..., 0] = 255 * (scipy.ndimage.distance_transform_edt(blank) > rng.uniform(1, 3))
    return frame(drawings, Framing(side=side))


def _split_by_colour(sheet: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    """The main colours but white, each with the pixels that are nearest to it."""
    slope = np.hypot(*np.gradient(sheet, axis=(0, 1))).max(axis=2)
    # Edges are blends, which nobody would take a pen for.
    left, palette = sheet[slope < 12], [np.full(3, 255.0)]
    while len(palette) <= _MOST_COLOURS:
        left = left[np.abs(left - palette[-1]).max(axis=1) > 70]
        if len(left) < 40:
            break
        shades, counts = np.unique(left // 32, axis=0, return_counts=True)
        palette.append(left[(left // 32 == shades[counts.argmax()]).all(axis=1)].mean(axis=0))
    if len(palette) == 1:
        palette.append(sheet.reshape(-1, 3)[sheet.sum(axis=2).argmin()])
    nearest = scipy.cluster.vq.vq(sheet.reshape(-1, 3), np.array(palette))[0].reshape(_SIDE, _SIDE)
    nearest = skimage.filters.rank.majority(nearest.astype("uint8"), np.ones((3, 3)))
    return [(colour, nearest == place) for place, colour in enumerate(palette) if place]


def _split_by_thickness(shape: np.ndarray, radius: float) -> tuple[np.ndarray, np.ndarray]:
    """The thick parts, and each pixel's distance to their outline or to the thin ones' skeleton."""
    pieces, count = scipy.ndimage.label(shape)
    depth = scipy.ndimage.distance_transform_edt(shape)
    thick = np.isin(pieces, pieces[depth > radius])
    lines = (thick & (depth < 1.5)) | skimage.morphology.skeletonize(shape & ~thick)
    return thick, scipy.ndimage.distance_transform_edt(~lines) + (0 if count else _SIDE)


def _hatch(hand: _Hand, rng: np.random.RandomState) -> np.ndarray:
    """Slanted strokes, at uneven gaps, over the whole sheet."""
    rows, columns = np.mgrid[:_SIDE, :_SIDE]
    angle = rng.uniform(0.3, 1.3)
    across = (rows * np.cos(angle) + columns * np.sin(angle)) * hand.cover / (2 * hand.pen)
    return (across + 0.3 * _make_noise(12, rng)) % 1 < hand.cover


def _shake(drawing: np.ndarray, rng: np.random.RandomState) -> np.ndarray:
    """The drawing a little turned and stretched, with a slow drift and a quick tremor."""
    places = np.mgrid[:_SIDE, :_SIDE] - _SIDE / 2
    linear = 1.1 * np.eye(2) + rng.normal(0, 0.04, (2, 2))
    places = np.tensordot(linear, places, 1) + _SIDE / 2
    places += [2.5 * _make_noise(25, rng) + 0.6 * _make_noise(4, rng) for _ in places]
    planes = [
        scipy.ndimage.map_coordinates(plane, places, order=1, cval=255)
        for plane in np.moveaxis(drawing, 2, 0)
    ]
    return np.stack(planes, axis=2).round().astype("uint8")


def _make_noise(reach: float, rng: np.random.RandomState) -> np.ndarray:
    """A smooth field over the sheet, of variance 1, that changes within about `reach` pixels."""
    cells = round(_SIDE / reach / 2)
    noise = scipy.ndimage.zoom(rng.normal(size=(cells, cells)), _SIDE / cells, order=2)
    return noise / noise.std()
