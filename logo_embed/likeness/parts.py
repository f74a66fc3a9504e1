"""Split a flat logo into the parts that people remember or forget: shapes, letters and strokes.

A map of parts is SIDE×SIDE, with 0 for none and k + 1 for part k.
"""

import numpy as np
import scipy
import skimage

from logo_embed.likeness.outlines import BOLD, Outline, link_strokes, to_pixels, to_places
from logo_embed.likeness.regions import SIDE, close, dilate, resize

_MOST = 20
_LEAST = 0.022  # Of the outline. A smaller part joins its neighbour,
_DOT = 0.05  # and so does one no wider or taller than this, in sides of the frame.
_SPECK = 12  # Pixels of area.
_LETTER = 0.3 * SIDE  # What lies within a smaller shape is its detail.
_COUNTER = 0.35  # A hole that takes more of its shape is the space in a ring, and no figure.
_BRANCH, _BEND = 15, 36  # Pixels: the shortest stroke at a fork, and beyond a mere corner.


def split_into_parts(picture: np.ndarray, outline: Outline) -> np.ndarray:
    """The map of a framed reference's parts, in order from left to right."""
    pieces = _add_figures(_find_shapes(picture, outline.regions))
    for piece in skimage.measure.regionprops(pieces):
        # Anything less tall may be one letter of several.
        if len(piece.image) > SIDE / 2 and piece.area_filled < 1.1 * piece.area:
            own = pieces == piece.label
            pieces[own] = pieces.max() + 1 + _split_into_strokes(own)[own]
    if not pieces.any() or not len(outline.points):
        return (outline.regions > 0).astype(int)
    return _join_small(pieces, outline)


def find_owners(outline: Outline, parts: np.ndarray) -> np.ndarray:
    """The part of each point, as a map numbers it. An edge between two parts is the inner one's."""
    extents = np.zeros(parts.max() + 1)
    for part in skimage.measure.regionprops(parts):
        extents[part.label] = part.area_bbox
    inwards = np.r_[0, 1 + np.argsort(-extents[1:], kind="stable")]
    pixels = to_pixels(outline.points)
    beside = inwards[dilate(np.argsort(inwards)[parts], 1)[*pixels]]
    return np.where(outline.on_line | (beside == 0), spread(parts)[*pixels], beside)


def spread(labels: np.ndarray) -> np.ndarray:
    """For every pixel, the nearest label that is not 0."""
    return skimage.segmentation.expand_labels(labels, np.inf)


def _find_shapes(picture: np.ndarray, regions: np.ndarray) -> np.ndarray:
    """Connected areas of one paint. A pale seam parts letters that almost touch."""
    strength = 1 - resize(picture).min(axis=0)
    cores = skimage.measure.label(regions * (strength > 0.8 * dilate(strength, 1)), connectivity=2)
    cores[np.bincount(cores.ravel())[cores] < _SPECK] = 0
    shapes = np.zeros_like(cores)
    for paint in range(1, regions.max() + 1):
        own = regions == paint
        shapes += skimage.segmentation.watershed(-strength, cores * own, 2, mask=own)
    return shapes


def _add_figures(shapes: np.ndarray) -> np.ndarray:
    """Add the figures that paper makes within a shape, such as a white letter on a tile."""
    pieces = shapes.copy()
    for shape in sorted(skimage.measure.regionprops(shapes), key=lambda shape: shape.area_filled):
        holes, view = _find_holes(shape.image), pieces[shape.slice]
        if max(holes.shape) < _LETTER:
            view[holes & (view > 0)] = shape.label
            continue
        for hole in skimage.measure.regionprops(skimage.measure.label(holes, connectivity=1)):
            bare = hole.coords[view[*hole.coords.T] == 0]
            if len(bare) >= max(_SPECK, 0.6 * hole.area) and hole.area < _COUNTER * (
                shape.area + holes.sum()
            ):
                view[*bare.T] = pieces.max() + 1
    return pieces


def _find_holes(shape: np.ndarray) -> np.ndarray:
    """What a shape encloses. A broad one's inlets count too, if their mouths are narrow."""
    filled = scipy.ndimage.binary_fill_holes(shape)
    if not dilate(~np.pad(shape, 1), BOLD).all():
        closed = scipy.ndimage.binary_fill_holes(close(filled, 2 * BOLD))
        inlets = skimage.measure.label(closed & ~filled, connectivity=1)
        mouths = np.bincount(inlets.ravel(), dilate(~np.pad(closed, 1), 1)[1:-1, 1:-1].ravel())
        shores = np.bincount(inlets.ravel(), dilate(filled, 1).ravel())
        filled |= (inlets > 0) & (mouths < 0.15 * shores)[inlets]
    return filled & ~shape


def _split_into_strokes(shape: np.ndarray) -> np.ndarray:
    """Numbers for the strokes of a shape that a pen could make. A broader one gets a single one."""
    seeds = np.zeros(shape.shape, int)
    if scipy.ndimage.distance_transform_edt(shape).max() > BOLD:
        return seeds
    skeleton = np.argwhere(skimage.morphology.skeletonize(shape))
    skeleton = skeleton[:: 1 + len(skeleton) // 1500]  # Linking takes memory in their square.
    places = to_places(skeleton)
    steps = places[:, None] - places
    gaps = abs(steps)
    near = (gaps > 0) & (gaps < 0.05)
    directions = (near * steps**2 / np.maximum(gaps**2, 1e-9)).sum(1) / np.maximum(near.sum(1), 1)
    strokes = link_strokes(places, directions, 0.15)
    forks = (gaps < 1.5 / SIDE).sum(axis=1) > 3
    branches = np.bincount(strokes, (gaps[:, forks] < 0.075).any(axis=1)) > 0
    long = np.bincount(strokes) >= np.where(branches, _BRANCH, _BEND)
    seeds[*skeleton.T] = (strokes + 1) * long[strokes]
    return spread(seeds)


def _join_small(pieces: np.ndarray, outline: Outline) -> np.ndarray:
    """Join the smallest piece to the nearest, until all are large enough to be told missing."""
    points = outline.points
    owners = find_owners(outline, pieces)
    shares = np.maximum(outline.weights, outline.lengths / outline.lengths.sum())
    gaps = abs(points[:, None] - points)
    pieces = spread(pieces * np.isin(pieces, owners)) * ((pieces > 0) | (outline.regions > 0))
    while len(labels := np.unique(owners)) > 1:
        spans = np.array([gaps[np.ix_(owners == k, owners == k)].max() for k in labels])
        sizes = np.bincount(owners, shares)[labels] * (spans > _DOT)
        if sizes.min() > _LEAST and len(labels) <= _MOST:
            break
        small = owners == (label := labels[sizes.argmin()])
        nearest = owners[~small][gaps[np.ix_(small, ~small)].min(axis=0).argmin()]
        owners[small] = pieces[pieces == label] = nearest
    lefts = [(points.real + points.imag / 10)[owners == k].min() for k in labels]
    numbers = np.zeros(max(pieces.max(), labels.max()) + 1, int)
    numbers[labels[np.argsort(lefts)]] = 1 + np.arange(len(labels))
    return numbers[pieces]
