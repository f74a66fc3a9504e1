"""Tell ink from what it lies on: tinted, grainy or unevenly lit paper.

The backdrop is judged from a grid of samples, the *spots*, which costs little. Pictures are
N×C×H×W bytes.
"""

from typing import NamedTuple

import numpy as np

from logo_embed.pictures.array_api import Array, Namespace, apply_if, longer_side, positions

FAINTEST_INK = 0.06
FULL_INK = np.uint8(250)  # It is what a margin for grain leaves of a screen's white.

_GRID = 20
_SPOTS = np.linspace(0.03, 0.97, _GRID, dtype="float32")  # Clear of a scanner's dark edge.
RIM = np.flatnonzero(np.pad(np.zeros((_GRID - 2, _GRID - 2)), 1, constant_values=1))
_PLACES = np.arange(_GRID * _GRID).reshape(_GRID, _GRID)
MARGIN = np.setdiff1d(_PLACES, _PLACES[2:-2, 2:-2])  # The two outer rings of spots.
BLOCKS = _PLACES[:-1, :-1].ravel() + np.array([[0], [1], [_GRID], [_GRID + 1]])  # Squares of four.
_NEIGHBOURS = np.hstack([(grid[:-1].ravel(), grid[1:].ravel()) for grid in (_PLACES, _PLACES.T)])
_DIMMEST = 0.1  # Of white. A fit may fall lower, far from its spots.
_WIDEST_STROKE = 0.012  # Of the picture's longer side. Anything wider is a solid shape.


class Paper(NamedTuple):
    """What the spots show of each picture's backdrop. The first three are N×C×spots."""

    spots: Array
    around: Array  # The brightest of each spot and three places beside it.
    fitted: Array  # The backdrop's light.
    tone: Array  # N×C×1.
    found: Array  # N×1: whether it is paper or a light canvas, and not a fill.


def _surface_terms(across: Array, xp: Namespace) -> Array:
    """1, t and t² for positions from 0 to 1. Light on paper is a sum of their products."""
    centred = 2 * across - 1
    return xp.stack([centred * 0 + 1, centred, centred * centred], axis=1)


_TERMS = np.kron(_surface_terms(_SPOTS, np), _surface_terms(_SPOTS, np))
_PRODUCTS = (_TERMS[:, :, None] * _TERMS[:, None]).reshape(-1, 81)
_CONSTANT = np.eye(9, dtype="float32")[0]


def remove_paper(pictures: Array, xp: Namespace) -> tuple[Array, Paper, Array, Array]:
    """The ink, as bytes: FULL_INK × (1 - pixel / paper), and 0 for mere grain.

    Also the paper and, as N×1, the ink in a backdrop that is not paper, and whether a picture is
    one flat colour.
    """
    darkest, brightest = (
        xp.astype(end(pictures, axis=(2, 3)), "float32")[..., None] / 255
        for end in (xp.min, xp.max)
    )
    spots, around = _sample(pictures, xp)
    tone, light, residual, grain = _fit_light(spots, xp)
    fitted = xp.clip(spots - residual, 0.1, np.inf)
    solid = count_spots(xp.max(fitted - around, axis=1, keepdims=True) > 0.15, xp) > 1
    is_paper, photographed = _judge_backdrop(spots, tone, residual, grain, solid, xp)
    # Fine white lettering may fall between the spots.
    is_paper &= ~_all(darkest > tone - 0.08, xp) | _all(brightest < tone + 0.08, xp) | photographed

    # What is not paper, as in a logo that fills its frame, is measured against plain white.
    light = xp.where(is_paper, light + tone * _CONSTANT, _CONSTANT)
    bare = xp.maximum(0.98 - 4 * xp.where(is_paper, grain, 0.0), 0.1)  # What grain leaves of it.
    light = 255 / float(FULL_INK) * bare * light

    def divide(pictures: Array) -> Array:
        share = xp.astype(pictures, "float32")
        share /= xp.clip(_spread(light, pictures, xp), _DIMMEST, np.inf)
        share += 0.5
        return xp.astype(xp.clip(share, 0.0, 255.0), "uint8")

    # On a white canvas, dividing would round every byte back to itself.
    tinted = xp.max(xp.sum(xp.abs(light - _CONSTANT), axis=2)) > 0.45 / 255
    ink = FULL_INK - xp.clip(apply_if(tinted, divide, pictures, xp), np.uint8(0), FULL_INK)
    fill = xp.where(is_paper, 0.0, 1 - xp.min(tone, axis=1, keepdims=True))
    flat = _all(brightest - darkest < FAINTEST_INK, xp)
    return ink, Paper(spots, around, fitted, tone, is_paper[..., 0]), fill[..., 0], flat[..., 0]


def _spread(light: Array, pictures: Array, xp: Namespace) -> Array:
    """The light at each pixel, from its nine terms."""
    down, across = (
        _surface_terms((along + 0.5) / (along[-1] + 1), xp)
        for along in (positions(pictures, axis, xp) for axis in (2, 3))
    )
    return down @ (
        xp.reshape(light, (-1, xp.shape(pictures)[1], 3, 3)) @ xp.transpose(across, (1, 0))
    )


