"""Find the printed box on a scanned form, and cut out what is inside it."""

from itertools import combinations, product
from pathlib import Path

import numpy as np
import scipy
from PIL import Image

from logo_embed.errors import StudyError
from logo_embed.study.importing.cutting import blank_like, find_strokes, is_bare, shrink
from logo_embed.study.importing.lines import Line, find_lines

_SMALLEST = 0.2  # A box's side, over the page's shorter one.
_COVER = 0.85  # The share of each side that must be there: corners may be round.
_LINE_INK = 0.1
_LONGEST_SIDE = 1500

# Corners, as x and y: top left, bottom left, bottom right and top right.
Box = np.ndarray


def cut_inside_box(path: Path, page: Image.Image) -> Image.Image:
    """The inside of the outermost box, set straight. It is pure white if nothing was drawn."""
    small, factor = shrink(page, 700)
    box = _choose(path, _find_boxes(find_strokes(small) > _LINE_INK), small.size)
    coarse = max(1, int(max(_sides(box)) * factor / _LONGEST_SIDE + 0.5))
    box = (box + 0.5) * factor / coarse
    width, height = (round(side) for side in _sides(box))
    inside = page.reduce(coarse).transform(
        (width, height), Image.Transform.QUAD, box.ravel().tolist(), Image.Resampling.BILINEAR
    )
    inside = _drop_outline(inside)
    return blank_like(inside) if is_bare(inside) else inside


def _find_boxes(ink: np.ndarray) -> list[Box]:
    shortest = _SMALLEST * min(ink.shape)
    boxes = []
    pairs = (combinations(find_lines(mask, shortest), 2) for mask in (ink, ink.T))
    for (top, bottom), (left, right) in product(*pairs):
        a, c = _cross(top, left), _cross(bottom, right)
        if min(c[0] - a[0], c[1] - a[1]) < shortest:
            continue
        b, d = _cross(bottom, left), _cross(top, right)
        sides = (top, a[0], d[0]), (bottom, b[0], c[0]), (left, a[1], b[1]), (right, d[1], c[1])
        if all(line.cover(start, end) > _COVER for line, start, end in sides):
            boxes.append(np.array([a, b, c, d]))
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
    # A scanner's lid draws a frame around the whole page.
    within = [box for box in boxes if min(box.min(), (size - box).min()) > 0.01 * min(size)]
    outer = max(boxes, key=_area)
    if within and _area(outer) > 0.93 * size[0] * size[1]:
        outer = max(within, key=_area)
    for other in boxes:
        centre = other.mean(axis=0)
        apart = (centre < outer.min(axis=0)).any() or (centre > outer.max(axis=0)).any()
        if apart and _area(other) > 0.6 * _area(outer):
            raise StudyError(
                f"{path}: the form has several boxes of about one size. Save each as a picture of "
                "its own."
            )
    return outer


def _sides(box: Box) -> tuple[float, float]:
    return float(np.linalg.norm(box[3] - box[0])), float(np.linalg.norm(box[1] - box[0]))


def _area(box: Box) -> float:
    return float(np.prod(_sides(box)))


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
