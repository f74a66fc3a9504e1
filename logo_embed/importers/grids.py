"""Cut a contact sheet into its cells, without its margins, gutters and grid lines."""

from pathlib import Path

import numpy as np
import scipy
from PIL import Image

from logo_embed.errors import StudyError
from logo_embed.importers.cutting import reduce_to_side
from logo_embed.importers.lines import measure_skew

_NOISE = 14  # What JPEG does to bare paper, in levels of 255.
_RIM = 0.15  # How far into a cell its frame can lie.


def cut_cells(path: Path, sheet: Image.Image, rows: int, columns: int) -> list[Image.Image]:
    """The cells, row by row. Raises StudyError if the drawings do not lie on such a grid."""
    small, factor = reduce_to_side(sheet, max(1000, 100 * max(rows, columns)))
    marked = _find_marks(small)
    if skew := measure_skew(marked, rows, columns):
        sheet = _turn(sheet, skew)
        marked = _find_marks(sheet.reduce(factor))
    width, height = (_measure_extent(marked.mean(axis) > 0.01) for axis in (0, 1))
    level = _find_runs(marked, 0.7 * width / columns, axis=1)
    upright = _find_runs(marked, 0.7 * height / rows, axis=0)
    ink = marked & ~scipy.ndimage.maximum_filter(level | upright, 5)
    ink &= scipy.ndimage.uniform_filter(ink.astype("float32"), 5) > 0.15

    # Separate frames are filled in, so that the bottom of one cannot pass for the top of the next.
    solid = scipy.ndimage.binary_fill_holes(level | upright)
    sizes = np.bincount(scipy.ndimage.label(solid)[0].ravel())[1:]
    if sizes.max(initial=0) < 1.2 * solid.size / (rows * columns):
        level = upright = solid
    levels, uprights = _find_edges(level), _find_edges(upright.T)
    down, across = _fit_cuts(ink, levels, rows), _fit_cuts(ink.T, uprights, columns)
    if not (
        _fits(ink, levels, down, np.diff(across).mean())
        and _fits(ink.T, uprights, across, np.diff(down).mean())
    ):
        raise StudyError(
            f"{path}: the drawings do not lie on an even grid of {rows} × {columns}. Count the "
            "rows and columns again, and leave out any title or caption with --crop."
        )
    if rows > 1 and _straddles(ink[down[-2] :], across) and not _straddles(ink, across):
        raise StudyError(
            f"{path}: the last row's drawings lie between the columns. Leave that row out with "
            "--crop, then import a picture of it alone with --continues."
        )
    ys = np.minimum(_drop_rims(marked, down, across) * factor, sheet.height).tolist()
    xs = np.minimum(_drop_rims(marked.T, across, down) * factor, sheet.width).tolist()
    return [sheet.crop((left, top, right, bottom)) for top, bottom in ys for left, right in xs]


def _turn(sheet: Image.Image, degrees: float) -> Image.Image:
    """The corners that come into view take the usual colour of the sheet's edge."""
    pixels = np.atleast_3d(np.asarray(sheet))
    edge = np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])
    colour = tuple(np.median(edge, axis=0).astype(int).tolist())
    return sheet.rotate(degrees, Image.Resampling.BICUBIC, fillcolor=colour)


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


