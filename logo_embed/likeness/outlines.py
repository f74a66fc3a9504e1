"""Turn a framed picture into points along its curves, however its shapes were filled.

A place is a complex number x + iy, in sides of the frame from its centre, with y downwards. A
direction is exp(2iθ), the same whichever way a curve runs, and is shorter where the curve turns.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy
import skimage

from logo_embed.likeness.regions import SIDE, close, dilate, find_regions

_PEN = 5  # Pixels. Ink of a smaller half-width is a line, and has no edges of its own.
_BOLD = 15  # Pixels. A stroke of a smaller half-width may be drawn as its centre line.
_SPECK = 12  # Pixels of area.
_POINTS = 200  # About the most that an outline has. Matching takes time in their square.
_SKETCH = 48  # Points that are enough for a rough fit.
_CROWD = 0.04  # Curves within about this distance crowd each other.


@dataclass(frozen=True, kw_only=True, eq=False)
class Outline:
    """N points along the curves of a picture, and its colours.

    People draw a bold stroke by its edges or as one line, so a point has three readings: where it
    is, and the centre of the stroke on either side of it. These are rows of M sites. Where a side
    has no stroke, the first reading is repeated.
    """

    places: np.ndarray  # M.
    directions: np.ndarray  # M.
    on_edge: np.ndarray  # M: whether a site is on an edge, and not on a centre line.
    readings: np.ndarray  # N×3.
    lengths: np.ndarray  # N: how much curve each point stands for.
    regions: np.ndarray  # SIDE×SIDE: 0 for paper, and k + 1 for `palette[k]`.
    palette: np.ndarray  # Colours, as `regions.to_colour` gives them.

    @cached_property
    def points(self) -> np.ndarray:
        """The place of each point."""
        return self.places[self.readings[:, 0]]

    @cached_property
    def spare(self) -> np.ndarray:
        """For each site, whether it is only another reading of some edge."""
        return ~np.isin(np.arange(len(self.places)), self.readings[:, 0])

    @cached_property
    def weights(self) -> np.ndarray:
        """w = length / the length of curve nearby, scaled to sum to 1.

        Crowded detail is seldom drawn line for line, and finds partners by chance.
        """
        weights = self.lengths / (nearness(self.points, self.points, _CROWD) @ self.lengths)
        return weights / weights.sum()

    @cached_property
    def sketch(self) -> np.ndarray:
        """The sites of a few points that cover the outline, by farthest-point sampling."""
        gaps, chosen = np.full(len(self.points), np.inf), [0]
        for _ in range(min(_SKETCH, len(gaps)) - 1):
            gaps = np.minimum(gaps, abs(self.points - self.points[chosen[-1]]))
            chosen.append(int(gaps.argmax()))
        return self.readings[chosen, 0]

    @cached_property
    def ink(self) -> tuple[np.ndarray, np.ndarray]:
        """The places and colours of a few hundred inked pixels."""
        pixels = np.argwhere(self.regions)
        # Steps of the golden ratio, because a fixed stride can fall in step with the rows.
        steps = np.arange(min(len(pixels), 300)) * 0.618034 % 1
        pixels = pixels[(steps * len(pixels)).astype(int)]
        return _to_places(pixels), self.palette[self.regions[*pixels.T] - 1]

    def is_filled(self, places: np.ndarray) -> np.ndarray:
        """Whether each place is on ink, or on a stroke of paper within it."""
        pixels = (np.stack([places.imag, places.real]) + 0.5) * SIDE
        return close(self.regions > 0, _BOLD)[*pixels.astype(int).clip(0, SIDE - 1)]


def nearness(these: np.ndarray, those: np.ndarray, scale: float) -> np.ndarray:
    """exp(-|x - y|² / 2 scale²) for every pair of places."""
    return np.exp(-0.5 * (abs(these[:, None] - those) / scale) ** 2)


def trace(picture: np.ndarray) -> Outline:
    """The outline of S×S×3 framed bytes. A blank picture's has no points."""
    return _trace_regions(*find_regions(picture))


def thicken(outline: Outline) -> Outline:
    """The outline of the same picture gone over with a broad pen, which blots fine detail."""
    regions = outline.regions
    return _trace_regions(np.where(regions, regions, dilate(regions, 2)), outline.palette)


