"""What lets framing and grading be written once, for NumPy and for a served graph.

Such code takes its array namespace as `xp`: NumPy itself, or the same names for TensorFlow's
operations from `exporting/namespace.py`.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

Array = Any  # A NumPy array or a TensorFlow tensor.
Namespace = Any  # NumPy, or the same functions on tensors.


def apply_if(needed: Array, work: Callable[[Array], Array], array: Array, xp: Namespace) -> Array:
    """Skip a pass over whole pictures that would leave them as they are."""
    if xp is np:
        return work(array) if needed else array
    return xp.cond(needed, lambda: work(array), lambda: array)


def positions(array: Array, axis: int, xp: Namespace) -> Array:
    """0, 1, 2 and so on along an axis, whose length a served graph learns only when called."""
    return xp.astype(xp.arange(xp.shape(array)[axis]), "float32")


def longer_side(pictures: Array, xp: Namespace) -> Array:
    return xp.astype(xp.max(xp.shape(pictures)[2:]), "float32")
