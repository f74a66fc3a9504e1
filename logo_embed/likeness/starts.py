"""Where to start laying a drawing over a logo.

A part that is added or missing changes the framing of all the rest. So the box around each likely
share of the drawing is laid on the box around each of the logo's layouts, and every such start is
judged roughly, by looking its points up in maps of where the other picture has curves.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from logo_embed.likeness.layouts import Logo
from logo_embed.likeness.outlines import Outline

_CELLS, _SPAN = 40, 1.2  # A map's cells along a side, and that side in sides of the frame.
_BEARINGS = np.exp(2j * np.pi * np.arange(8) / 8)
_COMPASS = np.exp(2j * np.pi * np.arange(32) / 32)
_RIM = 0.025  # How far inside its convex hull a drawing's rim reaches.
_BLUR = 2  # Of the maps, in units of s.
_SAMPLE = 70  # Points that are enough to judge by.
_MOST_TILT = 0.2  # Radians.
_OMISSION, _PER_SHARE, _STRETCH = 0.03, 0.15, 1.5  # What a start pays for each.


class Start(NamedTuple):
    cost: float
    mirrored: bool  # Whether the drawing is flipped left to right before the warp.
    affine: np.ndarray  # t, a and b of the warp.
    kept: np.ndarray  # The drawing's points that it rests on.
    apart: bool  # Whether the others are a mark of their own, and not only one side.
    layout: int


def list_starts(drawing: Outline, logo: Logo, *, mirrored: bool, whole: bool) -> list[Start]:
    """The whole drawing on the whole logo and then, unless `whole`, the rest from best to worst."""
    x, u = drawing.points, drawing.tangents
    if mirrored:
        x, u = -x.conj(), u.conj()
    shares, marks = (np.ones((1, len(x)), bool), 1) if whole else _list_shares(drawing)
    ys, present, boxes, maps = (each[: 1 if whole else None] for each in _lay_out(logo))
    tilts = _measure_tilts(x, shares, logo.outline.points)
    centres, halves = (each[:, None] for each in _box(x * tilts[:, None], shares))
    across, down = boxes[:, 1].real / halves.real, boxes[:, 1].imag / halves.imag
    a, b = (across + down) / 2, (across - down) / 2
    t = boxes[:, 0] - a * centres - b * centres.conj()
    affines = np.stack([t, a * tilts[:, None], b * tilts[:, None].conj()], axis=-1)
    if whole:
        return [Start(0, mirrored, affines[0, 0], shares[0], False, 0)]

    # Shares×layouts×points, each way.
    t, a, b = np.moveaxis(affines.astype("complex64")[..., None], 2, 0)
    i, j = (slice(None, None, 1 + len(each) // _SAMPLE) for each in (x, logo.owners))
    few, layouts = x[i].astype("complex64"), np.arange(len(ys))[:, None]
    found = _look_up(maps, layouts, t + a * few + b * few.conj(), u[i])
    back = ys[:, j].astype("complex64") - t
    back = (a.conj() * back - b * back.conj()) / (abs(a) ** 2 - abs(b) ** 2)
    own = _map_curves(x, u, drawing.lengths, _BLUR * logo.scale)[None]
    drawn = _look_up(own, 0, back, logo.outline.tangents[j])
    costs = (
        _judge(found, drawing.weights[i], shares[:, None, i])
        + _judge(drawn, logo.outline.weights[j], present[:, j])
        + _STRETCH * abs(b / a)[..., 0] ** 2
    )
    order = np.r_[0, 1 + np.argsort(costs.ravel()[1:])[:8]]
    return [
        Start(
            float(costs[share, layout]),
            mirrored,
            affines[share, layout],
            shares[share],
            share < marks,
            layout,
        )
        for share, layout in zip(*divmod(order, len(ys)), strict=True)
    ]


def _judge(support: np.ndarray, weights: np.ndarray, kept: np.ndarray) -> np.ndarray:
    """The mean (1 - support)² of the points that are kept, and the price of those that are not."""
    weights = weights / weights.sum() * kept
    share = weights.sum(axis=-1)
    lack = ((1 - support) ** 2 * weights).sum(axis=-1) / np.maximum(share, 1e-9)
    return lack + _OMISSION * (share < 0.999) + _PER_SHARE * (1 - share)


@lru_cache(maxsize=1)  # The mirror image has the same.
def _list_shares(drawing: Outline) -> tuple[np.ndarray, int]:
    """Sets of points: all, all but an outer mark, all but the rim, all but one side, and the core.

    The number says how many of the first three kinds there are.
    """
    x, marks = drawing.points, drawing.marks
    sizes = np.bincount(marks, drawing.lengths)
    others = marks != np.argsort(-sizes)[:6, None]
    others = others[others @ drawing.lengths > sizes.sum() / 4]
    whole = np.ones((1, len(x)), bool)
    box = np.array(_box(x, whole))
    outer = others[abs(np.array(_box(x, others)) - box).max(axis=0) > 0.02]
    across, down = (x - box[0]).real / box[1].real, (x - box[0]).imag / box[1].imag
    sides = [side < end for side in (across, -across, down, -down) for end in (0.66, 0.34)]
    core = np.maximum(abs(across), abs(down)) < 0.62
    reaches = (x[:, None] * _COMPASS).real
    inner = (reaches.max(axis=0) - reaches).min(axis=1) > _RIM
    apart, cut = (
        each[each.sum(axis=1) >= min(10, len(x))]
        for each in (np.vstack([whole, outer, inner]), np.vstack([sides, core]))
    )
    return np.vstack([apart, cut]), len(apart)


@lru_cache(maxsize=64)
def _lay_out(logo: Logo) -> tuple[np.ndarray, ...]:
    """For each layout: the points' places, which are present, their box, and their map."""
    outline, blur = logo.outline, _BLUR * logo.scale
    ys = np.array([outline.points + layout.shifts[logo.owners] for layout in logo.layouts])
    present = np.array([layout.kept[logo.owners] for layout in logo.layouts])
    maps = [
        _map_curves(y, outline.tangents, outline.lengths * kept, blur)
        for y, kept in zip(ys, present, strict=True)
    ]
    return ys, present, np.stack(_box(ys, present), axis=1), np.array(maps)


