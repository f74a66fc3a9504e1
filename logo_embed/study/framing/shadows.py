"""Follow a soft shadow, such as a hand's or a phone's, that is too local for the paper's fit.

This runs under NumPy and TensorFlow. Samples are N×C×spots shares of the fitted light.
"""

import numpy as np

from logo_embed.study.framing.spots import (
    GRID,
    NEIGHBOURS,
    RIM,
    SPOTS,
    Array,
    Namespace,
    count,
    positions,
)


def is_shaded(around: Array, xp: Namespace) -> Array:
    """Whether something dark comes in from the picture's edge, and nothing has a sharp outline."""
    shade = xp.min(around, axis=1, keepdims=True)
    first, second = (xp.take(shade, ends, axis=2) for ends in NEIGHBOURS)
    soft = count(xp.abs(first - second) > 0.2, xp) < 1
    return soft & (count(xp.take(shade, RIM, axis=2) < 0.9, xp) > 2)


def map_shadow(spots: Array, around: Array, paper: Array, xp: Namespace) -> Array:
    """The share of `paper`'s light that the shadow leaves at each pixel."""
    bare = xp.where(around - spots < 0.08, spots, around)  # A spot may lie on a stroke.
    # A little darker than was sampled, to leave no ghost between the spots.
    grid = xp.reshape(0.98 * bare, (-1, paper.shape[1], GRID, GRID))

    def weights(axis: int) -> Array:
        along = positions(paper, axis, xp)
        place = ((along + 0.5) / (along[-1] + 1) - SPOTS[0]) / (SPOTS[1] - SPOTS[0])
        # Straight lines from spot to spot, which carry on beyond the outermost.
        before = xp.clip(place // 1, 0.0, GRID - 2.0)[:, None]
        past, spot = place[:, None] - before, np.arange(GRID, dtype="float32")
        at, after = (xp.astype(xp.abs(before + step - spot) < 0.5, "float32") for step in (0, 1))
        return (1 - past) * at + past * after

    return weights(2) @ grid @ xp.transpose(weights(3), (1, 0))
