"""Tell a drawing alone on a plain ground from one that must be cleaned first.

Every picture is asked, in a served graph too, so this goes by spots and by the picture's margins.
It may suspect a plain picture, which then only takes longer. Answers are N×1.
"""

from typing import NamedTuple

import numpy as np

from logo_embed.pictures.array_api import Array, Namespace, positions
from logo_embed.pictures.framing import Page
from logo_embed.pictures.paper import BLOCKS, MARGIN, RIM, count_spots

_MARKED = 0.04  # The faintest ruled line that would show in a frame.
_BAND = 10  # A margin is this many times narrower than the picture.
_RULES = 8  # So many marks along two opposite margins may be lines or dots that were printed.
_GRAINY = 1 / 16  # With grain at this share of the margins' spots, a camera or scanner saw them.
_SHEET = 0.1  # So did it see this share of all spots, if they are light and grainy.


class _Margins(NamedTuple):
    """The marks along two opposite sides of each picture, as N×2."""

    crossings: Array  # The most that a line along the margin meets.
    count: Array
    touching: Array  # Whether they reach the picture's edge.
    detached: Array  # Whether a clear strip parts them from the rest.
    remote: Array  # Whether a wide one does.


def is_plain(page: Page, xp: Namespace = np) -> Array:
    """Whether framing reads the picture rightly as it is."""
    paper, faintest = page.paper, page.fill + _MARKED
    rows, columns = (each > faintest for each in page.darkest)
    down = _survey_margins(page.strength, 1, faintest, rows, xp)
    across = _survey_margins(page.strength, 2, faintest, columns, xp)
    rough, grain = _measure_grain(page, xp)
    grainy = _share_of_margin(grain, xp) >= _GRAINY

    def either(sides: Array) -> Array:
        return xp.any(sides, axis=1, keepdims=True)

    ruled = ~either(down.crossings < _RULES) | ~either(across.crossings < _RULES)
    ruled &= paper.found | (xp.min(paper.tone, axis=1) > 0.45)
    cluttered = either(down.remote) & either(across.remote)
    for each in (down, across):
        # On a screen, people draw up to the edge and add single marks. Holes come in pairs.
        cluttered |= either(each.detached & (grainy | (each.count > 1)) | (each.touching & grainy))
    if xp is np and paper.found.all() and not grainy.any():  # As a rule, and NumPy can stop here.
        return page.flat | ~(ruled | cluttered)
    cluttered |= grainy & _has_shadow(page, xp)
    painted = _is_from_a_screen(page, rough, grain, xp) & ~_is_dark_canvas(page, xp)
    return page.flat | (~ruled & xp.where(paper.found, ~cluttered, painted))


def needs_turning(page: Page) -> bool:
    """Whether one picture is a drawing on a screen's dark or grey canvas."""
    return bool(_is_from_a_screen(page, *_measure_grain(page, np), np) & _is_dark_canvas(page, np))


def _is_dark_canvas(page: Page, xp: Namespace) -> Array:
    """Whether the ground is dark or grey, reaches the corners, and is not a logo's tile."""
    spots, tone = page.paper.spots, page.paper.tone
    brightness = xp.max(tone, axis=1)
    apart = xp.max(xp.abs(spots - tone), axis=1, keepdims=True) > 0.1
    corner = page.shades[:, :, 0, :1]
    even = (count_spots(xp.take(apart, RIM, axis=2), xp)[..., 0] < len(RIM) / 4) & xp.all(
        xp.abs(xp.astype(corner, "float32") / 255 - tone) < 0.1, axis=1
    )

    # A tile is square, and carries a bold shape: in white, or in any colour on pure black.
    size = xp.shape(page.strength)[1:]
    square = 7 * xp.max(size) < 8 * xp.min(size)
    white = xp.all(spots > 0.8, axis=1, keepdims=True)
    tile = square & (_count_blocks(white | (apart & (brightness[..., None] < 0.01)), xp) > 7)
    return ~page.paper.found & is_dull(tone, xp) & even & ~tile


