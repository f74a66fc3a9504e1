"""Tell ink from what it lies on: tinted, grainy or unevenly lit paper.

Every function takes its array namespace as `xp`, so that NumPy runs it locally and TensorFlow
runs the same lines inside a served signature. Pictures are N×C×H×W floats, from 0 to 1.
"""

from typing import Any

import numpy as np

Array = Any  # A NumPy array or a TensorFlow tensor.
Namespace = Any  # NumPy, or the same functions on tensors.

FAINTEST_INK = 0.06
_GRID = 20


def _surface_terms(across: Array, xp: Namespace) -> Array:
    """1, t and t² for positions from 0 to 1. Light on paper is a sum of their products."""
    centred = 2 * across - 1
    return xp.stack([centred * 0 + 1, centred, centred * centred], axis=1)


_SPOTS = np.linspace(0.01, 0.99, _GRID, dtype="float32")
_TERMS = np.kron(_surface_terms(_SPOTS, np), _surface_terms(_SPOTS, np))
_RIM = np.flatnonzero(np.pad(np.zeros((_GRID - 2, _GRID - 2)), 1, constant_values=1))
_PLACES = np.arange(_GRID * _GRID).reshape(_GRID, _GRID)
_NEIGHBOURS = np.hstack([(grid[:-1].ravel(), grid[1:].ravel()) for grid in (_PLACES, _PLACES.T)])


def lift_ink(pictures: Array, xp: Namespace) -> Array:
    """The share of the paper's light that each pixel absorbs, and 0 where there is only grain."""
    rows, columns = positions(pictures, 2, xp), positions(pictures, 3, xp)
    spots = pictures
    for axis, along in ((2, rows), (3, columns)):
        spots = xp.take(spots, xp.astype(_SPOTS * (along[-1] + 1), "int32"), axis=axis)
    channels = pictures.shape[1]
    tone, light, grain = _fit_paper(xp.reshape(spots, (-1, channels, _GRID * _GRID)), xp)

    down = _surface_terms((rows + 0.5) / (rows[-1] + 1), xp)
    across = _surface_terms((columns + 0.5) / (columns[-1] + 1), xp)
    light = xp.reshape(light, (-1, channels, 3, 3))
    paper = down @ (light @ xp.transpose(across, (1, 0)))
    paper += tone[..., None]
    paper = at_least(paper, 0.1, xp)
    bare = 1 - (0.02 + 4 * grain[..., None])  # The least share of that light that grain leaves.
    ink = at_least(bare - pictures / paper, 0.0, xp)
    ink /= bare
    return ink


def _fit_paper(spots: Array, xp: Namespace) -> tuple[Array, Array, Array]:
    """The paper's tone, the light's departure from it, and the grain, from N×C×spots samples.

    A backdrop that is not paper, as in a logo that fills its frame, gets those of plain white.
    """
    tone = xp.sort(xp.take(spots, _RIM, axis=2), axis=2)[:, :, len(_RIM) // 2, None]
    residual = offset = spots - tone
    # Each round fits the spots that the last one left close, so the fit follows a shadow
    # outwards and never jumps to ink.
    for tolerance in (0.08, 0.06, 0.05):
        bare = xp.astype(xp.max(xp.abs(residual), axis=1, keepdims=True) < tolerance, "float32")
        normal = (bare * _TERMS.T) @ _TERMS + 0.05 * np.eye(9, dtype="float32")
        light = (offset * bare) @ _TERMS @ xp.linalg.inv(normal)
        residual = offset - light @ _TERMS.T

    brightness = xp.max(tone, axis=1, keepdims=True)
    tint = 1 - xp.min(tone, axis=1, keepdims=True) / xp.maximum(brightness, 0.01)
    # The median, so that the pale edges of strokes are not taken for grain.
    roughness = xp.sort(xp.max(xp.abs(residual), axis=1, keepdims=True) * bare, axis=2)
    grain = roughness[:, :, _GRID * _GRID // 2, None] / xp.maximum(tone, 0.1)
    grainy = xp.min(grain, axis=1, keepdims=True) > 0.01
    apart = xp.abs(xp.take(offset[:, :1], _RIM, axis=2))
    differs = xp.astype(apart > 0.002, "float32")
    # Much of the rim differs a little, as in fine grain, or most of it by any amount, as in shadow.
    uneven = (xp.sum(differs * xp.astype(apart < 0.03, "float32"), 2) > len(_RIM) / 3) | (
        xp.sum(differs, 2) > len(_RIM) * 2 / 3
    )
    # A camera may show paper as dim or yellow, but never as perfectly flat. A flat fill is paper
    # only when it is close to white, and a strong tint only when it is grainy.
    photographed = uneven[..., None] & (brightness > 0.35) & (tint < xp.where(grainy, 0.6, 0.4))
    pale = (brightness > 0.7) & (tint < xp.where(brightness > 0.92, 0.23, 0.15))
    outshone = xp.mean(xp.astype(residual > 0.1, "float32"), axis=(1, 2), keepdims=True) > 0.03
    # A pool of lamplight outshines the fit too, but without the edges of a white shape.
    lit = photographed & ~_has_bright_edges(residual, xp)
    is_paper = xp.astype(lit | ((photographed | pale) & ~outshone), "float32")
    return 1 + (tone - 1) * is_paper, light * is_paper, grain * is_paper


def _has_bright_edges(residual: Array, xp: Namespace) -> Array:
    """Whether many neighbouring spots, neither of them ink, differ sharply in brightness."""
    pairs = xp.take(xp.max(residual, axis=1, keepdims=True), _NEIGHBOURS, axis=2)
    darker = xp.min(pairs, axis=2)
    steps = (darker > -0.05) & (xp.max(pairs, axis=2) - darker > 0.1)
    return xp.mean(xp.astype(steps, "float32"), axis=2, keepdims=True) > 0.02


def at_least(pictures: Array, least: float, xp: Namespace) -> Array:
    """The same as `maximum`, which in NumPy is three times slower against a single number."""
    return xp.clip(pictures, least, np.inf)


def largest(pictures: Array, xp: Namespace) -> Array:
    """Each picture's largest value, as N×1×1×1."""
    return xp.max(pictures, axis=(1, 2, 3), keepdims=True)


def positions(array: Array, axis: int, xp: Namespace) -> Array:
    """0, 1, 2 and so on along an axis, whose length a served graph learns only when called."""
    return xp.astype(xp.arange(xp.shape(array)[axis]), "float32")
