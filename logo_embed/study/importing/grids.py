"""Cut a contact sheet into its cells, without its margins, gutters and grid lines."""

from pathlib import Path

import numpy as np
import scipy
from PIL import Image

from logo_embed.errors import StudyError
from logo_embed.study.importing.cutting import shrink

_NOISE = 14  # What JPEG does to bare paper, in levels of 255.
_RIM = 0.15  # How far into a cell its frame can lie.

Span = tuple[int, int]


def cut_cells(path: Path, sheet: Image.Image, rows: int, columns: int) -> list[Image.Image]:
    """The cells, row by row. Raises StudyError if the drawings do not lie on such a grid."""
    small, factor = shrink(sheet, max(1000, 100 * max(rows, columns)))
    marked = _find_marks(small)
    level = _find_runs(marked, 0.7 * small.width / columns, axis=1)
    upright = _find_runs(marked, 0.7 * small.height / rows, axis=0)
    ink = marked & ~scipy.ndimage.maximum_filter(level | upright, 5)
    ink &= scipy.ndimage.uniform_filter(ink.astype("float32"), 5) > 0.15

    down = _fit_cuts(path, ink, level, rows, "rows")
    across = _fit_cuts(path, ink.T, upright.T, columns, "columns")
    ys, xs = _drop_rims(marked, down, across), _drop_rims(marked.T, across, down)
    return [
        sheet.crop(
            (
                left * factor,
                top * factor,
                min(right * factor, sheet.width),
                min(bottom * factor, sheet.height),
            )
        )
        for top, bottom in ys
        for left, right in xs
    ]


def _find_marks(sheet: Image.Image) -> np.ndarray:
    """The pixels that are not of the paper's colour, which is the commonest light one."""
    pixels = np.atleast_3d(np.asarray(sheet))
    sample = pixels[::3, ::3].reshape(-1, pixels.shape[2])
    light = sample[sample.min(axis=1) > 140]
    counts = (
        np.bincount(channel, minlength=256) for channel in (light if len(light) else sample).T
    )
    paper = np.array(
        [np.convolve(each, [1, 2, 3, 2, 1], "same").argmax() for each in counts], "int16"
    )
    return np.abs(pixels - paper).max(axis=2) > _NOISE


def _find_runs(mask: np.ndarray, length: float, axis: int) -> np.ndarray:
    """The pixels that lie in an unbroken run of that length along an axis."""
    size = int(length) // 2 * 2 + 1
    cores = scipy.ndimage.minimum_filter1d(mask, size, axis=axis, mode="constant")
    return scipy.ndimage.maximum_filter1d(cores, size, axis=axis)


def _fit_cuts(path: Path, ink: np.ndarray, ruled: np.ndarray, count: int, noun: str) -> np.ndarray:
    """`count + 1` evenly spaced heights that hold all the ink, cross little, and follow lines."""
    height = len(ink)
    pitch = height / count
    busy = ink.mean(axis=1)
    lines = (ruled & ~_find_runs(ruled, 0.3 * pitch, axis=0)).mean(axis=1)
    inked = np.flatnonzero(ink.sum(axis=1) > 1)
    first, last = (inked[0], inked[-1] + 1) if len(inked) else (0, height)
    spare = int(_RIM * pitch) + 1
    usual = busy[first:last].mean() + 1e-4
    cost = np.pad(busy / usual - lines * (lines > 0.5) * 3, spare + 1)
    cost = scipy.ndimage.gaussian_filter1d(cost, 0.04 * pitch)

    starts = np.unique(np.linspace(-spare, first, 150).round())[:, None, None]
    ends = np.unique(np.linspace(last, height + spare, 150).round())[None, :, None]
    cuts = (starts + (ends - starts) * np.linspace(0, 1, count + 1)).round().astype(int)
    # With nothing else to go by, the cells fill the picture.
    margins = (np.abs(starts) + np.abs(ends - height))[..., 0] / pitch
    total = cost[cuts + spare + 1].mean(axis=2) + 0.02 * margins
    best = cuts[np.unravel_index(total.argmin(), total.shape)]

    pitch = (best[-1] - best[0]) / count
    crossed = busy[best[1:-1].clip(0, height - 1)]
    off_cut = np.abs(np.arange(height)[:, None] - best).min(axis=1) > 0.25 * pitch
    # With few cells to a row, a straight stroke in each is no proof of a grid line.
    stray_line = (lines[off_cut] > 0.85).any() and ink.shape[1] > 2.5 * pitch
    if pitch < 8 or stray_line or (crossed > max(0.5 * usual, 0.01)).any():
        raise StudyError(
            f"{path}: the drawings do not lie in {count:,} even {noun}. Count them again, and "
            "leave out any title or caption with --crop."
        )
    return best


def _drop_rims(marked: np.ndarray, cuts: np.ndarray, across: np.ndarray) -> list[Span]:
    """The top and bottom of each row of cells, inside whatever frames most cells alike."""
    depth = int(_RIM * (cuts[1] - cuts[0])) + 2
    quarter = (across[1] - across[0]) // 8
    sides = np.stack([across[:-1] + quarter, across[1:] - quarter]).clip(0, marked.shape[1])
    ruled = np.stack([marked[:, a : max(b, a + 1)].mean(axis=1) > 0.9 for a, b in sides.T], axis=1)
    ruled = scipy.ndimage.maximum_filter1d(ruled, 3, axis=0)

    def rim(edges: np.ndarray, inwards: int) -> int:
        heights = (edges[:, None] + inwards * np.arange(depth)).clip(0, len(marked) - 1)
        cells = ruled[heights]
        # A cell that is marked to this depth is filled, or is a gap in the gutter's colour.
        framed = (cells & ~cells[:, -1:]).mean(axis=(0, 2)) >= 0.3
        return int(np.flatnonzero(framed)[-1]) + 1 + depth // 12 if framed.any() else 0

    tops = (cuts[:-1] + rim(cuts[:-1], 1)).clip(0, len(marked) - 1)
    bottoms = (cuts[1:] - rim(cuts[1:] - 1, -1)).clip(tops + 1, len(marked))
    return list(zip(tops.tolist(), bottoms.tolist(), strict=True))