def _trace_regions(regions: np.ndarray, palette: np.ndarray) -> Outline:
    # A rim of paper, so that ink which reaches the frame has an edge there.
    regions = np.pad(regions[1:-1, 1:-1], 1)
    parts = skimage.measure.label(regions + 1, connectivity=2)
    sides = _find_edges(parts)
    # Paper is a stroke too, where it lies between ink: white letters on a coloured tile.
    skeleton = skimage.morphology.skeletonize(close(regions > 0, _BOLD) & (regions == 0))
    for paint in range(1, len(palette) + 1):
        skeleton |= skimage.morphology.skeletonize(regions == paint)
    centres = np.argwhere(skeleton)

    # The part's number is a third coordinate, which keeps each search inside its own part.
    tree = scipy.spatial.KDTree(np.c_[centres, _BOLD * parts[*centres.T]])
    queries = np.dstack([sides, _BOLD * parts[*sides.T].T])
    widths, nearest = tree.query(queries, distance_upper_bound=_BOLD)
    inked = regions[*sides.T].T > 0
    ink_widths = np.where(inked, widths, np.inf)
    is_line = ink_widths.min(axis=0) < _PEN
    each = np.arange(len(is_line))
    own = np.where(is_line, nearest[ink_widths.argmin(axis=0), each], len(centres) + each)
    # The paper between two lines is no stroke.
    others = np.where(np.isfinite(widths) & (inked | ~is_line), nearest, own)

    edges = np.zeros_like(parts)
    edges[*sides[0].T] = 1
    places, directions, on_edge, readings, lengths = _subsample(
        places=_to_places(np.vstack([centres, sides.mean(axis=0)])),
        directions=np.r_[_directions(skeleton * parts, centres), _directions(edges, sides[0])],
        curves=np.r_[parts[*centres.T], np.zeros_like(each)],
        readings=np.c_[own, others.T],
        lengths=np.where(is_line, 0.5, 1) / SIDE,  # Both edges of a line fall on its centre.
    )
    return Outline(
        places=places,
        directions=directions,
        on_edge=on_edge,
        readings=readings,
        lengths=lengths,
        regions=regions,
        palette=palette,
    )


def _find_edges(parts: np.ndarray) -> np.ndarray:
    """2×E×2: the row and column of the pixels on either side of each step between parts."""
    large = np.bincount(parts.ravel())[parts] >= _SPECK
    below, beside = (
        (parts != np.roll(parts, -1, axis)) & large & np.roll(large, -1, axis) for axis in (0, 1)
    )
    first = np.argwhere(below | beside)
    return np.stack([first, first + np.where(below[*first.T, None], (1, 0), (0, 1))])


def _directions(curves: np.ndarray, pixels: np.ndarray) -> np.ndarray:
    """For each pixel, the mean of exp(2iθ) over the bearings θ of nearby pixels of its curve."""
    offsets = np.argwhere(np.ones((9, 9))) - 4
    offsets = offsets[np.isin((offsets**2).sum(axis=1), range(1, 18))]
    padded, strides = np.pad(curves, 4).ravel(), np.array([SIDE + 8, 1])
    at = (pixels[:, None] + 4) @ strides
    near = padded[at + offsets @ strides] == padded[at]
    return near @ np.exp(2j * np.arctan2(*offsets.T)) / np.maximum(near.sum(axis=1), 1)


def _subsample(
    *,
    places: np.ndarray,
    directions: np.ndarray,
    curves: np.ndarray,
    readings: np.ndarray,
    lengths: np.ndarray,
) -> tuple[np.ndarray, ...]:
    """Merge each curve's pixels in each cell of a grid into one site. Edges are curve 0."""
    spacing = max(3 / SIDE, lengths.sum() / _POINTS)
    keys = (curves * SIDE + places.imag // spacing) * SIDE + places.real // spacing
    cells = np.unique(keys, return_inverse=True)[1]
    _, points, counts = np.unique(cells[readings[:, 0]], return_inverse=True, return_counts=True)
    middles = np.argsort(points, kind="stable")[counts.cumsum() - 1 - counts // 2]
    sites, readings = np.unique(cells[readings[middles]], return_inverse=True)

    def average(values: np.ndarray) -> np.ndarray:
        sums = np.bincount(cells, values.real) + 1j * np.bincount(cells, values.imag)
        return (sums / np.bincount(cells))[sites]

    return (
        average(places),
        average(directions),
        average(curves) == 0,
        readings,
        np.bincount(points, lengths),
    )


def _to_places(pixels: np.ndarray) -> np.ndarray:
    return ((pixels + 0.5) / SIDE - 0.5) @ np.array([1j, 1])
