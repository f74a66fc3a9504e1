"""A grid of samples from each picture, by which its backdrop is judged at little cost.

Every function takes its array namespace as `xp`, so that NumPy runs it locally and TensorFlow
runs the same lines inside a served signature. Pictures are N×C×H×W.
"""

from typing import Any

import numpy as np

Array = Any  # A NumPy array or a TensorFlow tensor.
Namespace = Any  # NumPy, or the same functions on tensors.

GRID = 20
SPOTS = np.linspace(0.03, 0.97, GRID, dtype="float32")  # Clear of a scanner's dark edge.
RIM = np.flatnonzero(np.pad(np.zeros((GRID - 2, GRID - 2)), 1, constant_values=1))
_PLACES = np.arange(GRID * GRID).reshape(GRID, GRID)
NEIGHBOURS = np.hstack([(grid[:-1].ravel(), grid[1:].ravel()) for grid in (_PLACES, _PLACES.T)])
_WIDEST_STROKE = 0.012  # Of the picture's longer side. Anything wider is a solid shape.


def sample(pictures: Array, xp: Namespace) -> tuple[Array, Array]:
    """From bytes, N×C×spots from 0 to 1: each spot, and the brightest corner of a square at it.

    A solid shape can cover all four corners, and a stroke cannot.
    """
    reach = _WIDEST_STROKE * longer_side(pictures, xp) + 1
    for axis in (2, 3):
        last = positions(pictures, axis, xp)[-1]
        places = xp.concatenate([SPOTS * (last + 1), SPOTS * (last + 1) + reach], axis=0)
        pictures = xp.take(pictures, xp.astype(xp.minimum(places, last), "int32"), axis=axis)
    corners = xp.astype(pictures, "float32")
    around = xp.maximum(corners[:, :, :GRID], corners[:, :, GRID:])
    around = xp.maximum(around[..., :GRID], around[..., GRID:])
    shape = (-1, pictures.shape[1], GRID * GRID)
    return xp.reshape(corners[:, :, :GRID, :GRID], shape) / 255, xp.reshape(around, shape) / 255


def count(spots: Array, xp: Namespace) -> Array:
    return xp.sum(xp.astype(spots, "float32"), axis=2, keepdims=True)


def positions(array: Array, axis: int, xp: Namespace) -> Array:
    """0, 1, 2 and so on along an axis, whose length a served graph learns only when called."""
    return xp.astype(xp.arange(xp.shape(array)[axis]), "float32")


def longer_side(pictures: Array, xp: Namespace) -> Array:
    return xp.astype(xp.max(xp.shape(pictures)[2:]), "float32")
