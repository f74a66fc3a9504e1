"""Find the printed box on a scanned form, paint out any creases, and cut out what is inside."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, product
from pathlib import Path

import numpy as np
import scipy
from PIL import Image

from logo_embed.errors import StudyError
from logo_embed.importers.cutting import blank_like, find_strokes, is_bare, reduce_to_side
from logo_embed.importers.lines import Line, find_lines

_SMALLEST = 0.2  # A box's side, over the page's shorter one.
_COVER = 0.85  # The share of each side that must be there: corners may be round.
_LINE_INK = 0.1
_CUT_SIDE = 900  # Roughly the most that is kept: more than a model is shown.

_REACH = 4  # How far a crease spreads to each side of its line, in the lines' pixels.


@dataclass(frozen=True)
class Box:
    corners: np.ndarray  # As x and y: top left, bottom left, bottom right and top right.
    cover: float  # The share of its least complete side that is drawn.

    @property
    def sides(self) -> np.ndarray:
        return np.linalg.norm(self.corners[[3, 1]] - self.corners[0], axis=1)

    @property
    def area(self) -> float:
        return float(self.sides.prod())


def cut_inside_box(path: Path, page: Image.Image) -> Image.Image:
    """The inside of the outermost box, set straight. It is pure white if nothing was drawn."""
    small, factor = reduce_to_side(page, 700)
    ink, shortest = find_strokes(small) > _LINE_INK, _SMALLEST * min(small.size)
    levels, uprights = find_lines(ink, shortest), find_lines(ink.T, shortest)
    box = _choose(path, _find_boxes(levels, uprights, shortest), small.size)
    creases = find_creases(levels, box.corners), find_creases(uprights, box.corners[:, ::-1])
    coarse = max(1, int(box.sides.max() * factor / _CUT_SIDE + 0.5))
    corners = ((box.corners + 0.5) * factor / coarse).ravel().tolist()
    width, height = (round(side * factor / coarse) for side in box.sides)
    inside = paint_out(page.reduce(coarse), *creases, factor / coarse).transform(
        (width, height), Image.Transform.QUAD, corners, Image.Resampling.BILINEAR
    )
    inside = _drop_outline(inside)
    return blank_like(inside) if is_bare(inside) else inside


def _find_boxes(levels: list[Line], uprights: list[Line], shortest: float) -> list[Box]:
    boxes = []
    pairs = combinations(levels, 2), combinations(uprights, 2)
    for (top, bottom), (left, right) in product(*pairs):
        a, c = _cross(top, left), _cross(bottom, right)
        if min(c[0] - a[0], c[1] - a[1]) < shortest:
            continue
        b, d = _cross(bottom, left), _cross(top, right)
        sides = (top, a[0], d[0]), (bottom, b[0], c[0]), (left, a[1], b[1]), (right, d[1], c[1])
        if (cover := min(line.cover(start, end) for line, start, end in sides)) > _COVER:
            boxes.append(Box(np.array([a, b, c, d]), cover))
    return boxes


def _cross(level: Line, upright: Line) -> tuple[float, float]:
    x = (upright.offset + upright.slope * level.offset) / (1 - upright.slope * level.slope)
    return x, level.offset + level.slope * x


def _choose(path: Path, boxes: list[Box], size: tuple[int, int]) -> Box:
    """The largest, since a drawn logo can have a box of its own."""
    if not boxes:
        raise StudyError(
            f"{path}: no printed box was found. Scan it again with the whole box showing, or crop "
            "it yourself and import it without --inside-box."
        )
    boxes = sorted(boxes, key=lambda box: -box.area)
    chosen = boxes[0]
    # A scanner's lid draws a frame around the whole page.
    if chosen.area > 0.93 * size[0] * size[1]:
        room = 0.01 * min(size)
        within = (box for box in boxes if min(box.corners.min(), (size - box.corners).min()) > room)
        chosen = next(within, chosen)
    # A line to sign on, or a strip for a name, makes a slightly larger box with the true one.
    for box in boxes:
        shared = np.abs(box.corners - chosen.corners).max(axis=1) < 0.01 * min(size)
        strip = 0.75 * chosen.area < box.area < 0.98 * chosen.area
        if strip and shared.sum() == 2 and box.cover > chosen.cover - 0.005:
            chosen = box
    low, high = chosen.corners.min(axis=0), chosen.corners.max(axis=0)
    for box in boxes:
        centre = box.corners.mean(axis=0)
        if box.area > 0.6 * chosen.area and ((centre < low) | (centre > high)).any():
            raise StudyError(
                f"{path}: the form has several boxes of about one size. "
                "Save each as a picture of its own."
            )
    return chosen


def _drop_outline(inside: Image.Image) -> Image.Image:
    """Cut off the box's own line, however thick or doubled, and paint out its round corners."""
    side = min(inside.size)
    ink = find_strokes(inside) > _LINE_INK
    shades = np.asarray(inside.convert("L"))
    ink |= shades < 0.6 * np.median(shades)
    top, bottom, left, right = (
        _line_depth(edge[: side // 25]) + side // 150 + 2
        for edge in (ink, ink[::-1], ink.T, ink.T[::-1])
    )
    rows, columns = slice(top, inside.height - bottom), slice(left, inside.width - right)
    pixels = np.array(inside)[rows, columns]
    reach = side // 12
    marks, _ = scipy.ndimage.label(scipy.ndimage.maximum_filter(ink[rows, columns], 7))
    for number, spans in enumerate(scipy.ndimage.find_objects(marks), 1):
        ends = zip(spans, marks.shape, strict=True)
        if all(
            s.stop < reach if s.start == 0 else end == s.stop < s.start + reach for s, end in ends
        ):
            pixels[spans][marks[spans] == number] = np.median(pixels[::8, ::8], axis=(0, 1))
    return Image.fromarray(pixels)


def _line_depth(edge: np.ndarray) -> int:
    """How far in from the first row the last printed one lies."""
    printed = np.flatnonzero(edge.mean(axis=1) > 0.7)
    depth = printed[-1] + 1 if len(printed) else 0
    # A dashed line, or the ragged side of a solid one.
    while depth < len(edge) - 1 and (edge[depth].mean() > 0.25 or (depth < 4 and not len(printed))):
        depth += 1
    return int(depth)


def find_creases(lines: Sequence[Line], corners: np.ndarray) -> list[Line]:
    """The lines that pass through a box and on across both margins, as nobody's drawing does."""
    (left, top), (right, bottom) = corners.min(axis=0), corners.max(axis=0)
    return [
        line
        for line in lines
        for width in [len(line.inked) - 1]
        if abs(line.offset + line.slope * (left + right) / 2 - (top + bottom) / 2)
        < 0.42 * (bottom - top)
        and min(left, width - right) > 0.03 * width
        and min(line.cover(0, left), line.cover(right, width)) > 0.7
    ]


def paint_out(
    page: Image.Image, levels: Sequence[Line], uprights: Sequence[Line], scale: float
) -> Image.Image:
    """The page without those lines, which were found on a copy `scale` times smaller."""
    if not (levels or uprights):
        return page
    pixels = np.array(page)
    for view, lines in ((pixels, levels), (pixels.swapaxes(0, 1), uprights)):
        for line in lines:
            _paint_out_line(np.atleast_3d(view), line, scale)
    return Image.fromarray(pixels)


def _paint_out_line(pixels: np.ndarray, line: Line, scale: float) -> None:
    """Strokes that cross the line stay, and so does all that is clearly darker than it."""
    reach, xs = round(_REACH * scale), np.arange(pixels.shape[1])
    middles = np.rint((line.offset + 0.5) * scale + line.slope * xs).astype(int)
    ys = (middles + np.arange(-reach, reach + 1)[:, None]).clip(0, len(pixels) - 1)
    band = pixels[ys, xs]
    closed = scipy.ndimage.grey_closing(band, size=(2 * reach + 1, 1, 1))
    depth = (closed - band).max(axis=2, keepdims=True)
    drawn = depth.max(axis=0) > 1.5 * np.median(depth.max(axis=0))
    pixels[ys, xs] = np.where(drawn, band, closed)