def _box(places: np.ndarray, kept: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each set's centre, and half its width and height, with a margin so that a line has both."""
    xy = np.where(kept, np.stack([places.real, places.imag]).reshape(2, -1, kept.shape[1]), np.nan)
    low, high = np.fmin.reduce(xy, axis=2).T @ (1, 1j), np.fmax.reduce(xy, axis=2).T @ (1, 1j)
    return (low + high) / 2, (high - low) / 2 + 0.02 + 0.02j


def _measure_tilts(x: np.ndarray, shares: np.ndarray, y: np.ndarray) -> np.ndarray:
    """exp(iθ) that turns each share's long axis towards the logo's, as far as both have one."""

    def find_axes(places: np.ndarray, kept: np.ndarray) -> np.ndarray:
        centred = kept * (places - (kept @ places / kept.sum(axis=1))[:, None])
        return (centred**2).sum(axis=1) / np.maximum((abs(centred) ** 2).sum(axis=1), 1e-9)

    own, true = find_axes(x, shares), find_axes(y, np.ones((1, len(y))))
    turns = np.angle(true * own.conj()) / 2 * np.minimum(1, 2 * np.minimum(abs(own), abs(true)))
    return np.exp(1j * turns.clip(-_MOST_TILT, _MOST_TILT) * (abs(turns) < 1.5 * _MOST_TILT))


def _map_curves(x: np.ndarray, u: np.ndarray, lengths: np.ndarray, blur: float) -> np.ndarray:
    """Bearings×cells×cells: 1 on a curve that runs that way, and 0 far from any."""
    grid = ((np.arange(_CELLS) + 0.5) / _CELLS - 0.5)[:, None] * _SPAN
    across, down = (np.exp(-0.5 * ((grid - each) / blur) ** 2) for each in (x.real, x.imag))
    masses = np.exp(-0.72 * abs(_BEARINGS[:, None] - u) ** 2) * lengths / (2.5 * blur)
    return np.minimum(1, (down * masses[:, None]) @ across.T).astype("float32")


def _look_up(
    maps: np.ndarray, which: np.ndarray | int, places: np.ndarray, directions: np.ndarray
) -> np.ndarray:
    rows, columns = (
        ((each / _SPAN + 0.5) * _CELLS).astype(int).clip(0, _CELLS - 1)
        for each in (places.imag, places.real)
    )
    bearings = np.round(np.angle(directions) / np.angle(_BEARINGS[1])).astype(int)
    return maps[which, bearings, rows, columns]
