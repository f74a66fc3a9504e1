"""Whether to grade colour. Someone who had one pen, black or blue, cannot get a colour wrong."""

import numpy as np

from logo_embed.arrays import LargeArray

_HUES = 12  # Around the colour wheel, from red.
_BLUE = 8
_CHOSEN = 0.2  # The share of drawings that must show another colour than the usual pen's.
_MOST_ASKED = 2000  # Drawings, taken evenly.
_SAMPLED = 50  # Pixels along a side that are enough to look at.


def had_colours(
    pictures: LargeArray,
    brands: np.ndarray,
    blank: np.ndarray,
    logos: np.ndarray,
    logo_brands: np.ndarray,
) -> bool:
    """Whether framed drawings show that people had colours to choose from.

    The commonest hue may be the pen that everyone had. So it goes by the logos that call for
    another hue, and by how many of their drawings have one. Where all logos have just that hue,
    only blue is taken for a pen's.
    """
    rows = np.flatnonzero(~blank)
    rows = rows[:: len(rows) // _MOST_ASKED + 1]
    drawn = np.array([_find_hues(pictures[row]) for row in rows], bool).reshape(-1, _HUES)
    called_for = np.array([_find_hues(logo) for logo in logos], bool).reshape(-1, _HUES)
    commonest = int(drawn.sum(axis=0).argmax())
    for pen in (commonest, _BLUE):
        telling = np.isin(brands[rows], logo_brands[_have_other(called_for, pen)])
        if telling.any():
            return bool(_have_other(drawn[telling], pen).mean() > _CHOSEN)
    return bool(_have_other(drawn, commonest).sum() > _CHOSEN * len(rows))


def _find_hues(picture: np.ndarray) -> np.ndarray:
    """Mark the hues that are more than the faint fringes that scanners and JPEG give black ink."""
    step = max(len(picture) // _SAMPLED, 1)
    picture = picture[::step, ::step]
    red, green, blue = np.moveaxis(picture, 2, 0)
    vivid = np.maximum(np.maximum(red, green), blue) - np.minimum(np.minimum(red, green), blue) > 70
    turns = np.angle(picture[vivid] @ np.exp(2j * np.pi * np.arange(3) / 3)) / (2 * np.pi)
    counts = np.bincount(np.rint(turns * _HUES).astype(int) % _HUES, minlength=_HUES)
    return counts > vivid.size / 500


def _have_other(hues: np.ndarray, pen: int) -> np.ndarray:
    """Which rows have a hue other than the pen's and its two neighbours."""
    return np.roll(hues, 1 - pen, axis=1)[:, 3:].sum(axis=1) > 0


def describe_colour(graded: bool, asked: bool | None) -> str:
    """A sentence that says whether colour is graded, and why."""
    if asked is not None:
        return f"Colour is {'graded' if graded else 'ignored'}, as asked."
    if graded:
        return "People had colours to choose from, so colour is graded. --no-colour ignores it."
    return "People seem to have had no choice of colours, so colour is ignored. --colour grades it."