def _measure_extent(used: np.ndarray) -> int:
    """The length of the sheet without its bare margins, or half of it if that is more."""
    return max(len(np.trim_zeros(used)), len(used) // 2)


def _find_runs(mask: np.ndarray, length: float, axis: int) -> np.ndarray:
    """The pixels that lie in an unbroken run of that length along an axis."""
    size = int(length) // 2 * 2 + 1
    cores = scipy.ndimage.minimum_filter1d(mask, size, axis=axis, mode="constant")
    return scipy.ndimage.maximum_filter1d(cores, size, axis=axis)


def _find_edges(ruled: np.ndarray) -> np.ndarray:
    """For each height, the share of the width where a long mark starts, and where one ends."""
    steps = np.diff(ruled.astype("int8"), axis=0, prepend=0, append=0)
    near = (scipy.ndimage.maximum_filter1d(steps == sign, 3, axis=0) for sign in (1, -1))
    return np.stack([each.mean(axis=1)[:-1] for each in near])


def _fit_cuts(ink: np.ndarray, edges: np.ndarray, count: int) -> np.ndarray:
    """`count + 1` evenly spaced heights that hold all the ink, cross little, and follow lines."""
    height = len(ink)
    pitch = height / count
    inked = np.flatnonzero(ink.sum(axis=1) > 1)
    first, last = (inked[0], inked[-1] + 1) if len(inked) else (0, height)
    spare = int(_RIM * pitch) + 1
    starts = np.unique(np.linspace(-spare, first, 200).round())[:, None, None]
    ends = np.unique(np.linspace(last, height + spare, 200).round())[None, :, None]
    steps = (ends - starts) * np.linspace(0, 1, count + 1)
    cuts = (starts + steps).round().astype(int)

    def at_cuts(profile: np.ndarray, blur: float) -> np.ndarray:
        smooth = scipy.ndimage.gaussian_filter1d(np.pad(profile, spare + 1), blur * pitch)
        return smooth[cuts + spare + 1].mean(axis=2)

    lines = edges**2  # A stroke is in one cell, and a line in most.
    crossing = at_cuts(ink.mean(axis=1) / (ink[first:last].mean() + 1e-4), 0.04)
    # Blurred so widely that the two sides of a gutter pull a cut to its middle.
    following = at_cuts(lines.sum(axis=0), 0.1) * pitch / 12
    # The printed lines' autocorrelation peaks at every multiple of the true pitch.
    autocorrelation = sum(np.correlate(each, each, "full")[height - 1 :] for each in lines)
    repeating = (
        np.interp(steps[..., 1:count], np.arange(height), autocorrelation).sum(axis=2) / count**2
    )
    # A slight cost on margins breaks ties in favour of cells that fill the picture.
    margins = (np.abs(starts) + np.abs(ends - height))[..., 0] / pitch
    cost = crossing - following - 4 * repeating + 0.02 * margins
    return cuts[np.unravel_index(cost.argmin(), cost.shape)]


def _fits(ink: np.ndarray, edges: np.ndarray, cuts: np.ndarray, breadth: float) -> bool:
    """Whether the cuts part the drawings, one from each other. `breadth` is the other pitch."""
    busy, pitch = ink.mean(axis=1), np.diff(cuts).mean()
    usual = busy[max(cuts[0], 0) : cuts[-1]].mean() if pitch >= 8 else 0
    crossed = busy.take(cuts[1:-1], mode="clip") > max(0.5 * usual, 0.01)
    off_cut = np.abs(np.arange(len(ink))[:, None] - cuts).min(axis=1) > 0.25 * pitch
    # With few cells to a row, a straight stroke in each is no proof of a grid line.
    stray_line = (edges[:, off_cut] > 0.9).any() and ink.shape[1] > 2.5 * breadth
    middles = busy.take((cuts[:-1] + cuts[1:]) // 2, mode="clip")
    in_pairs = pitch > 1.6 * breadth and middles.mean() < 0.25 * usual
    return not (pitch < 8 or crossed.any() or stray_line or in_pairs)


def _straddles(ink: np.ndarray, cuts: np.ndarray) -> bool:
    """Whether more ink lies on the cuts than midway between them, as in a centred last row."""
    busy = scipy.ndimage.uniform_filter1d(ink.mean(axis=0), (cuts[1] - cuts[0]) // 20 + 1)
    on, between = (busy.take(at, mode="clip") for at in (cuts[1:-1], (cuts[:-1] + cuts[1:]) // 2))
    return bool(on.sum() > max(1.5 * between.sum(), 0.01))


def _drop_rims(marked: np.ndarray, cuts: np.ndarray, across: np.ndarray) -> np.ndarray:
    """The top and bottom of each row of cells, inside whatever frames most cells alike."""
    depth = int(_RIM * (cuts[1] - cuts[0])) + 2
    quarter = (across[1] - across[0]) // 8
    sides = np.stack([across[:-1] + quarter, across[1:] - quarter]).clip(0, marked.shape[1])
    cover = np.stack([marked[:, a : max(b, a + 1)].mean(axis=1) for a, b in sides.T], axis=1)

    def rim(edges: np.ndarray, inwards: int) -> int:
        # From a little outside, since a cut may have missed its line.
        depths = np.arange(-3, depth)
        cells = cover[(edges[:, None] + inwards * depths).clip(0, len(marked) - 1)]
        # What is marked all the way in is a filled logo, or a gap in the gutter's colour.
        filled = np.logical_and.accumulate(cells[:, ::-1] > 0.4, axis=1)[:, ::-1]
        ruled = scipy.ndimage.maximum_filter1d((cells > 0.9) & ~filled, 3, axis=1)
        framed = ruled.mean(axis=(0, 2)) >= (0.3 if ruled[:, 0].size > 8 else 0.5)
        return max(int(depths[framed][-1]) + 1 + depth // 24, 0) if framed.any() else 0

    tops = (cuts[:-1] + rim(cuts[:-1], 1)).clip(0, len(marked) - 1)
    bottoms = (cuts[1:] - rim(cuts[1:] - 1, -1)).clip(tops + 1, len(marked))
    return np.stack([tops, bottoms], axis=1)
