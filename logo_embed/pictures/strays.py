"""Leave out what lies far from a drawing and is slight: a tick, a page number, punched holes.

This knows nothing of the logo, so it takes only plain cases. `likeness/notes.py` judges the rest.
"""

import numpy as np
import scipy

# Shares of the picture's longer side.
_GAP = 0.05  # Marks that are nearer than this make one cluster.
_MARGIN = 0.1
_HOLE = 0.035

_SLIGHT = 0.1  # Of the ink.
_NEAR = 0.25  # Of the drawing's size. A cluster within this of it belongs to it.


def without_strays(ink: np.ndarray, *, lifted: bool) -> np.ndarray:
    """H×W×3 ink without its strays, or the same array if it has none.

    Ink that was `lifted` off a photo may have remains of the paper anywhere. In any other, strays
    lie in the margins, and are together slight, or else black or grey.
    """
    strength, side = ink.max(axis=2), max(ink.shape)
    marked = strength > np.percentile(strength, 99.95) / 4
    clusters, count = scipy.ndimage.label(
        scipy.ndimage.maximum_filter(marked, int(_GAP * side) + 1)
    )
    if count < 2:
        return ink
    weights = np.bincount(clusters[marked], strength[marked], count + 1)[1:]
    boxes = [
        [(s.start, s.stop) for s in box] for box in scipy.ndimage.find_objects(clusters * marked)
    ]
    starts, stops = np.array(boxes).transpose(2, 0, 1)
    sizes = (stops - starts).max(axis=1)
    outer = (np.minimum(stops, strength.shape - starts) < _MARGIN * side).any(axis=1)
    heavy = weights > (_SLIGHT / 2 * weights.sum() if lifted else 0)
    kept = (heavy & ~outer) | (sizes > sizes.max() / 3)
    holes = lifted & outer & (sizes < _HOLE * side)
    while True:
        low, high = starts[kept].min(axis=0), stops[kept].max(axis=0)
        gaps = np.maximum(starts - high, low - stops).max(axis=1)
        near = ~kept & ~holes & (gaps <= _NEAR * (high - low).max())
        if not near.any():
            break
        kept |= near

    strays = ink * np.r_[False, ~kept][clusters][..., None]
    amount = strays.max(axis=2).sum()
    plain = amount < _SLIGHT * strength.sum() or strays.min(axis=2).sum() > 0.7 * amount
    return ink - strays if amount and (lifted or plain) else ink
