"""Turn a picture of any size into the small square that a network takes.

Training and serving must frame alike, so this is written once, for either array namespace.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from logo_embed.pictures.array_api import Array, Namespace, apply_if, longer_side, positions
from logo_embed.pictures.ink import find_ink, inside_edges
from logo_embed.pictures.paper import FAINTEST_INK, FULL_INK, Paper, remove_paper
from logo_embed.pictures.transparency import lay_on_white

_MARGIN = 1.12  # The frame's side over the ink's: room for augmentation to turn the drawing.

_BLOCK = 10  # Rows of the square that are made together, from one band of the picture's rows.

Pair = tuple[Array, Array]  # Down, then across.


@dataclass(frozen=True, kw_only=True)
class Framing:
    """How a model sees pictures. It is saved with each version."""

    side: int = 50
    crop: bool = True  # To the ink, with the paper removed. Otherwise the picture is only resized.
    colour: bool = True


class Page(NamedTuple):
    """Pictures whose paper has been told from their ink."""

    shades: Array  # N×C×H×W bytes, which take a quarter of the time that floats would.
    ink: Array  # The same, from 0 for paper to FULL_INK.
    paper: Paper
    fill: Array
    flat: Array
    strength: Array  # N×H×W: the ink from 0 to 1, without a scanner's dark edge.
    darkest: Pair  # Its strongest in each row, and in each column.
    inside: Pair


def frame(pictures: np.ndarray, framing: Framing) -> np.ndarray:
    """Frame N×H×W×C bytes, grey, RGB or RGBA, as N×side×side×3 bytes on white.

    A picture with no ink on it comes out pure white.
    """
    return frame_page(read_page(pictures), framing)


def read_page(pictures: np.ndarray) -> Page:
    # Stacked, because NumPy's transpose would leave channels interleaved and slow every later step.
    planes = np.stack([pictures[..., channel] for channel in range(pictures.shape[3])], axis=1)
    return read_shades(lay_on_white(planes, np), np)


def read_shades(shades: Array, xp: Namespace) -> Page:
    """The page of N×C×H×W bytes, grey or RGB."""
    ink, paper, fill, flat = remove_paper(shades, xp)
    # By pairs, since TensorFlow takes ten times as long to reduce bytes along an axis.
    red, green, blue = (ink[:, channel % xp.shape(ink)[1]] for channel in range(3))
    strength = xp.astype(xp.maximum(xp.maximum(red, green), blue), "float32")
    strength *= 1 / float(FULL_INK)  # Not a division, which a served graph would round otherwise.
    inside = inside_edges(strength, longer_side(ink, xp), xp)
    edged = xp.minimum(xp.min(inside[0]), xp.min(inside[1])) < 1
    strength = apply_if(
        edged, lambda x: x * inside[0][:, :, None] * inside[1][:, None], strength, xp
    )
    return Page(shades, ink, paper, fill, flat, strength, _find_darkest(strength, xp), inside)


def _find_darkest(strength: Array, xp: Namespace) -> Pair:
    return xp.max(strength, axis=2), xp.max(strength, axis=1)


def locate_ink(page: Page, xp: Namespace) -> tuple[Array, Pair, Array]:
    """The darkest ink, and the centre and the longer side of the box around the drawing."""
    whole = longer_side(page.ink, xp)
    peak, (top, bottom), (left, right) = find_ink(page.strength, page.darkest, page.fill, whole, xp)
    return peak, ((top + bottom) / 2, (left + right) / 2), xp.maximum(bottom - top, right - left)


def erase(page: Page, unwanted: np.ndarray) -> Page:
    """One picture's page without the ink that a square mask marks on its cropped frame.

    The mask may have any side. Its edges extend to whatever lies beyond the frame.
    """
    _, centre, extent = locate_ink(page, np)
    rows, columns = (
        ((np.arange(length) + 0.5 - middle[0]) / (extent[0] * _MARGIN) + 0.5) * len(unwanted)
        for length, middle in zip(page.strength.shape[1:], centre, strict=True)
    )
    for axis, places in enumerate((rows, columns)):
        unwanted = unwanted.take(places.astype(int), axis, mode="clip")
    ink, strength = page.ink * ~unwanted, page.strength * ~unwanted
    return page._replace(ink=ink, strength=strength, darkest=_find_darkest(strength, np))


def frame_page(page: Page, framing: Framing, xp: Namespace = np) -> Array:
    shades, inside = page.shades, page.inside
    peak, centre, extent = locate_ink(page, xp)
    drawn = (peak > FAINTEST_INK) & (extent > longer_side(shades, xp) / 100) & ~page.flat

    if framing.crop:
        # Dust among faint strokes is no darker than they are.
        dusty = xp.any(page.darkest[0] > peak)
        most = xp.astype(peak[..., None, None] * float(FULL_INK) + 0.5, "uint8")
        ink = apply_if(dusty, lambda x: xp.minimum(x, most), page.ink, xp)
        ink = resample_ink(ink, centre, extent * _MARGIN, inside, framing.side, xp)
        # Pencil, and a fine pen on a large canvas, come out as strong as a marker.
        ink = ink / xp.maximum(xp.max(ink, axis=(1, 2, 3), keepdims=True), 0.25)
    else:
        height, width = (peak * 0 + positions(shades, axis, xp)[-1] + 1 for axis in (2, 3))
        everything = inside[0] * 0 + 1, inside[1] * 0 + 1
        centre, extent = (height / 2, width / 2), xp.maximum(height, width)
        ink = resample_ink(255 - shades, centre, extent, everything, framing.side, xp) / 255
    ink = xp.clip(ink, 0.0, 1.0) * xp.astype(drawn[..., None, None], "float32")
    framed = 255.5 - ink * np.full((3, 1, 1), 255, "float32")
    framed = xp.astype(xp.transpose(framed, (0, 2, 3, 1)), "uint8")
    return framed if framing.colour else drop_colour(framed, xp)


def frame_mask(mask: np.ndarray, page: Page, framing: Framing) -> np.ndarray:
    """Where the pixels that an H×W mask marks on one picture's page lie in its frame."""
    _, centre, extent = locate_ink(page, np)
    extent = extent * _MARGIN
    if not framing.crop:
        height, width = (np.full((1, 1), length, "float32") for length in mask.shape)
        centre, extent = (height / 2, width / 2), np.maximum(height, width)
    everything = np.ones_like(page.inside[0]), np.ones_like(page.inside[1])
    cover = resample_ink(mask[None, None], centre, extent, everything, framing.side, np)[0, 0]
    return cover > max(0.4 * cover.max(), 0.01)


