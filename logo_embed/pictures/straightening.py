"""Set a sheet that lies askew square with the picture. Points are (x, y)."""

import numpy as np
import scipy
import skimage
from PIL import Image

_STRAIGHT = 0.01  # An edge bends by less than this share of the picture's longer side.
_SHORTEST = 0.2  # And it is at least this share long.
_LEAST_TURN = 0.5  # Degrees. Less is not worth the blur of turning.


def straighten(picture: Image.Image, sheet: np.ndarray, printed: np.ndarray) -> Image.Image:
    """Undo the perspective where the sheet shows four edges, and otherwise the slant.

    `sheet` marks it and `printed` has its ruled lines, each at the picture's proportions.
    What comes into view is white.
    """
    outline, edges = _find_edges(sheet)
    outline, edges = (each * picture.width / sheet.shape[1] for each in (outline, edges))
    if len(edges) == 4 and (corners := _intersect(edges, outline)) is not None:
        return _unwarp(picture, corners)
    down, across = (
        scipy.ndimage.gaussian_filter(printed, 1.2, order) for order in ((1, 0), (0, 1))
    )
    gradients, sides = across + 1j * down, (edges[:, 1] - edges[:, 0]) @ (1, 1j)
    degrees = _find_slant(gradients, np.abs(gradients) ** 2, 0.5) if printed.mean() > 0.01 else None
    if degrees is None and len(sides) > 1:
        degrees = _find_slant(sides, np.abs(sides), 0.95)
    if degrees is None or abs(degrees) < _LEAST_TURN:
        return picture
    return picture.rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor="white")


def _find_slant(directions: np.ndarray, weights: np.ndarray, agreement: float) -> float | None:
    """In degrees, if they agree so far. Four times the angle is the same all round a rectangle."""
    total = (weights * np.exp(4j * np.angle(directions))).sum()
    return np.degrees(np.angle(total)) / 4 if abs(total) > agreement * weights.sum() else None


def _find_edges(sheet: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The sheet's hull, and the ends of its longest straight edges, in order, as E×2×2."""
    hull = np.pad(skimage.morphology.convex_hull_image(sheet), 1)
    outline = skimage.measure.find_contours(hull)[0][:, ::-1] - 0.5
    # A polygon keeps its first point, so that must be a corner.
    corner = np.linalg.norm(outline - outline.mean(axis=0), axis=1).argmax()
    outline = np.vstack([outline[corner:-1], outline[: corner + 1]])
    side = max(sheet.shape)
    corners = skimage.measure.approximate_polygon(outline, _STRAIGHT * side)
    edges = np.stack([corners[:-1], corners[1:]], axis=1)
    inward = np.hstack([edges.mean(axis=1), sheet.shape[::-1] - edges.mean(axis=1)]).min(axis=1)
    lengths = np.linalg.norm(edges[:, 1] - edges[:, 0], axis=1) * (inward > _STRAIGHT * side)
    longest = np.sort(np.argsort(-lengths)[:4])
    edges = edges[longest[lengths[longest] > _SHORTEST * side]]
    return outline, np.array([_fit_edge(each, outline, side) for each in edges]).reshape(-1, 2, 2)


def _fit_edge(ends: np.ndarray, outline: np.ndarray, side: int) -> np.ndarray:
    """Move a chord onto the line that fits its middle part. A mask's corners are rounded."""
    start, stop = ends @ (1, 1j)
    local = (outline @ (1, 1j) - start) / (stop - start)
    near = (abs(local.real - 0.5) < 0.4) & (abs(local.imag * (stop - start)) < 2 * _STRAIGHT * side)
    offsets = np.polyval(np.polyfit(local.real[near], local.imag[near], 1), [0, 1])
    fitted = start + (stop - start) * ([0, 1] + 1j * offsets)
    return np.c_[fitted.real, fitted.imag]


def _intersect(edges: np.ndarray, outline: np.ndarray) -> np.ndarray | None:
    """Where four edges meet, clockwise from the top left, if that is much like the outline."""
    lines = np.cross(*np.pad(edges, ((0, 0), (0, 0), (0, 1)), constant_values=1).swapaxes(0, 1))
    meetings = np.cross(lines, np.roll(lines, 1, axis=0))
    if not meetings[:, 2].all():
        return None
    corners = meetings[:, :2] / meetings[:, 2:]
    area = _measure_area(corners)
    if not 0.95 < area / _measure_area(outline) < 1.15:
        return None
    corners = corners if area > 0 else corners[::-1]
    sides = (np.roll(corners, -1, axis=0) - corners) @ (1, 1j)
    return np.roll(corners, -np.abs(np.angle(sides - np.roll(sides, 2))).argmin(), axis=0)


def _measure_area(polygon: np.ndarray) -> float:
    """The shoelace formula, which is positive for a polygon that runs clockwise on a screen."""
    x, y = polygon.T
    return float(x @ np.roll(y, -1) - y @ np.roll(x, -1)) / 2


def _unwarp(picture: Image.Image, corners: np.ndarray) -> Image.Image:
    """Each side of the rectangle is the mean of two opposite sides of the sheet as it was seen."""
    lengths = np.linalg.norm(np.roll(corners, -1, axis=0) - corners, axis=1)
    width, height = lengths.reshape(2, 2).mean(axis=0).round().astype(int).tolist()
    rectangle = np.array([(0, 0), (width, 0), (width, height), (0, height)])
    matrix = skimage.transform.estimate_transform("projective", rectangle, corners).params
    return picture.transform(
        (width, height),
        Image.Transform.PERSPECTIVE,
        (matrix.ravel()[:8] / matrix[2, 2]).tolist(),
        Image.Resampling.BICUBIC,
        fillcolor="white",
    )
