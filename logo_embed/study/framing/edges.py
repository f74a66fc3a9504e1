"""Tell a scanner's dark edge, or a canvas's border, from a logo that reaches its picture's edges.

Like `paper`, this runs under NumPy and TensorFlow. `strength` is the ink, as N×H×W.
"""

import numpy as np

from logo_embed.study.framing.paper import FAINTEST_INK
from logo_embed.study.framing.spots import Array, Namespace, positions

_WIDEST_STRIP = 0.02  # Both are shares of the picture's longer side, on top of one pixel.
_HAIRLINE = 0.003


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
