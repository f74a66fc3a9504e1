"""Everyday names for the colours in a picture, and how much of its ink has each."""

import numpy as np
from PIL import Image

from logo_embed.cache import remember_each
from logo_embed.likeness.regions import dilate
from logo_embed.provenance import describe_code, digest
from logo_embed.recall.records import Swatch

_NAMES = "red", "orange", "yellow", "green", "blue", "purple", "pink", "brown", "black"
_RED, _ORANGE, *_, _BROWN, _BLACK = range(len(_NAMES))
_HUES = 17, 38, 68, 172, 258, 310, 342  # Degrees at which each of the first names ends.
_INKED = 140  # Of 255, in the darkest channel.
_LEAST = 0.02  # Of the ink. Less would not show in a bar of swatches.


def is_coloured(pictures: np.ndarray) -> np.ndarray:
    """For each framed picture, whether it has more than a trace of colour. Grey is none."""
    red, green, blue = np.moveaxis(pictures[:, ::2, ::2].astype("int16"), 3, 0)
    lowest, highest = (pick(pick(red, green), blue) for pick in (np.minimum, np.maximum))
    inked = lowest < _INKED
    return (inked & ~_is_grey(lowest, highest)).sum(axis=(1, 2)) > 0.05 * inked.sum(axis=(1, 2))


def list_swatches(pictures: np.ndarray) -> tuple[Swatch, ...]:
    """The colours of some framed pictures, each of which weighs the same. Commonest first."""
    sums = np.zeros((len(_NAMES), 4))
    keys = [digest("colours", describe_code(), picture) for picture in pictures]
    for kept in remember_each(
        keys, lambda new: (_count_colours(pictures[i]).tobytes() for i in new)
    ):
        counts = np.frombuffer(kept, "float32").reshape(sums.shape)
        sums += counts / max(counts[:, 3].sum(), 1)
    shares = sums[:, 3] / max(sums[:, 3].sum(), 1e-9)
    swatches = []
    for place in np.argsort(-shares, kind="stable")[: np.count_nonzero(shares >= _LEAST)]:
        red, green, blue = (sums[place, :3] / sums[place, 3]).round().astype(int).tolist()
        swatches.append(Swatch(_NAMES[place], (red, green, blue), float(shares[place])))
    return tuple(swatches)


def _count_colours(picture: np.ndarray) -> np.ndarray:
    """For each name, the sums of red, green and blue over its pixels, and their number."""
    image = picture[::2, ::2]
    inked = np.minimum(np.minimum(image[..., 0], image[..., 1]), image[..., 2]) < _INKED
    if not len(pixels := image[inked]):
        return np.zeros((len(_NAMES), 4), "float32")
    hue, _, value = np.asarray(Image.fromarray(pixels[None]).convert("HSV"))[0].T.astype(float)
    names = np.searchsorted(_HUES, hue * 360 / 255) % len(_HUES)
    names[(names == _ORANGE) & (value < 170)] = _BROWN
    lowest = np.minimum(np.minimum(pixels[:, 0], pixels[:, 1]), pixels[:, 2])
    names[_is_grey(lowest, value)] = _BLACK
    # Where blue meets yellow there is green. So a pixel counts only if those beside it have much
    # the same hue: the cosines and the sines of theirs differ little.
    turns = np.exp(2j * np.pi * hue / 255) * (names != _BLACK)
    ends = np.full((4, *inked.shape), -1, "float32")
    ends[:, inked] = turns.real, turns.imag, -turns.real, -turns.imag
    even = dilate(ends, 1).sum(axis=0)[inked] < 0.4
    members = (names == np.arange(len(_NAMES))[:, None]) & even
    return members.astype("float32") @ np.c_[pixels, np.ones(len(pixels))].astype("float32")


def _is_grey(lowest: np.ndarray, highest: np.ndarray) -> np.ndarray:
    """From two channels. As in `regions.to_colour`, thinning an ink with white changes nothing."""
    return 5 * (highest - lowest) < 255 - lowest
