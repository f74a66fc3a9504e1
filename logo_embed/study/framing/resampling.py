"""Cut a square out of each picture and average it down, as two matrix products.

Like all of framing, this runs under NumPy and TensorFlow.
"""

import numpy as np

from logo_embed.study.framing.spots import Array, Namespace, positions

_BLOCK = 10  # Rows of the square that are made together, from one band of the picture's rows.

Pair = tuple[Array, Array]  # Down, then across.


def resample_ink(
    light: Array, centre: Pair, extent: Array, inside: Pair, side: int, xp: Namespace
) -> Array:
    """From N×C×H×W light, N×C×side×side ink. Rows and columns that are not `inside` have none."""
    step = extent[..., None, None] / side
    reach = xp.maximum(1.2 * step, 1.0)
    offsets = np.arange(side + -side % _BLOCK, dtype="float32")[:, None] - side / 2 + 0.5

    def weigh(wanted: Array, places: Array) -> Array:
        return xp.clip((reach + 1) / 2 - xp.abs(wanted - places), 0.0, 1.0)

    rows = centre[0][..., None, None] - 0.5 + step * offsets.reshape(-1, _BLOCK, 1)
    bands = _find_bands(rows, reach, positions(light, 2, xp)[-1] + 1, xp)
    kept = _take_rows(inside[0][:, None, :, None], bands, xp)[:, 0, :, None, :, 0]
    down = (weigh(rows, xp.astype(bands[:, :, None], "float32")) * (kept / reach))[:, None]
    # Taking light from white here, and not before, saves a pass over the whole picture.
    ink = xp.sum(down, axis=4, keepdims=True) - down @ _take_rows(light, bands, xp)
    ink = xp.reshape(ink, (-1, light.shape[1], len(offsets), xp.shape(light)[3]))[:, :, :side]

    columns = centre[1][..., None, None] - 0.5 + step * offsets[:side, 0]
    ink *= inside[1][:, None, None] / reach
    return ink @ weigh(columns, positions(light, 3, xp)[:, None])


def _find_bands(rows: Array, reach: Array, height: Array, xp: Namespace) -> Array:
    """N×blocks×band: the picture's rows that each block draws on. The rest would weigh nothing."""
    band = xp.minimum(xp.max(rows[:, :, -1:] - rows[:, :, :1] + reach + 3) // 1, height)
    first = xp.clip((rows[:, :, :1] - (reach + 1) / 2)[..., 0], 0.0, height - band)
    return xp.astype(first, "int32") + xp.arange(xp.astype(band, "int32"))


def _take_rows(planes: Array, bands: Array, xp: Namespace) -> Array:
    """Each picture's own bands of N×C×H×W planes, as N×C×blocks×band×W."""
    shape, channels = xp.shape(planes), planes.shape[1]
    starts = xp.reshape(xp.arange(shape[0] * channels) * shape[2], (-1, channels, 1, 1))
    return xp.take(xp.reshape(planes, (-1, shape[3])), starts + bands[:, None], axis=0)
