"""Findings painted onto a logo: how often each part was remembered, and where things were added."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy

from logo_embed.recall.records import Part

_GHOST = 0.28  # The strength of a logo that is only there to show where things are.
_WHITE = 225  # Of 255, in every channel.
_EDGE = 0.8  # How much of white the line between two parts has.
_BADGE = 0.048  # The radius of a part's number, as a share of the picture's side.
_SPOTS = 25  # Along a side of the grid of places for numbers.
_MARGIN = 0.055  # How far outside the picture a number may go.


class Ramp(NamedTuple):
    """Colours for shares. Each ramp darkens steadily, so it holds in grey and for any eye."""

    shares: tuple[float, ...]
    colours: tuple[str, ...]

    def paint(self, shares: np.ndarray) -> np.ndarray:
        """Red, green and blue, along a new last axis."""
        channels = np.array([list(bytes.fromhex(colour[1:])) for colour in self.colours]).T
        return np.stack([np.interp(shares, self.shares, each) for each in channels], axis=-1)

    @property
    def css(self) -> str:
        stops = (f"{c} {share:.0%}" for c, share in zip(self.colours, self.shares, strict=True))
        return f"linear-gradient(90deg,{','.join(stops)})"


# Most parts are remembered by most people, so the colour changes fastest at the top.
REMEMBERED = Ramp(
    (0, 0.25, 0.5, 0.7, 0.85, 1), ("#f9e08b", "#f9bd55", "#ee8a48", "#c0608a", "#65529c", "#17365f")
)
ADDED = Ramp((0, 0.15, 0.55, 1), ("#ffffff", "#fde7b0", "#ee8a48", "#8c2d04"))


class Label(NamedTuple):
    """A part's number at x and y, which points at the part. The picture runs from 0 to 100."""

    number: int
    x: float
    y: float
    to_x: float
    to_y: float


def paint_parts(
    reference: np.ndarray, parts: Sequence[Part], shares: Sequence[float]
) -> np.ndarray:
    """The logo with each part in the colour of its share, or left faint if that is NaN."""
    picture, owners = _fade(reference), _number_pixels(reference, parts)
    for place, share in enumerate(shares, 1):
        if not np.isnan(share):
            picture[owners == place] = REMEMBERED.paint(np.array(share))
    others = np.where(owners > 0, owners, len(parts) + 1)
    edges = scipy.ndimage.minimum_filter(others, 3) < owners
    picture[edges] += _EDGE * (255 - picture[edges])
    return _to_bytes(scipy.ndimage.gaussian_filter(picture, (0.5, 0.5, 0)))


def pick_out(reference: np.ndarray, parts: Sequence[Part]) -> np.ndarray:
    """The logo, faint but for some parts."""
    picture = _fade(reference)
    picture[_number_pixels(reference, parts) > 0] = ADDED.paint(np.array(0.75))
    return _to_bytes(picture)


def paint_additions(surroundings: np.ndarray, strengths: np.ndarray) -> np.ndarray:
    """A faint logo under a heat map of values from 0 to 1."""
    heat = ADDED.paint(scipy.ndimage.gaussian_filter(strengths, 1))
    return _to_bytes(_fade(surroundings) * heat / 255)


def place_labels(reference: np.ndarray, parts: Sequence[Part]) -> list[Label]:
    """A number lies on its part if that is thick enough, and else on the nearest free paper."""
    owners, side = _number_pixels(reference, parts), len(reference)
    inner = scipy.ndimage.minimum_filter(owners, 3) == scipy.ndimage.maximum_filter(owners, 3)
    depths = scipy.ndimage.distance_transform_edt(np.pad(inner, 1))[1:-1, 1:-1] / side
    steps = np.linspace(-_MARGIN, 1 + _MARGIN, _SPOTS)
    spots = np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)
    pixels = (spots * side).astype(int).clip(0, side - 1)
    inked = scipy.ndimage.maximum_filter(owners > 0, 2 * round(_BADGE * side) + 3)
    costs = 1.0 * (inked[*pixels.T] & (np.abs(spots - 0.5).max(axis=1) < 0.5))

    labels = []
    for place, part in enumerate(parts, 1):
        if not (own := owners == place).any():
            continue
        inside, depth = (np.argwhere(own) + 0.5) / side, depths[own]
        spot = target = inside[depth.argmax()]
        if depth.max() < 1.5 * _BADGE:
            core = inside[depth >= depth.max() / 2]
            core = core[:: len(core) // 50 + 1]
            target = core[np.linalg.norm(core - core.mean(axis=0), axis=1).argmin()]
            spot = spots[(np.linalg.norm(spots - target, axis=1) + costs).argmin()]
        costs += 2 * (np.linalg.norm(spots - spot, axis=1) < 2.1 * _BADGE)
        y, x, to_y, to_x = (100 * np.r_[spot, target]).round(1).tolist()
        labels.append(Label(part.number, x, y, to_x, to_y))
    return labels


def _number_pixels(reference: np.ndarray, parts: Sequence[Part]) -> np.ndarray:
    """Each pixel's part, from 1, or 0 for none."""
    owners = np.zeros(reference.shape[:2], int)
    for place, part in enumerate(parts, 1):
        owners[_find_ink(reference, part)] = place
    return owners


def _find_ink(reference: np.ndarray, part: Part) -> np.ndarray:
    """A part without its white, which keeps the logo legible. A white part is all ink."""
    ink = part.mask.copy()
    ink[part.mask] = reference[part.mask].min(axis=1) < _WHITE
    return ink if ink.sum() > part.mask.sum() / 3 else part.mask


def _fade(picture: np.ndarray) -> np.ndarray:
    """In pale grey. Blue weighs most, so that yellow stays in sight."""
    grey = picture @ np.array([0.25, 0.35, 0.4], "float32")
    return (255 - _GHOST * (255 - grey[..., None])).repeat(3, axis=2)


def _to_bytes(picture: np.ndarray) -> np.ndarray:
    return picture.round().astype("uint8")
