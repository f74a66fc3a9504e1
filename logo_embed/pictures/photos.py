"""Lift a drawing off a photo of paper: without the desk, the light, or what was printed there.

Two small networks, which `bin/train-ink` trains on made-up photos, mark what is what. The ink's
shape and colour come from the photo itself:

    clean = 1 - sheet · max(stroke, solid) · (1 - photo / paper)

`sheet` marks where one could draw, and `solid` the ink that is too wide to be a stroke. One
network finds both in a small copy of the whole photo. `paper` is the photo with all ink filled in
from beside it, so it holds the shadows too. The other network looks at photo / paper, and tells
each `stroke` from ruled lines and creases.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import scipy
from PIL import Image

from logo_embed.pictures.paper import FAINTEST_INK
from logo_embed.process import muted

NETWORKS = Path(__file__).with_name("networks")
PHOTO_SIDE = 768  # The longer side at which the networks expect a photo.
SURVEY_SIDE = 128

_WIDEST_STROKE = 1 / 55  # Of the longer side.
_STRIDE = 32  # The networks take sides that are multiples of this.
_PUNCHED = 0.1  # Holes lie within this share of the longer side from the sheet's edge.
_GHOST, _WHOLE, _SURE, _CERTAIN = 0.2, 0.7, 0.9, 0.98  # Chances of being a stroke.


class Lifted(NamedTuple):
    ink: np.ndarray  # H×W×3, from 0 to 1.
    print: np.ndarray  # H×W: the other marks on the sheet.
    sheet: np.ndarray  # A mask of half the size.


def lift(photo: np.ndarray) -> Lifted:
    """Take apart H×W×3 bytes whose longer side is `PHOTO_SIDE`."""
    half = halve(photo)
    filled = fill_strokes(half)
    whole = describe_whole(half, filled)
    # The mean of four turns errs less than any one.
    turns = [np.rot90(_mark("survey", np.rot90(whole, k)), -k) for k in range(4)]
    masks = resize(np.mean(turns, axis=0), half.shape)
    sheet, solid = _settle_sheet(masks[..., 0], masks[..., 1] > 0.5)
    paper = find_paper(photo, filled, solid)
    marks = describe_marks(measure_ink(photo, paper, sheet))
    strength = marks[..., 3].clip(0)
    strokes = _settle_strokes(_mark_strokes(marks), strength > FAINTEST_INK)
    inside_solid = resize(scipy.ndimage.minimum_filter(solid, 3), photo.shape)
    drawn = strength * np.maximum(strokes, inside_solid).clip(0, 1)
    # A camera shows black as dark grey, which on brown paper would seem blue.
    black = np.minimum(photo[::2, ::2].min(), np.median(paper[::8, ::8], axis=(0, 1)).min() / 2)
    colour = ((paper - photo) / (paper - black).clip(10)).clip(0)
    gain = _even_out(drawn) / colour.max(axis=2).clip(1e-3)
    return Lifted((colour * gain[..., None]).clip(0, 1), strength - drawn, sheet)


def _even_out(drawn: np.ndarray) -> np.ndarray:
    """Drop the grain beside the strokes, and the extra dark where they cross a ruled line."""
    dark = drawn[drawn >= np.percentile(drawn[drawn >= drawn.max() / 10], 99) / 2]
    full = np.percentile(dark, 70)
    return np.interp(drawn, [0.05 * full, full], [0, full]).astype("float32")


def _settle_strokes(chance: np.ndarray, marked: np.ndarray) -> np.ndarray:
    """Hysteresis: a doubtful mark stays beside a sure one, or in a stroke that is often sure."""
    if np.count_nonzero(marked & (chance > _CERTAIN)) < 10:
        return np.zeros_like(chance)  # On a bare sheet, the darkest ruled lines are in doubt.
    pieces, _ = scipy.ndimage.label(marked & (chance > _GHOST), np.ones((3, 3)))
    sure = marked & (chance > _SURE)
    often = np.bincount(pieces.ravel(), sure.ravel()) > 0.15 * np.bincount(pieces.ravel())
    kept = scipy.ndimage.maximum_filter(often[pieces] | sure, 5)
    return kept * (chance - _GHOST) / (_WHOLE - _GHOST)


def _settle_sheet(chance: np.ndarray, solid: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Leave out scraps, and what is in doubt. A gap far from the edge is no hole, but a shape."""
    pieces, count = scipy.ndimage.label(chance > 0.5)
    areas = np.bincount(pieces[chance > 0.9], minlength=count + 1)
    areas *= areas > np.bincount(pieces.ravel()) / 3
    sheet = (areas > areas.max() / 4)[pieces]
    gaps = scipy.ndimage.binary_fill_holes(sheet) & ~sheet
    depth = scipy.ndimage.distance_transform_cdt(np.pad(sheet | gaps, 1))[1:-1, 1:-1]
    holes, _ = scipy.ndimage.label(gaps)
    shapes = gaps & np.isin(holes, holes[depth > _PUNCHED * max(sheet.shape)])
    return sheet | shapes, (solid & sheet) | shapes


