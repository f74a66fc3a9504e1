"""Turn a framed picture into points along its curves, however its shapes were filled.

A place is a complex number x + iy, in sides of the frame from its centre, with y downwards. A
direction is exp(2iθ), the same whichever way a curve runs, and is shorter where the curve turns.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import scipy
import skimage

from logo_embed.likeness.regions import SIDE, close, dilate, find_regions

_PEN = 5  # Pixels. Ink of a smaller half-width is a line, and has no edges of its own.
BOLD = 15  # Pixels. A stroke of a smaller half-width may be drawn as its centre line.
_INTRICATE = 10 * SIDE  # Pixels of edge. With more, points lie too far apart to follow both sides.
_SPECK = 12  # Pixels of area.
_POINTS = 200  # About the most that an outline has. Matching takes time in their square.
FAINT = 0.9  # A seam between paints that are less unlike may be traced in one picture only.
_CROWD = 0.04  # Curves within about this distance crowd each other.


class Penwork(NamedTuple):
    """What no stretching changes much in a figure of lines."""

    ends: int
    forks: int
    length: int  # Pixels.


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
    gaps: np.ndarray  # SIDE×SIDE: what a scribbled fill left bare.

    @cached_property
    def points(self) -> np.ndarray:
        """The place of each point."""
        return self.places[self.readings[:, 0]]

    @cached_property
    def tangents(self) -> np.ndarray:
        """The direction at each point."""
        return self.directions[self.readings[:, 0]]

    @cached_property
    def on_line(self) -> np.ndarray:
        """For each point, whether it is on a centre line, and not on an edge."""
        return ~self.on_edge[self.readings[:, 0]]

    @cached_property
    def spare(self) -> np.ndarray:
        """For each site, whether it is only another reading of some edge."""
        return ~np.isin(np.arange(len(self.places)), self.readings[:, 0])

    @cached_property
    def seams(self) -> np.ndarray:
        """For each point between two paints, how unlike they are, from 0 to 2. Others have NaN."""
        regions, pixels = self.regions.astype("int16"), to_pixels(self.points)
        high, low = dilate(regions, 1)[*pixels], -dilate(-regions, 1)[*pixels]
        one, other = np.r_[0, self.palette][np.stack([high, low])]
        unlike = np.where((abs(one) > 0.5) == (abs(other) > 0.5), abs(one - other), 1)
        return np.where((low > 0) & (high > low), unlike, np.nan)

    @cached_property
    def weights(self) -> np.ndarray:
        """w = length / the length of curve nearby, scaled to sum to 1.

        Crowded detail is seldom drawn line for line, and finds partners by chance. A seam between
        neighbouring hues, or two greys, counts for a third: it may be traced in one picture only.
        """
        weights = self.lengths / (nearness(self.points, self.points, _CROWD) @ self.lengths)
        weights[self.seams < FAINT] /= 3
        return weights / weights.sum()

    @cached_property
    def marks(self) -> np.ndarray:
        """For each point, the number of its mark: a connected area of one paint."""
        return dilate(skimage.measure.label(self.regions, connectivity=2), 1)[
            *to_pixels(self.points)
        ]

    @cached_property
    def penwork(self) -> Penwork | None:
        """None unless one pen could have made it all."""
        inked = self.regions > 0
        if len(self.palette) != 1 or not dilate(~inked, BOLD + 3).all():
            return None
        skeleton = skimage.morphology.skeletonize(inked)
        neighbours = skeleton * scipy.ndimage.convolve(skeleton * 1, np.ones((3, 3), int)) - 1
        forks = scipy.ndimage.label(dilate(neighbours > 2, 2))[1]
        return Penwork(int((neighbours == 1).sum()), forks, int(skeleton.sum()))

    @cached_property
    def ink(self) -> tuple[np.ndarray, np.ndarray]:
        """The places and colours of a sample of inked pixels."""
        pixels = np.argwhere(self.regions)
        # Steps of the golden ratio, because a fixed stride can fall in step with the rows.
        steps = np.arange(min(len(pixels), 160)) * 0.618034 % 1
        pixels = pixels[(steps * len(pixels)).astype(int)]
        return to_places(pixels), self.palette[self.regions[*pixels.T] - 1]


def nearness(these: np.ndarray, those: np.ndarray, scale: float) -> np.ndarray:
    """exp(-|x - y|² / 2 scale²) for every pair of places."""
    across, down = these.real[:, None] - those.real, these.imag[:, None] - those.imag
    return np.exp((across**2 + down**2) * (-0.5 / scale**2))


def link_strokes(places: np.ndarray, directions: np.ndarray, reach: float) -> np.ndarray:
    """Number the strokes: chains of places within `reach` of each other, along one direction.

    So a stroke goes round a bend and through a crossing, and ends at a corner or a fork.
    """
    places, directions = places.astype("complex64"), directions.astype("complex64")
    steps = places[:, None] - places
    along = steps**2 / np.maximum(abs(steps) ** 2, 1e-9)
    u = np.where(abs(directions) > 0.75, np.exp(1j * np.angle(directions)), np.nan)
    ahead = (abs(steps) < reach) & (abs(along - u) < 0.7)
    linked = ahead & ahead.T & (abs(u[:, None] - u) < 0.7)
    return scipy.sparse.csgraph.connected_components(linked, directed=False)[1]


def trace(picture: np.ndarray, *, printed: bool = False) -> Outline:
    """The outline of S×S×3 framed bytes. A blank picture's has no points."""
    return _trace_regions(*find_regions(picture, printed=printed), printed=printed)


