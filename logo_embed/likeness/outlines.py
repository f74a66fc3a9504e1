"""Turn a framed picture into points along its curves, however its shapes were filled."""

from dataclasses import dataclass

import numpy as np
from PIL import Image
from scipy import ndimage
from scipy.spatial import KDTree
from skimage.measure import label
from skimage.morphology import skeletonize

SIDE = 176
PEN = 4
BOLD = 13
GAP = 2
HATCH = 0.12
POINTS = 200
SPACING = 3


@dataclass(frozen=True, kw_only=True, eq=False)
class Outline:
    places: np.ndarray
    directions: np.ndarray
    lengths: np.ndarray
    readings: np.ndarray
    spacing: float
    ink: np.ndarray
    colours: np.ndarray
    filled: np.ndarray


def is_flat(picture: np.ndarray) -> bool:
    grey = ndimage.gaussian_filter(_resize(picture).mean(axis=0), 0.7)
    for _ in range(3):
        high, low = _dilate(grey, 1), -_dilate(-grey, 1)
        grey = np.where(high - grey < grey - low, high, low)
    steps = _spread(grey[None], 1)[grey < 0.9]
    return bool(((steps > 0.04) & (steps < 0.2)).sum() <= 0.06 * len(steps))


def trace(picture: np.ndarray) -> Outline:
    shades = _resize(picture)
    paints, palette = _separate_paints(shades)
    regions = _close_hatching(paints)
    places, directions, lengths, readings, spacing = _find_curves(regions)
    rows, columns = np.nonzero(paints)
    step = max(1, len(rows) // 300)
    rows, columns = rows[::step], columns[::step]
    return Outline(
        places=places,
        directions=directions,
        lengths=lengths,
        readings=readings,
        spacing=spacing,
        ink=_place(rows, columns),
        colours=palette[paints[rows, columns] - 1],
        filled=regions,
    )


def _place(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    return (columns + 0.5 + 1j * (rows + 0.5)) / SIDE - (0.5 + 0.5j)


def _resize(picture: np.ndarray) -> np.ndarray:
    resized = np.asarray(Image.fromarray(picture).resize((SIDE, SIDE), Image.Resampling.BILINEAR))
    return np.ascontiguousarray(resized.transpose(2, 0, 1), "float32") / 255


def _dilate(image: np.ndarray, radius: int) -> np.ndarray:
    for step in range(radius):
        before, image = image, image.copy()
        np.maximum(image[..., 1:], before[..., :-1], out=image[..., 1:])
        np.maximum(image[..., :-1], before[..., 1:], out=image[..., :-1])
        if step % 2 == 0:
            before = image.copy()
        np.maximum(image[..., 1:, :], before[..., :-1, :], out=image[..., 1:, :])
        np.maximum(image[..., :-1, :], before[..., 1:, :], out=image[..., :-1, :])
    return image


def _close(mask: np.ndarray, radius: int) -> np.ndarray:
    return ~_dilate(~_dilate(np.pad(mask, radius), radius), radius)[radius:-radius, radius:-radius]


def _spread(shades: np.ndarray, radius: int) -> np.ndarray:
    return (_dilate(shades, radius) + _dilate(-shades, radius)).max(axis=0)


def _colour(rgb: np.ndarray) -> np.ndarray:
    red, green, blue = rgb
    hue = np.degrees(np.arctan2(3**0.5 * (green - blue), 2 * red - green - blue)) % 360
    angle = np.interp(
        hue, [0, 30, 55, 85, 155, 195, 240, 285, 360], [0, 40, 80, 135, 165, 220, 250, 300, 360]
    )
    saturation = np.ptp(rgb, axis=0) / (1 - rgb.min(axis=0))
    return np.clip((saturation - 0.1) / 0.2, 0, 1) * np.exp(1j * np.radians(angle))


def _separate_paints(shades: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    strength = 1 - shades.min(axis=0)
    peak = _dilate(strength, 1)
    inked = strength > np.maximum(peak / 2, 0.2)
    colours = _colour(shades[:, inked])
    tones = _dilate(1 - shades.mean(axis=0), 1)[inked]
    pure = (strength > 0.9 * peak)[inked]
    even = (_spread(shades, 2) < 0.05)[inked]
    left = np.flatnonzero(pure)
    left = left[:: max(1, len(left) // 300)]
    alike = abs(colours[left, None] - colours[left]) < 0.45
    alike &= (abs(tones[left, None] - tones[left]) < 0.15) | ~even[left]
    alike[~even[left]] &= ~even[left]
    chosen: list[int] = []
    while alike.size and len(chosen) < 8:
        counts = alike.sum(axis=1)
        best = counts.argmax()
        if chosen and counts[best] < 0.015 * len(left):
            break
        chosen.append(left[best])
        alike &= ~alike[best]
    paints = np.zeros((SIDE, SIDE), "uint8")
    if chosen:
        gaps = abs(colours - colours[chosen, None]) + abs(tones - tones[chosen, None])
        paints[inked] = 1 + gaps.argmin(axis=0)
    return paints, colours[chosen]


def _close_hatching(paints: np.ndarray) -> np.ndarray:
    regions = paints.copy()
    gaps = ndimage.label(paints == 0)[0]
    wide = np.zeros(gaps.max() + 1, bool)
    wide[gaps[~_dilate(paints > 0, 1)]] = True
    slivers = ~wide[gaps]
    down, across = np.gradient(ndimage.gaussian_filter((paints > 0).astype("float32"), 0.7))
    slope = across + 1j * down
    turns = (slope**2 / np.maximum(abs(slope), 1e-6)).reshape(SIDE // 4, 4, -1, 4).mean(axis=(1, 3))
    hatched = _dilate(abs(ndimage.gaussian_filter(turns, 2)) > HATCH, 2).repeat(4, 0).repeat(4, 1)
    for paint in range(1, paints.max() + 1):
        regions[_close(paints == paint, GAP) & (regions == 0) & (slivers | hatched)] = paint
    return regions


_OFFSETS = np.array([(y, x) for y in range(-4, 5) for x in range(-4, 5) if 0 < x * x + y * y <= 17])
_TURNS = np.exp(2j * np.arctan2(*_OFFSETS.T))


def _directions(curves: np.ndarray, pixels: np.ndarray) -> np.ndarray:
    padded = np.pad(curves, 4).ravel()
    at = (pixels + 4) @ (SIDE + 8, 1)
    near = padded[at[:, None] + _OFFSETS @ (SIDE + 8, 1)] == padded[at, None]
    return near @ _TURNS / np.maximum(near.sum(axis=1), 1)


def _find_curves(
    regions: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, float]:
    regions = np.pad(regions[1:-1, 1:-1], 1)
    parts = label(regions + 1, connectivity=2)
    sizes = np.bincount(parts.ravel())
    skeleton = skeletonize(_close(regions > 0, BOLD) & (regions == 0))
    for paint in range(1, regions.max() + 1):
        skeleton |= skeletonize(regions == paint)
    centres = np.argwhere(skeleton)
    pairs = []
    large = sizes[parts] >= 12
    for down, across in ((1, 0), (0, 1)):
        differs = (
            (regions != np.roll(regions, (-down, -across), (0, 1)))
            & large
            & np.roll(large, (-down, -across), (0, 1))
        )
        at = np.argwhere(differs)
        pairs.append(np.stack([at, at + np.array([down, across])]))
    sides = np.concatenate(pairs, axis=1)
    _, first = np.unique(sides[0] @ np.array([SIDE, 1]), return_index=True)
    sides = sides[:, first]
    if not sides.size:
        return np.zeros(0, complex), np.zeros(0, complex), np.zeros(0), np.zeros((0, 3), int), 0.0
    edges = np.zeros_like(parts)
    edges[*sides[0].T] = 1
    inked = regions[sides[..., 0], sides[..., 1]] > 0
    tree = KDTree(np.c_[centres, 100 * parts[*centres.T]])
    widths, nearest = tree.query(
        np.dstack([sides, 100 * parts[sides[..., 0], sides[..., 1]]]), distance_upper_bound=BOLD
    )
    count = sides.shape[1]
    pixels = np.vstack([centres, sides.mean(axis=0)])
    directions = np.r_[_directions(skeleton * parts, centres), _directions(edges, sides[0])]
    each = np.arange(count)
    ink_widths = np.where(inked, widths, np.inf)
    narrower = ink_widths.argmin(axis=0)
    penned = ink_widths.min(axis=0) < PEN
    own = np.where(penned, nearest[narrower, each], len(centres) + each)
    others = np.where(np.isfinite(widths) & (inked | ~penned), nearest, own)
    lengths = np.where(penned, 0.5, 1)
    spacing = max(SPACING, lengths.sum() / POINTS)
    cells = (pixels // spacing).astype(int) @ (SIDE, 1) + SIDE**2 * np.r_[
        parts[*centres.T], np.zeros(count, int)
    ]
    used, readings = np.unique(cells[np.vstack([own, others])], return_inverse=True)
    _, first, point = np.unique(readings[0], return_index=True, return_inverse=True)
    middle = np.argsort(point, kind="stable")[
        np.cumsum(np.bincount(point)) - 1 - np.bincount(point) // 2
    ]
    kept, readings = np.unique(readings[:, middle].T, return_inverse=True)
    members = (used[kept, None] == cells).astype("float32")
    members /= members.sum(axis=1, keepdims=True)
    return (
        members @ _place(*pixels.T),
        members @ directions,
        np.bincount(point, lengths) / SIDE,
        readings,
        spacing / SIDE,
    )