def is_dull(tone: Array, xp: Namespace = np) -> Array:
    """Whether N×C×1 colours are grey, or dark with the cool tint of a slate. Brown is a paint."""
    brightest = xp.max(tone, axis=1)
    chroma, cool = brightest - xp.min(tone, axis=1), tone[:, 0] < brightest
    return (chroma < 0.06) | ((chroma < 0.22) & (brightest < 0.35) & cool)


def _measure_grain(page: Page, xp: Namespace) -> tuple[Array, Array]:
    """Which spots differ from their surroundings, and which only slightly and not in white."""
    spots, around = page.paper.spots, page.paper.around
    step = xp.max(around - spots, axis=1, keepdims=True)
    return step > 0, (step > 0) & (step < 0.05) & (xp.min(around, axis=1, keepdims=True) < 0.97)


def _count_blocks(spots: Array, xp: Namespace) -> Array:
    """How many squares of four spots are all marked. A stroke is too thin to cover one."""
    return count_spots(xp.all(xp.take(spots, BLOCKS, axis=2), axis=2), xp)[..., 0]


def _share_of_margin(spots: Array, xp: Namespace) -> Array:
    return count_spots(xp.take(spots, MARGIN, axis=2), xp)[..., 0] / len(MARGIN)


def _is_from_a_screen(page: Page, rough: Array, grain: Array, xp: Namespace) -> Array:
    """Whether the colours are exactly flat, as a camera's are only on a desk that is too dark."""
    lighter = xp.all(page.paper.spots > page.paper.tone + 0.3, axis=1, keepdims=True)
    sheet = count_spots(grain & lighter, xp)[..., 0] > _SHEET * grain.shape[2]
    return (_share_of_margin(rough, xp) < 0.4) & (_share_of_margin(grain, xp) < _GRAINY) & ~sheet


def _has_shadow(page: Page, xp: Namespace) -> Array:
    """Whether a wide patch dims all colours alike, and less than a marker would."""
    left = page.paper.around / xp.maximum(page.paper.fitted, 0.1)
    most, least = xp.max(left, axis=1, keepdims=True), xp.min(left, axis=1, keepdims=True)
    dimmed = (most < 0.93) & (least > 0.35) & (most - least < 0.12)
    return _count_blocks(dimmed, xp) > 8


def _survey_margins(
    strength: Array, axis: int, faintest: Array, marked: Array, xp: Namespace
) -> _Margins:
    """The two ends of N×H×W ink along an axis, whose rows or columns are `marked` or not."""
    band = xp.shape(strength)[axis] // _BAND + 1
    strips = (
        [strength[:, :band], strength[:, -band:]]
        if axis == 1
        else [
            xp.transpose(strip, (0, 2, 1))
            for strip in (strength[..., :band], strength[..., -band:])
        ]
    )
    # Any one line crosses the rules. Dots that lie askew show only when all lines are merged.
    lines = [
        xp.stack([strip[:, band // 2], strip[:, band // 3], xp.max(strip, axis=1)], axis=1)
        for strip in strips
    ]
    inked = xp.stack(lines, axis=1) > faintest[..., None, None]
    starts = xp.sum(xp.astype(inked[..., 1:] & ~inked[..., :-1], "int32"), axis=3)

    along = positions(marked, 1, xp)
    inward, marked = along / (along[-1] + 1), xp.stack([marked, marked[:, ::-1]], axis=1)
    clear = (xp.cumsum(xp.astype(marked, "float32"), axis=2) > 0) & ~marked
    near, far = (
        xp.mean(xp.astype(clear & (inward < reach), "float32"), axis=2)
        for reach in (1.6 / _BAND, 3 / _BAND)
    )
    return _Margins(
        crossings=xp.max(starts, axis=2),
        count=starts[..., -1],
        touching=xp.any(marked & (inward < 0.03), axis=2),
        detached=near > 0.02,
        remote=far > 0.15,
    )
