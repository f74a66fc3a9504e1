"""Find what is left of a logo in a copy of it from which all but one piece was erased.

The copy may have another resolution and a JPEG's noise. It may be erased to transparent, to white
or to the logo's ground, or show one layer of the logo whole, with what other layers hide.
"""

from enum import Enum, auto
from typing import NamedTuple

import numpy as np
import scipy
from PIL import Image

from logo_embed.pictures.framing import Page

_SIDE = 256  # The two are compared at no more than this.
_ALIKE = 32  # Of 255, in every channel: two colours are one.
_NOISE = 56  # A JPEG's edges stray further than that.
_SPECK = 6  # Pixels.
_STRETCH = 0.02  # How far proportions may differ, on top of a pixel's rounding.
_MOST_MISFIT = 0.15
_LEAST_ERASED = 0.01  # Of the logo's ink. A JPEG changes less than this.
_WHITE = np.array([255, 255, 255], "int16")
_CLEAR = np.array([-64, 319, -64], "int16")  # Stands for transparent. No real colour is near it.


class Fault(Enum):
    """Why a copy shows no piece of a logo, from the nearest miss to the furthest."""

    BLANK = auto()
    WHOLE = auto()
    FOREIGN = auto()  # It was moved or scaled, or is of another picture.
    PROPORTIONS = auto()


class Piece(NamedTuple):
    mask: np.ndarray  # H×W, as the logo is.
    misfit: float  # The share of the piece's outline that has another colour in the logo.


def find_piece(copy: np.ndarray, logo: np.ndarray, page: Page) -> Piece | Fault:
    """Both pictures are H×W×C bytes, and `page` is the logo's.

    The piece is its ink. Only one that has none, as a white letter on a tile, is its white.
    """
    size = _choose_size(copy, logo)
    kept, whole = _resize(copy, size), _resize(logo, size)
    clear = kept[..., 3] < 128
    ground = _CLEAR if clear.any() else _find_commonest(kept[_mark_rim(clear.shape), :3])
    kept, whole = (np.where(p[..., 3:] < 128, ground, p[..., :3]) for p in (kept, whole))
    if _is_near(kept, _find_commonest(kept)).sum() > clear.size - _SPECK:
        return Fault.BLANK
    if not _have_same_proportions(copy, logo):
        return Fault.PROPORTIONS

    ink = _resize_mask(page.strength[0] > 0.1, size)
    low, high = _find_range(whole)
    agrees = _is_near(kept, kept.clip(low, high), _NOISE)

    def is_paint(colour: np.ndarray) -> bool:
        return bool(_is_near(whole[ink], colour).sum() > 0.1 * ink.sum())

    # One bare ground in place of another is no change.
    bare = _is_near(kept, ground) & (not is_paint(ground))
    change = (kept - whole) * (ink | ~bare)[..., None]
    # A blur evens out a JPEG's noise, and leaves enough of a line one pixel wide.
    changed = _drop_specks(~_is_near(scipy.ndimage.gaussian_filter(change, (1, 1, 0)), 0, _NOISE))
    if changed.sum() <= _LEAST_ERASED * ink.sum():
        return Fault.WHOLE

    eraser = _find_commonest(kept[changed])
    # Where a tile's colour was the eraser, white within the tile is a shape.
    erased = clear | (_reaches_rim(bare) if is_paint(eraser) else bare)
    if _is_near(eraser, _WHITE) and not is_paint(eraser):
        erased |= _is_near(kept, eraser)
    low, high = _find_range(kept)
    outline = ~_is_near(high, low) & ~erased
    mask = agrees & ~erased
    # Along a cut, a pixel is a blend with the eraser, so it is enough that one near it agrees.
    fits = scipy.ndimage.maximum_filter(mask & (is_paint(eraser) | ~_is_near(whole, eraser)), 5)
    misfit = float((outline & ~fits).sum() / max(outline.sum(), 1))
    # In another colour, the same shape agrees only where its edges fade.
    recoloured = not is_paint(eraser) and mask.sum() < (~erased).sum() / 3
    if misfit > _MOST_MISFIT or recoloured:
        return Fault.FOREIGN

    inside = scipy.ndimage.binary_erosion(~erased, iterations=2, border_value=1)
    if is_paint(eraser):
        shapes = _drop_specks(mask & inside & ~_is_near(kept, eraser, _NOISE))
        # With no shape on it, the paint is itself the piece: a layer that others had covered.
        mask = shapes if (shapes & _is_near(kept, whole)).sum() > _SPECK else mask & ink
    elif (mask & ink & inside).sum() > _SPECK:
        mask &= ink
    mask = _drop_specks(mask)
    if not mask.any():
        return Fault.FOREIGN
    return Piece(_resize_mask(mask, logo.shape[1::-1]), misfit)


def _have_same_proportions(copy: np.ndarray, logo: np.ndarray) -> bool:
    stretch = np.log(copy.shape[0] * logo.shape[1] / (copy.shape[1] * logo.shape[0]))
    return bool(abs(stretch) < _STRETCH + 1 / min(*copy.shape[:2], *logo.shape[:2]))


def _choose_size(copy: np.ndarray, logo: np.ndarray) -> tuple[int, ...]:
    """The width and height at which neither has detail that the other lacks."""
    longer = max(logo.shape[:2])
    scale = min(_SIDE, longer, max(copy.shape[:2])) / longer
    return tuple(max(round(side * scale), 1) for side in logo.shape[1::-1])


def _resize(picture: np.ndarray, size: tuple[int, ...]) -> np.ndarray:
    """As RGBA, in numbers that can be subtracted."""
    image = Image.fromarray(picture[..., 0] if picture.shape[2] == 1 else picture).convert("RGBA")
    return np.asarray(image.resize((size[0], size[1]), Image.Resampling.BILINEAR), "int16")


def _resize_mask(mask: np.ndarray, size: tuple[int, ...]) -> np.ndarray:
    image = Image.fromarray(mask).convert("L")
    return np.asarray(image.resize((size[0], size[1]), Image.Resampling.BILINEAR)) > 127


def _is_near(colours: np.ndarray, other: np.ndarray | int, reach: int = _ALIKE) -> np.ndarray:
    near = np.abs(colours - other) < reach
    return near[..., 0] & near[..., 1] & near[..., 2]


def _find_commonest(colours: np.ndarray) -> np.ndarray:
    colours = colours.reshape(-1, 3)
    bins = (colours - _CLEAR.min()) // _ALIKE @ np.array([256, 16, 1])
    return np.median(colours[bins == np.bincount(bins).argmax()], axis=0).astype("int16")


def _find_range(picture: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each channel's least and most around each pixel. A resampled edge lies between them."""
    padded = np.pad(picture, [(1, 1), (1, 1), (0, 0)], mode="edge")
    height, width, _ = picture.shape
    around = [padded[y : y + height, x : x + width] for y in range(3) for x in range(3)]
    return np.minimum.reduce(around), np.maximum.reduce(around)


def _mark_rim(shape: tuple[int, ...]) -> np.ndarray:
    rim = np.ones(shape, bool)
    rim[1:-1, 1:-1] = False
    return rim


def _reaches_rim(mask: np.ndarray) -> np.ndarray:
    return scipy.ndimage.binary_propagation(mask & _mark_rim(mask.shape), mask=mask)


def _drop_specks(mask: np.ndarray) -> np.ndarray:
    labels, _ = scipy.ndimage.label(mask, np.ones((3, 3)))
    return mask & (np.bincount(labels.ravel()) >= _SPECK)[labels]
