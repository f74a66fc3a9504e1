"""Find the drawing among a picture's marks: without dust, stray dots or a scanner's dark edge.

It goes by the profiles of rows and columns. `strength` is the ink, as N×H×W.
"""

from collections.abc import Sequence

import numpy as np

from logo_embed.pictures.array_api import Array, Namespace, positions
from logo_embed.pictures.paper import FAINTEST_INK

_LARGEST_SPECK = 0.015  # Of the picture's longer side, on top of one pixel.
_STIPPLE = 6  # Dots that fill as many rows as this many large specks are a drawing.
_NEAR = 0.2  # A dot belongs to a drawing within this share of the drawing's size.
_SLIGHT = 0.1  # So do dots further off, if they hold more than this share of the ink.
_TAIL = 0.002  # The share of the ink that may lie beyond each edge of the box.
_WINDOW = np.linspace(0, 1, 7, dtype="float32")[:, None]

Span = tuple[Array, Array]

_WIDEST_STRIP = 0.02  # Both are shares of the picture's longer side, on top of one pixel.
_HAIRLINE = 0.003


def find_ink(
    strength: Array, darkest: Sequence[Array], fill: Array, whole: Array, xp: Namespace
) -> tuple[Array, Span, Span]:
    """The drawing's darkest ink, and where it starts and ends down and across. Each is N×1."""
    speck = _LARGEST_SPECK * whole + 1
    lasting = [_lasting(profile, speck, xp) for profile in darkest]
    peak = _find_peak(darkest, lasting, speck, xp)
    # The box leaves out what is faint beside the peak, unless that is the logo's own fill.
    faint = xp.where(fill > FAINTEST_INK, xp.minimum(peak / 4, fill / 2), peak / 4)
    full = xp.maximum(peak - faint, 1e-6)
    marks = xp.clip(strength - faint[..., None], 0.0, full[..., None])

    # A stroke goes on from row to row, or else lies along one.
    amounts = _add_up(marks, [profile * 0 + 1 for profile in darkest])
    strokes = [
        _bounds((run > faint) | (amount > speck * xp.clip(strongest - faint, 1e-6, full)), xp)
        for run, amount, strongest in zip(lasting, amounts, darkest, strict=True)
    ]
    reach = _NEAR * xp.maximum(*(end - start for start, end in strokes)) + speck
    near = [
        xp.astype((along >= start - reach) & (along <= end + reach), "float32")
        for along, (start, end) in zip(
            (positions(marks, a, xp) for a in (1, 2)), strokes, strict=True
        )
    ]
    kept = _add_up(marks, near)
    dusty = _total(kept[0], xp) > (1 - _SLIGHT) * _total(amounts[0], xp)
    down, across = (_span(xp.where(dusty, *pair), xp) for pair in zip(kept, amounts, strict=True))
    return peak, down, across


def _find_peak(
    darkest: Sequence[Array], lasting: list[Array], speck: Array, xp: Namespace
) -> Array:
    """The darkest ink, but no more than a little darker than any that outlasts a speck."""
    peak = xp.max(darkest[0], axis=1, keepdims=True)
    stroke = xp.max(xp.concatenate(lasting, axis=1), axis=1, keepdims=True)
    spread = xp.maximum(*(_total(xp.astype(each > peak / 2, "float32"), xp) for each in darkest))
    return xp.where(spread > _STIPPLE * speck, peak, xp.minimum(peak, 1.25 * stroke))


def _lasting(profile: Array, length: Array, xp: Namespace) -> Array:
    """The least of a profile over the window of this length around each place."""
    along = positions(profile, 1, xp)
    starts = xp.maximum(xp.minimum(along - length / 2, along[-1] - length), 0.0)
    window = xp.astype(xp.minimum(starts + _WINDOW * length, along[-1]), "int32")
    return xp.min(xp.take(profile, window, axis=1), axis=1)


def _add_up(marks: Array, weights: list[Array]) -> tuple[Array, Array]:
    """The ink in each row and in each column, with the rows and the columns weighted."""
    rows, columns = weights
    return rows * (marks @ columns[..., None])[..., 0], columns * (rows[:, None] @ marks)[:, 0]


def _bounds(chosen: Array, xp: Namespace) -> Span:
    """The first and last places chosen. With none, the first lies far beyond the last."""
    along = positions(chosen, 1, xp)
    first = xp.min(xp.where(chosen, along, 1e6), axis=1, keepdims=True)
    return first, xp.max(xp.where(chosen, along, -1.0), axis=1, keepdims=True)


def _span(amounts: Array, xp: Namespace) -> Span:
    """Where the ink starts and ends, to a fraction of a pixel."""
    before, total = xp.cumsum(amounts, axis=1) - amounts, _total(amounts, xp)
    start, end = (
        _total(xp.clip((share * total - before) / (amounts + 1e-9), 0.0, 1.0), xp)
        for share in (_TAIL, 1 - _TAIL)
    )
    return start, end


def _total(profile: Array, xp: Namespace) -> Array:
    return xp.sum(profile, axis=1, keepdims=True)


def inside_edges(strength: Array, whole: Array, xp: Namespace) -> tuple[Array, Array]:
    """N×H and N×W weights: 0 for the rows and columns of a dark edge, and 1 for the rest."""
    depths = np.array([0, _HAIRLINE, _WIDEST_STRIP], "float32") * whole + np.array(
        [0, 1, 1], "float32"
    )
    outermost, strips, hairlines, insides = [], [], [], []
    for axis in (1, 2):
        along = positions(strength, axis, xp)
        inward = xp.minimum(depths, along[-1]) // 1
        places = xp.astype(xp.stack([inward, along[-1] - inward]), "int32")
        lines = xp.take(strength, places, axis=axis)
        lines = lines if axis == 1 else xp.transpose(lines, (0, 2, 3, 1))
        inked = xp.astype(lines > FAINTEST_INK, "float32")  # N × 2 sides × 3 depths × length.
        cover = xp.mean(inked, axis=3)
        # A strip runs the length of its side, and soon ends. A fill goes on.
        strip = (cover[..., 0] > 0.8) & (cover[..., 2] < 0.4)
        bands = xp.astype(xp.stack([along, along[-1] - along]) < inward[2], "float32")
        outermost.append(inked[:, :, 0])
        strips.append(strip)
        hairlines.append(strip & (cover[..., 1] < 0.4))
        insides.append(1 - xp.minimum(xp.astype(strip, "float32") @ bands, 1.0))

    # A tightly cropped logo reaches all four sides, whether with a frame, a bar or a tip.
    # Or one bar, like a T's, reaches three of them, and the rest reaches the fourth.
    reached = [
        strip | ((line @ inside[..., None])[..., 0] > 0)
        for strip, line, inside in zip(strips, outermost, insides[::-1], strict=True)
    ]
    tight = xp.all(reached[0] & reached[1], axis=1, keepdims=True)
    for strip, sides in zip(strips, reached, strict=True):
        tight |= xp.all(sides, axis=1, keepdims=True) & (strip[:, :1] ^ strip[:, 1:])
    bordered = xp.all(hairlines[0] & hairlines[1], axis=1, keepdims=True)
    rows, columns = (xp.where(tight & ~bordered, 1.0, inside) for inside in insides)
    return rows, columns