def resize(picture: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """H×W or H×W×C values at another height and width, as floats."""
    if picture.ndim == 3:
        return np.dstack([resize(plane, shape) for plane in np.moveaxis(picture, 2, 0)])
    plane = Image.fromarray(np.ascontiguousarray(picture, "float32"))
    return np.asarray(plane.resize((shape[1], shape[0]), Image.Resampling.BILINEAR))


def enlarge_or_shrink(picture: np.ndarray) -> np.ndarray:
    """H×W×3 bytes with a longer side of `PHOTO_SIDE`."""
    size = np.array(picture.shape[1::-1]) * PHOTO_SIDE / max(picture.shape[:2])
    width, height = size.round().clip(2).astype(int).tolist()
    return np.asarray(Image.fromarray(picture).resize((width, height), Image.Resampling.LANCZOS))


def halve(photo: np.ndarray) -> np.ndarray:
    return resize(photo, (photo.shape[0] // 2, photo.shape[1] // 2))


def fill_strokes(picture: np.ndarray) -> np.ndarray:
    """A closing, which fills in thin strokes and leaves the edge of a shadow where it is."""
    return scipy.ndimage.grey_closing(picture, _measure_widest_stroke(picture), axes=(0, 1))


def _measure_widest_stroke(picture: np.ndarray) -> int:
    return round(_WIDEST_STROKE * max(picture.shape))


def describe_whole(half: np.ndarray, filled: np.ndarray) -> np.ndarray:
    """What the survey network takes: the log of the filled photo, and how dense its strokes are."""
    small, ground = (resize(each, (SURVEY_SIDE, SURVEY_SIDE)) + 12 for each in (half, filled))
    brightest = np.percentile(ground.max(axis=2), 90)
    strokes = np.sqrt((1 - small / ground).mean(axis=2).clip(0))
    return np.dstack([0.8 * np.log(ground / brightest) + 0.3, 1.5 * strokes]).clip(-1.25, 1.25)


def find_paper(photo: np.ndarray, filled: np.ndarray, solid: np.ndarray) -> np.ndarray:
    """The photo as it would be with nothing drawn. The mask of solid ink may have any size."""
    paper, window = filled.copy(), _measure_widest_stroke(filled)
    covered = scipy.ndimage.maximum_filter(resize(solid, paper.shape) > 0.5, window)
    if covered.all():
        paper[:] = 255
    elif covered.any():
        # A closing that is wider than the widest shape fills that in too.
        window = 3 * scipy.ndimage.distance_transform_cdt(covered).max()
        paper[covered] = scipy.ndimage.grey_closing(paper, window, axes=(0, 1))[covered]
    return resize(paper, photo.shape).clip(10)


def measure_ink(photo: np.ndarray, paper: np.ndarray, sheet: np.ndarray) -> np.ndarray:
    """1 - photo / paper, on the sheet, whose mask may have any size."""
    return (1 - photo / paper) * (resize(sheet, photo.shape) > 0.5)[..., None]


def describe_marks(ink: np.ndarray) -> np.ndarray:
    """What the stroke network takes: the ink beside the strongest, and its own strength."""
    strength = np.maximum(np.maximum(ink[..., 0], ink[..., 1]), ink[..., 2])
    peak = max(np.percentile(strength[::2, ::2], 99.9), 0.15)
    return np.dstack([ink / peak, strength]).clip(-1.25, 1.25)


def _mark_strokes(marks: np.ndarray) -> np.ndarray:
    """The photo is mirrored at its edges, since a ruled line that ended there would look drawn."""
    height, width, _ = marks.shape
    rim = _STRIDE // 2
    rims = ((rim, rim + -height % _STRIDE), (rim, rim + -width % _STRIDE), (0, 0))
    return _mark("strokes", np.pad(marks, rims, "symmetric"))[rim:, rim:, 0][:height, :width]


@cache
def start_networks() -> None:
    """LiteRT announces its first network on standard error, which only a lone thread can mute."""
    _mark("survey", np.zeros((_STRIDE, _STRIDE, 4)))


def _mark(name: str, values: np.ndarray) -> np.ndarray:
    """A network's H×W×masks answer, from 0 to 1."""
    from ai_edge_litert.interpreter import Interpreter

    network = Interpreter(model_content=(NETWORKS / f"{name}.tflite").read_bytes(), num_threads=1)
    (given,), (result,) = network.get_input_details(), network.get_output_details()
    network.resize_tensor_input(given["index"], (1, *values.shape))
    with muted():
        network.allocate_tensors()
    network.set_tensor(given["index"], values[None].astype("float32"))
    network.invoke()
    return network.get_tensor(result["index"])[0]