def _fit_light(spots: Array, xp: Namespace) -> tuple[Array, Array, Array, Array]:
    """The backdrop's tone, the light's departure from it, what that leaves, and the grain."""
    tone = xp.sort(xp.take(spots, RIM, axis=2), axis=2)[:, :, len(RIM) // 2, None]
    residual = offset = spots - tone
    # Each round fits the spots that the last one left close, so the fit follows a shadow
    # outwards and never jumps to ink.
    for tolerance in (0.08, 0.06, 0.05):
        bare = xp.astype(xp.max(xp.abs(residual), axis=1, keepdims=True) < tolerance, "float32")
        normal = xp.reshape(bare[:, 0] @ _PRODUCTS, (-1, 9, 9)) + 0.05 * np.eye(9, dtype="float32")
        light = (offset * bare) @ _TERMS @ xp.linalg.inv(normal)
        residual = offset - light @ _TERMS.T
    # The median, so that the pale edges of strokes are not taken for grain.
    roughness = xp.sort(xp.max(xp.abs(residual), axis=1, keepdims=True) * bare, axis=2)
    return tone, light, residual, roughness[:, :, _GRID * _GRID // 2, None] / xp.maximum(tone, 0.1)


def _judge_backdrop(
    spots: Array, tone: Array, residual: Array, grain: Array, solid: Array, xp: Namespace
) -> tuple[Array, Array]:
    """Whether each is paper or a canvas, not a logo's fill, and whether a camera saw it."""
    brightness = xp.max(tone, axis=1, keepdims=True)
    tint = 1 - xp.min(tone, axis=1, keepdims=True) / xp.maximum(brightness, 0.01)
    grainy = _all(grain > 0.01, xp)
    apart = xp.abs(xp.take(spots[:, :1], RIM, axis=2) - tone[:, :1])
    # Much of the rim differs a little, as in fine grain, or most of it by any amount, as in shadow.
    uneven = (count_spots((apart > 0.002) & (apart < 0.03), xp) > len(RIM) / 3) | (
        count_spots(apart > 0.002, xp) > len(RIM) * 2 / 3
    )
    # Shadow dims every channel alike. A logo's gradient runs from one hue to another.
    light = xp.take(spots - residual, RIM, axis=2) / xp.maximum(tone, 0.1)
    drift = xp.max(light, axis=1, keepdims=True) - xp.min(light, axis=1, keepdims=True)
    uneven &= grainy | (count_spots(drift > 0.2, xp) < len(RIM) / 4)
    # A camera may show paper as dim or yellow, but never as perfectly flat. A strong tint is paper
    # only when it is grainy.
    photographed = uneven & (brightness > 0.35) & (tint < xp.where(grainy, 0.6, 0.4))
    # A flat fill is a canvas when it is near white or cream, or light with only strokes on it.
    cream = _all(tone[:, 1:] < tone[:, :-1] + 0.01, xp) & (brightness > 0.92) & (tint < 0.23)
    pale = (brightness > 0.7) & (tint < 0.15)
    drawn_on = (brightness > 0.55) & (tint < 0.37) & ~solid
    above = xp.max(residual, axis=1, keepdims=True)
    outshone = count_spots(above > 0.1, xp) > xp.where(uneven, 12.0, 2.0)
    # A pool of lamplight outshines the fit too, but without the edges of a white shape.
    lit = photographed & ~_has_bright_edges(above, xp)
    return lit | ((photographed | cream | pale | drawn_on) & ~outshone), photographed


def _has_bright_edges(above: Array, xp: Namespace) -> Array:
    """Whether many neighbouring spots, neither of them ink, differ sharply in brightness."""
    first, second = (xp.take(above, ends, axis=2) for ends in _NEIGHBOURS)
    steps = (xp.minimum(first, second) > -0.05) & (xp.abs(first - second) > 0.1)
    return count_spots(steps, xp) > 0.02 * _NEIGHBOURS.shape[1]


def _all(channels: Array, xp: Namespace) -> Array:
    return xp.all(channels, axis=1, keepdims=True)


def _sample(pictures: Array, xp: Namespace) -> tuple[Array, Array]:
    """From bytes, N×C×spots from 0 to 1: each spot, and the brightest corner of a square at it.

    A solid shape can cover all four corners, and a stroke cannot.
    """
    reach = _WIDEST_STROKE * longer_side(pictures, xp) + 1
    for axis in (2, 3):
        last = positions(pictures, axis, xp)[-1]
        places = xp.concatenate([_SPOTS * (last + 1), _SPOTS * (last + 1) + reach], axis=0)
        pictures = xp.take(pictures, xp.astype(xp.minimum(places, last), "int32"), axis=axis)
    corners = xp.astype(pictures, "float32")
    around = xp.maximum(corners[:, :, :_GRID], corners[:, :, _GRID:])
    around = xp.maximum(around[..., :_GRID], around[..., _GRID:])
    shape = (-1, xp.shape(pictures)[1], _GRID * _GRID)
    return xp.reshape(corners[:, :, :_GRID, :_GRID], shape) / 255, xp.reshape(around, shape) / 255


def count_spots(spots: Array, xp: Namespace) -> Array:
    return xp.sum(xp.astype(spots, "float32"), axis=2, keepdims=True)
