"""Redraw a batch a little differently. Never flipped and never recoloured: both are graded."""

from functools import cache

import numpy as np

_KNOTS = 4  # The elastic warp is set at this many points along each side.
_PATCHES = 6  # And the patches to erase, at this many.


def augment(pictures: np.ndarray, rng: np.random.Generator, strength: float = 1) -> np.ndarray:
    """Turn, stretch, shear, shift and gently warp N×side×side×C bytes on white."""
    count, side = pictures.shape[:2]

    def spread(deviation: float, *shape: int) -> np.ndarray:
        return rng.normal(0, strength * deviation, (count, *shape))

    # Angles are in radians, and lengths in sides of the picture.
    turn, shear = spread(0.07), spread(0.035)
    stretch = np.exp(spread(0.047, 1) + spread(0.047, 2))
    linear = np.array([[np.cos(turn), -np.sin(turn)], [np.sin(turn) + shear, np.cos(turn)]])
    knots = np.mgrid[-0.5 : 0.5 : _KNOTS * 1j, -0.5 : 0.5 : _KNOTS * 1j]
    moved = np.einsum("ijn,nj,jyx->niyx", linear, stretch, knots)
    moved += spread(0.018, 2, 1, 1) + spread(0.02, 2, _KNOTS, _KNOTS)
    blend = _blend_knots(side, _KNOTS)
    sources = blend @ ((moved + 0.5) * (side - 1)).astype("float32") @ blend.T
    return _sample(pictures, sources[:, 0], sources[:, 1])


def erase(pictures: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Rub out random patches of each picture. Also gives the share of its ink that is left."""
    count, side = pictures.shape[:2]
    blend = _blend_knots(side, _PATCHES)
    knots = rng.normal(rng.uniform(-0.1, 0.9, (count, 1, 1)), 1, (count, _PATCHES, _PATCHES))
    kept = np.clip(8 * blend @ knots.astype("float32") @ blend.T + 0.5, 0, 1)
    ink = 255 - pictures
    left = (ink * kept[..., None]).astype("uint8")
    return 255 - left, left.sum(axis=(1, 2, 3)) / np.maximum(ink.sum(axis=(1, 2, 3)), 1)


@cache
def _blend_knots(side: int, knots: int) -> np.ndarray:
    """The side×knots weights that interpolate from the knots to every pixel."""
    apart = np.linspace(0, knots - 1, side)[:, None] - np.arange(knots)
    return np.maximum(1 - np.abs(apart), 0).astype("float32")


def _sample(pictures: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Read the pictures at fractional places, bilinearly, with white beyond their edges."""
    count, side = pictures.shape[:2]
    padded = np.full((pictures.shape[3], count, side + 3, side + 3), 255, "uint8")
    padded[:, :, 1:-2, 1:-2] = np.moveaxis(pictures, 3, 0)
    # Whole numbers throughout, in sixteenths of a pixel: several times faster than floats.
    rows, columns = (
        np.clip(16 * p + 16.5, 0, 16 * side + 16).astype("uint16") for p in (rows, columns)
    )
    corner = (
        (rows >> 4) * (side + 3)
        + (columns >> 4)
        + (side + 3) ** 2 * np.arange(count)[:, None, None]
    )
    down, across = rows & 15, columns & 15
    planes = []
    for plane in padded.reshape(len(padded), -1):
        upper, lower = (
            plane[start:].take(corner) * (16 - across) + plane[start + 1 :].take(corner) * across
            for start in (0, side + 3)
        )
        planes.append((upper * (16 - down) + lower * down + 128) >> 8)
    return np.stack(planes, axis=3, dtype="uint8", casting="unsafe")
