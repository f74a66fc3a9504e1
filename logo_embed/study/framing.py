"""Turn a picture of any size into the small square that a network takes.

Training and serving must frame alike, so this is written once, for either array namespace.
"""

from dataclasses import dataclass

import numpy as np

from logo_embed.study.paper import (
    FAINTEST_INK,
    Array,
    Namespace,
    at_least,
    largest,
    lift_ink,
    positions,
)
from logo_embed.study.transparency import lay_on_white

_MARGIN = 1.12  # The frame's side over the ink's: room for augmentation to turn the drawing.
_SPECK = 0.002  # The share of the ink that may lie beyond each edge of the box.


@dataclass(frozen=True, kw_only=True)
class Framing:
    """How a model sees pictures. It is saved with each version."""

    side: int = 50
    crop: bool = True  # To the ink, with the paper removed. Otherwise the picture is only resized.
    colour: bool = True


def frame(pictures: Array, framing: Framing, xp: Namespace = np) -> Array:
    """Frame N×H×W×C bytes, grey, RGB or RGBA, as N×side×side×3 bytes on white.

    A picture with no ink on it comes out pure white.
    """
    # Stacked, because NumPy's transpose would leave channels interleaved and slow every later step.
    planes = xp.stack([pictures[..., channel] for channel in range(pictures.shape[3])], axis=1)
    shades = lay_on_white(xp.astype(planes, "float32") / 255, xp)
    ink = lift_ink(shades, xp)
    strength = xp.max(ink, axis=1, keepdims=True)
    peak = largest(strength, xp)
    marks = at_least(strength - peak / 4, 0.0, xp)
    top, bottom = _span(xp.sum(marks, axis=3, keepdims=True), 2, xp)
    left, right = _span(xp.sum(marks, axis=2, keepdims=True), 3, xp)
    extent = xp.maximum(bottom - top, right - left)
    height, width = positions(ink, 2, xp)[-1] + 1, positions(ink, 3, xp)[-1] + 1
    whole = xp.maximum(height, width)
    drawn = xp.astype((peak > FAINTEST_INK) & (extent > whole / 100), "float32")

    if framing.crop:
        centre = (top + bottom) / 2, (left + right) / 2
        ink = _resample(ink, centre, extent * _MARGIN, framing.side, xp)
        # Pencil, and a fine pen on a large canvas, come out as strong as a marker.
        ink = ink / xp.maximum(largest(ink, xp), 0.001)
    else:
        middle = xp.reshape(height / 2, (1, 1, 1, 1)), xp.reshape(width / 2, (1, 1, 1, 1))
        ink = _resample(1 - shades, middle, whole, framing.side, xp)
    framed = 255.5 - 255 * xp.minimum(ink, 1.0) * drawn * np.ones((3, 1, 1), "float32")
    framed = xp.astype(xp.transpose(framed, (0, 2, 3, 1)), "uint8")
    return framed if framing.colour else drop_colour(framed, xp)


def drop_colour(framed: Array, xp: Namespace = np) -> Array:
    """Framed pictures in grey. Yellow stays visible, as it would not by luminance."""
    red, green, blue = (xp.astype(framed[..., i : i + 1], "int32") for i in range(3))
    grey = (red + green + blue + 3 * xp.minimum(xp.minimum(red, green), blue)) // 6
    return xp.astype(xp.concatenate([grey, grey, grey], axis=3), "uint8")


def is_blank(framed: Array, xp: Namespace = np) -> Array:
    """For each framed picture, whether nothing was drawn on it."""
    return xp.min(framed, axis=(1, 2, 3)) == 255


def _span(marks: Array, axis: int, xp: Namespace) -> tuple[Array, Array]:
    """Where the ink starts and ends along an axis, to a fraction of a pixel."""
    before = xp.cumsum(marks, axis=axis) - marks
    total = xp.sum(marks, axis=axis, keepdims=True)
    start, end = (
        xp.sum(xp.clip((share * total - before) / (marks + 1e-9), 0.0, 1.0), axis, keepdims=True)
        for share in (_SPECK, 1 - _SPECK)
    )
    return start, end


def _resample(
    ink: Array, centre: tuple[Array, Array], extent: Array, side: int, xp: Namespace
) -> Array:
    """Cut out a square and resize it by averaging, as two matrix products."""
    step = extent / side
    reach = xp.maximum(1.2 * step, 1.0)
    offsets = np.arange(side, dtype="float32")[:, None] - (side - 1) / 2

    def weights(axis: int) -> Array:
        apart = xp.abs(centre[axis - 2] + step * offsets - (positions(ink, axis, xp) + 0.5))
        return xp.clip((reach + 1) / 2 - apart, 0.0, 1.0) / reach

    return weights(2) @ ink @ xp.transpose(weights(3), (0, 1, 3, 2))