def drop_colour(framed: Array, xp: Namespace = np) -> Array:
    """Framed pictures in grey. Yellow stays visible, as it would not by luminance."""
    red, green, blue = (xp.astype(framed[..., i : i + 1], "int32") for i in range(3))
    grey = (red + green + blue + 3 * xp.minimum(xp.minimum(red, green), blue)) // 6
    return xp.astype(xp.concatenate([grey, grey, grey], axis=3), "uint8")


def is_blank(framed: Array, xp: Namespace = np) -> Array:
    """For each framed picture, whether nothing was drawn on it."""
    return xp.min(framed, axis=(1, 2, 3)) == 255


def resample_ink(
    ink: Array, centre: Pair, extent: Array, inside: Pair, side: int, xp: Namespace
) -> Array:
    """From N×C×H×W ink, N×C×side×side floats. Rows and columns not `inside` have none."""
    step = extent[..., None] / side
    for middle, kept in zip(centre, inside, strict=True):
        ink = xp.transpose(_resample_rows(ink, middle, step, kept, side, xp), (0, 2, 3, 1))
    return ink


def _resample_rows(
    planes: Array, middle: Array, step: Array, kept: Array, side: int, xp: Namespace
) -> Array:
    """N×side×C×W: rows about the middle, a step apart, each the mean of those within its reach."""
    reach, shape = xp.maximum(1.2 * step, 1.0)[..., None], xp.shape(planes)
    offsets = np.arange(side + -side % _BLOCK, dtype="float32") - side / 2 + 0.5
    rows = (middle[..., None] - 0.5 + step * offsets.reshape(-1, _BLOCK))[..., None]
    bands = _find_bands(rows, reach, positions(planes, 2, xp)[-1] + 1, xp)
    apart = xp.abs(rows - xp.astype(bands[:, :, None], "float32"))
    weights = xp.clip((reach + 1) / 2 - apart, 0.0, 1.0)
    weights *= _take_rows(kept[:, None, :, None], bands, xp)[:, :, None, :, 0] / reach
    blocks = weights @ xp.astype(_take_rows(planes, bands, xp), "float32")
    return xp.reshape(blocks, (shape[0], -1, shape[1], shape[3]))[:, :side]


def _find_bands(rows: Array, reach: Array, height: Array, xp: Namespace) -> Array:
    """N×blocks×band: the picture's rows that each block draws on. The rest would weigh nothing."""
    band = xp.minimum(xp.max(rows[:, :, -1:] - rows[:, :, :1] + reach + 3) // 1, height)
    first = xp.clip((rows[:, :, :1] - (reach + 1) / 2)[..., 0], 0.0, height - band)
    return xp.astype(first, "int32") + xp.arange(xp.astype(band, "int32"))


def _take_rows(planes: Array, bands: Array, xp: Namespace) -> Array:
    """Each picture's own bands of N×C×H×W planes, as N×blocks×band×CW."""
    shape = xp.shape(planes)
    starts = xp.reshape(xp.arange(shape[0] * shape[1]) * shape[2], (-1, 1, 1, shape[1]))
    rows = xp.take(xp.reshape(planes, (-1, shape[3])), starts + bands[..., None], axis=0)
    return xp.reshape(rows, (shape[0], xp.shape(bands)[1], xp.shape(bands)[2], shape[1] * shape[3]))
