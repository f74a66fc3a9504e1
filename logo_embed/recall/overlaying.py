"""Lay the drawings of one logo over it, to see how people remember it and what they add."""

from collections.abc import Mapping, Sequence

import numpy as np
from PIL import Image

from logo_embed.likeness.faults import FOUND, Faults
from logo_embed.likeness.layouts import Logo
from logo_embed.likeness.matching import move_back
from logo_embed.likeness.outlines import to_pixels, to_places
from logo_embed.likeness.regions import SIDE, dilate
from logo_embed.recall.colours import list_swatches
from logo_embed.recall.naming import Version
from logo_embed.recall.records import Remembered
from logo_embed.study.framed import FramedStudy

# More drawings would not change their average or their colours to the eye. Their sum fits 16 bits.
_SAMPLE = 200
_ZOOM = 1.6  # How much more than the reference's frame the map of additions shows.
_REACH = 4  # Pixels around an added curve that count as its place.
_CELLS = 11  # Along a side of the grid on which a warp is inverted.


def overlay(framed: FramedStudy, version: Version, drawn: Mapping[int, Faults]) -> Remembered:
    """From the faults of the drawings that are of this version, by their rows."""
    reference, graded = framed.references[version.place], framed.framing.colour
    rows = np.array(list(drawn), int)
    rows = rows[np.linspace(0, len(rows), min(len(rows), _SAMPLE), endpoint=False).astype(int)]
    pictures = framed.pictures[rows]
    return Remembered(
        parts=version.parts,
        letters=version.list_letters(),
        drawings=len(rows),
        average=_average_drawings(pictures, [drawn[row] for row in rows], version.logo),
        surroundings=_zoom_out(reference),
        additions=_map_additions(list(drawn.values())),
        true_colours=list_swatches(reference[None]) if graded else (),
        used_colours=list_swatches(pictures) if graded else (),
    )


def _average_drawings(pictures: np.ndarray, faults: Sequence[Faults], logo: Logo) -> np.ndarray:
    """The mean of framed drawings, each warped onto the logo. A mirrored one stays mirrored."""
    grid = to_places(np.argwhere(np.ones((_CELLS, _CELLS))) * (SIDE - 1) / (_CELLS - 1))
    between = np.maximum(0, 1 - abs(np.linspace(0, _CELLS - 1, SIDE)[:, None] - np.arange(_CELLS)))
    between = between.astype("float32")
    nearest, total = logo.nearest_parts, np.zeros((SIDE, SIDE, 3), "uint16")
    for picture, each in zip(pictures, faults, strict=True):
        mirrored, (kept, shifts) = each.mirrored > FOUND, logo.layouts[each.layout]
        sources = move_back(grid, each.warp, mirrored).reshape(_CELLS, _CELLS)
        ends = np.array([sources.imag, sources.real], "float32") * SIDE + SIDE / 2
        rows, columns = (between @ ends @ between.T).clip(0, SIDE - 1).astype("int32")
        laid = picture.reshape(-1, 3).take(rows * SIDE + columns, axis=0)
        if shifts.any():  # Open the gap of a lost letter again.
            columns = (np.arange(SIDE) + shifts[nearest] * SIDE).astype(int).clip(0, SIDE - 1)
            laid = np.take_along_axis(laid, columns[..., None], axis=1)
            laid[~kept[nearest]] = 255
        total += laid[:, ::-1] if mirrored else laid
    mean = total / len(pictures) if len(pictures) else total + 255
    return mean.round().astype("uint8")


def _map_additions(faults: Sequence[Faults]) -> np.ndarray:
    """For each pixel of the zoomed-out reference, the share of drawings that added something."""
    counts = np.zeros((SIDE, SIDE), "float32")
    for each in faults:
        if each.added > FOUND:
            marked = np.zeros((SIDE, SIDE), bool)
            marked[*to_pixels(each.additions / _ZOOM)] = True
            counts += dilate(marked, _REACH)
    return counts / max(len(faults), 1)


def _zoom_out(reference: np.ndarray) -> np.ndarray:
    margin = round(SIDE * (_ZOOM - 1) / 2)
    padded = np.pad(reference, ((margin, margin), (margin, margin), (0, 0)), constant_values=255)
    return np.asarray(Image.fromarray(padded).resize((SIDE, SIDE), Image.Resampling.LANCZOS))
