"""Recognise the placeholder that Firefox hands over for a canvas when it resists fingerprinting.

It repeats 32 random bytes through the canvas's buffer. That is eight pixels, so the picture has
stripes of eight random colours, and each row is the last one moved along by the width modulo 8.
"""

import numpy as np
from PIL import Image, ImageChops

from logo_embed.pictures.array_api import Array, Namespace

CORNER = 16  # The side of the square that is looked at.
PLACEHOLDER = (
    "the picture is the random stripes that a browser which resists fingerprinting, such as "
    "Firefox or Tor Browser, hands over in place of a canvas. The drawing was never saved."
)

_PERIOD = 8
_FAINTEST = 12  # Of 255, between neighbouring stripes.
_LOSSY = 64  # What WebP may move a pixel by. JPEG's blocks repeat as exactly as the stripes do.

_ROWS, _COLUMNS = np.divmod(np.arange(CORNER**2), CORNER)
# For each move from row to row and each stripe, the weights that average its pixels.
_STRIPES = np.float32(_PERIOD / CORNER**2) * np.array(
    [(_COLUMNS + move * _ROWS) % _PERIOD == n for move, n in np.ndindex(_PERIOD, _PERIOD)]
)
# From RGBA to brightness, which JPEG keeps best, then alpha, red, green and blue.
_CHANNELS = np.array([[0.299, 0.587, 0.114, 0], *np.eye(4)[[3, 0, 1, 2]]], "float32")
# People draw stripes upright or at 45 degrees. Any other slant is too fine for a pen.
_TOO_FINE = np.isin(np.arange(_PERIOD), (0, 1, _PERIOD - 1), invert=True)


def is_placeholder(image: Image.Image) -> bool:
    """Of a picture at its full size, in L, RGB or RGBA. Most are cleared by three pixels."""
    if min(image.size) < CORNER or len({image.getpixel((x, 0)) for x in range(3)}) == 1:
        return False
    first = image.crop((0, 0, _PERIOD, 1)).tobytes()
    if all(
        abs(a - b) < _FAINTEST for a, b in zip(first, first[len(first) // _PERIOD :], strict=False)
    ):
        return False
    corner = np.asarray(image.crop((0, 0, CORNER, CORNER)).convert("RGBA"))
    return bool(have_random_stripes(corner[None], np)[0]) and repeats(image, _LOSSY)


def repeats(image: Image.Image, tolerance: int = 2) -> bool:
    """Whether every pixel is as bright as the eighth after it. The middle row is tried first."""
    # JPEG's last block is padded, and so differs.
    width, middle = max(image.width - 2 * _PERIOD, 0), image.height // 2
    for top, bottom in ((middle, middle + 1), (0, image.height)):
        pair = (image.crop((x, top, x + width, bottom)).convert("L") for x in (0, _PERIOD))
        if any(ImageChops.difference(*pair).histogram()[tolerance + 1 :]):
            return False
    return True


def have_random_stripes(corners: Array, xp: Namespace) -> Array:
    """Whether each of N×CORNER×CORNER×4 bytes is stripes of eight colours, as no drawn stripes are.

    Those have a few flat colours, or fade from the ink to the paper and back.
    """
    pixels = xp.inner(_CHANNELS, xp.astype(xp.reshape(corners, (-1, 4)), "float32"))
    pixels = xp.reshape(pixels, (len(_CHANNELS), -1, CORNER**2))
    pixels -= xp.mean(pixels, axis=2, keepdims=True)
    # By channel, picture, move and stripe.
    stripes = xp.reshape(xp.inner(pixels, _STRIPES), (len(_CHANNELS), -1, _PERIOD, _PERIOD))
    gaps = xp.abs(stripes[..., None] - stripes[..., None, :])  # Between each pair of stripes.
    apart, furthest = xp.max(gaps, axis=0), xp.max(gaps, axis=4)
    ranges, contrast = xp.max(furthest, axis=3), xp.max(apart, axis=(2, 3))

    def measure_steps(step: int) -> Array:
        return xp.sum(gaps * np.roll(np.eye(_PERIOD, dtype="float32"), step, 1), axis=(3, 4))

    variance = xp.mean(pixels[0] ** 2, axis=1, keepdims=True)
    striped = xp.mean(stripes[0] ** 2, axis=2) > 0.7 * variance
    # Each stripe equals itself, and four pairs would be four colours two pixels wide.
    distinct = xp.sum(xp.astype(apart < 1, "float32"), axis=(2, 3)) < _PERIOD + 2 * 4
    unrepeated = xp.max(measure_steps(_PERIOD // 2), axis=0) > contrast
    # A stripe that is at neither extreme is less than the whole range from every other.
    half_tones = xp.any((xp.min(furthest, axis=3) < 0.9 * ranges - 1)[:2], axis=0)
    # One rise and one fall come to twice the range.
    jagged = xp.max(measure_steps(1) - 2 * ranges, axis=0) > 0.2 * contrast
    random = distinct & unrepeated & half_tones & (jagged | _TOO_FINE)
    return xp.any(striped & random & (contrast > _FAINTEST), axis=1)