def thicken(outline: Outline) -> Outline:
    """The outline of the same picture gone over with a broad pen, which blots fine detail."""
    regions = np.where(outline.regions, outline.regions, dilate(outline.regions, 2))
    return _trace_regions(regions, outline.palette, outline.gaps, printed=False)


def _trace_regions(
    regions: np.ndarray, palette: np.ndarray, gaps: np.ndarray, *, printed: bool
) -> Outline:
    # A rim of paper, so that ink which reaches the frame has an edge there.
    regions = np.pad(regions[1:-1, 1:-1], 1)
    parts = skimage.measure.label(regions + 1, connectivity=2)
    sides = _find_edges(parts)
    # Paper is a stroke too, where it lies between ink: white letters on a coloured tile.
    skeleton = skimage.morphology.skeletonize(close(regions > 0, BOLD) & (regions == 0))
    for paint in range(1, len(palette) + 1):
        skeleton |= skimage.morphology.skeletonize(regions == paint)
    centres = np.argwhere(skeleton)

    # The part's number is a third coordinate, which keeps each search inside its own part.
    tree = scipy.spatial.KDTree(np.c_[centres, BOLD * parts[*centres.T]])
    queries = np.dstack([sides, BOLD * parts[*sides.T].T])
    widths, nearest = tree.query(queries, distance_upper_bound=BOLD)
    inked = regions[*sides.T].T > 0
    ink_widths = np.where(inked, widths, np.inf)
    if printed and len(inked.T) < _INTRICATE:
        # A shape keeps its edges where it narrows, or where another lies close inside it.
        # In a drawing, a thin end may be a line of the same pen.
        owners = parts[*sides.T].T
        deepest = np.zeros(parts.max() + 1)
        np.maximum.at(deepest, owners, np.where(inked, np.minimum(widths, BOLD), 0))
        ink_widths[deepest[owners] >= 1.6 * _PEN] = np.inf
    is_line = ink_widths.min(axis=0) < _PEN
    each = np.arange(len(is_line))
    own = np.where(is_line, nearest[ink_widths.argmin(axis=0), each], len(centres) + each)
    # The paper between two lines is no stroke.
    others = np.where(np.isfinite(widths) & (inked | ~is_line), nearest, own)

    edges = np.zeros_like(parts)
    edges[*sides[0].T] = 1
    places, directions, on_edge, readings, lengths = _subsample(
        places=to_places(np.vstack([centres, sides.mean(axis=0)])),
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
        gaps=gaps,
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


def to_places(pixels: np.ndarray) -> np.ndarray:
    """The places of N×2 rows and columns."""
    return ((pixels + 0.5) / SIDE - 0.5) @ np.array([1j, 1])


def to_pixels(places: np.ndarray) -> np.ndarray:
    """2×N: the row and column of each place, or of the frame's nearest pixel."""
    return ((np.stack([places.imag, places.real]) + 0.5) * SIDE).astype(int).clip(0, SIDE - 1)
