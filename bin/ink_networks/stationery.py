"""Made-up sheets of paper, and the desks that they lie on."""

from functools import cache
from typing import NamedTuple

import numpy as np
import skimage
from PIL import Image, ImageDraw

from ink_networks.dice import Dice, Shape

# Those that come with scikit-image, and are in the public domain or under CC0.
_PHOTOGRAPHS = ("astronaut", "brick", "camera", "chelsea", "coffee", "grass", "gravel", "rocket")


class Sheet(NamedTuple):
    """Where each pixel lies on a sheet, in pixels from its centre, and half of each side."""

    u: np.ndarray
    v: np.ndarray
    half_width: float
    half_height: float

    @property
    def depth(self) -> np.ndarray:
        """How far inside the nearest edge each pixel is."""
        return np.minimum(self.half_width - np.abs(self.u), self.half_height - np.abs(self.v))

    def turn(self, quarters: int) -> Sheet:
        turned = Sheet(self.v, -self.u, self.half_height, self.half_width)
        return turned.turn(quarters - 1) if quarters else self


def cover(depth: np.ndarray) -> np.ndarray:
    """The share of each pixel that a shape covers, as H×W×1, from its depth inside the shape."""
    return np.clip(depth + 0.5, 0, 1, dtype="float32")[..., None]


def _distance_to_repeat(place: np.ndarray, period: float) -> np.ndarray:
    return np.abs(place - period * np.rint(place / period))


def choose_paper(dice: Dice) -> np.ndarray:
    if dice.chance(0.17):
        return dice.permutation([dice.uniform(0.3, 0.85), dice.uniform(0.55, 0.95), 0.95]).astype(
            "float32"
        )
    return dice.uniform(0.88, 0.97) + dice.colour(-0.03, 0.03)


def rule(dice: Dice, sheet: Sheet, side: int, darkest: float) -> np.ndarray:
    """The light that printed lines, squares or dots let through. `darkest` is the drawing's ink."""
    period, width = (
        max(side * dice.scale(0.008, 0.065), 4),
        max(side * dice.scale(0.0007, 0.003), 0.4),
    )
    width = min(width, period / 5)
    u, v = sheet.u + dice.uniform(0, period), sheet.v + dice.uniform(0, period)
    across, down = _distance_to_repeat(u, period), _distance_to_repeat(v, period)
    kind = str(dice.choice(["lines", "squares", "dots"], p=[0.35, 0.47, 0.18]))
    if kind == "dots":
        printed = cover(width * dice.uniform(0.8, 1.5) - np.hypot(across, down))
    else:
        printed = cover(width / 2 - (down if kind == "lines" else np.minimum(across, down)))
    if kind == "squares" and dice.chance(0.15):  # Graph paper has every fifth line heavier.
        fifths = np.minimum(*(_distance_to_repeat(each, 5 * period) for each in (u, v)))
        printed = np.maximum(0.6 * printed, cover(width * 0.7 - fifths))
    if dice.chance(0.3):  # A bare border, or a bare heading.
        inside = sheet.depth if dice.chance(0.5) else sheet.v + sheet.half_height
        printed *= cover(inside - side * dice.uniform(0.02, 0.1))
    if dice.chance(0.3):  # Worn print, or what a scanner's threshold leaves of it.
        printed *= (1 + dice.uniform(0.1, 0.6) * dice.clouds(u.shape, dice.scale(2, 60))).clip(
            0, 1
        )[..., None]
    hue = [(1, 1, 1), (1, 0.95, 0.85), (1, 0.75, 0.4), dice.colour(0.3, 1)][dice.integers(4)]
    strength = dice.uniform(0.7, 1) if dice.chance(0.1) else dice.scale(0.1, 0.8)
    light = 1 - printed * np.array(hue, "float32") * strength * max(darkest, 0.35)
    for way in (-1, 1):
        if kind != "dots" and dice.chance(0.3):
            margin = np.abs(sheet.u * way - sheet.half_width * dice.uniform(0.65, 0.88))
            ink = np.array([0.1, 0.6, 0.55] if dice.chance(0.5) else hue, "float32")
            light *= 1 - cover(width * 0.7 - margin) * ink * min(1.6 * strength, 0.9)
    return light


def punch(dice: Dice, sheet: Sheet, side: int) -> np.ndarray:
    """Each pixel's depth inside the holes along the left edge."""
    period = sheet.half_height * dice.uniform(0.45, 0.8)
    along = _distance_to_repeat(sheet.v + period * dice.integers(2) / 2, period)
    inward = sheet.u + sheet.half_width - side * dice.uniform(0.02, 0.07)
    return side * dice.uniform(0.007, 0.016) - np.hypot(along, inward)


def bind(dice: Dice, sheet: Sheet, side: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Depths inside a spiral's holes, its wire, and the strip that it takes up on the left."""
    period, reach = side * dice.uniform(0.017, 0.05), side * dice.uniform(0.015, 0.05)
    inward = sheet.u + sheet.half_width
    hole = period * dice.uniform(0.15, 0.3)
    holes = hole - np.hypot(_distance_to_repeat(sheet.v, period), inward - reach)
    bent = sheet.v + (inward - reach) * dice.uniform(-0.3, 0.3)
    wire = np.minimum(
        period * dice.uniform(0.05, 0.2) - _distance_to_repeat(bent, period), reach - np.abs(inward)
    )
    return holes, wire, reach + hole + 1 - inward


def make_desk(dice: Dice, shape: Shape) -> np.ndarray:
    """A surface, with a few things on it."""
    kind = str(dice.choice(["wood", "plain", "cloth", "photograph"], p=[0.35, 0.35, 0.15, 0.15]))
    if kind == "photograph":
        return crop_photograph(dice, shape)
    tone = np.array([1, dice.uniform(0.55, 0.85), dice.uniform(0.25, 0.6)]) * dice.uniform(0.3, 0.9)
    if kind != "wood":
        tone = (
            dice.colour() * dice.uniform(0.3, 1)
            if dice.chance(0.4)
            else dice.uniform(0.03, 0.95) + dice.colour(-0.03, 0.03)
        )
    image = Image.new("RGB", shape[::-1], tuple((255 * tone.clip(0, 1)).astype(int).tolist()))
    canvas = ImageDraw.Draw(image)
    for _ in range(dice.integers(8) * dice.chance(0.6)):
        (x, y), size = dice.uniform(0, shape[::-1]), max(shape) * dice.scale(0.03, 0.3)
        colour = tuple(
            (255 * (dice.colour() if dice.chance(0.4) else dice.random(1).repeat(3)))
            .astype(int)
            .tolist()
        )
        if dice.chance(0.6):
            canvas.regular_polygon(
                (x, y, size), int(dice.choice([4, 4, 30])), dice.uniform(0, 90), colour
            )
        else:
            canvas.line([x, y, *dice.uniform(0, shape[::-1])], colour, int(size / 8) + 1)
    bumps = {
        "wood": dice.permutation([dice.scale(20, 200), dice.scale(1, 8)]).tolist(),
        "plain": [2, 2],
        "cloth": [dice.scale(15, 200)] * 2,
    }[kind]
    texture = 1 + dice.scale(0.008, 0.2) * dice.clouds(shape, *bumps)
    return np.asarray(image, "float32") / 255 * texture[..., None]


@cache
def _open_photograph(name: str) -> Image.Image:
    return Image.fromarray(getattr(skimage.data, name)()).convert("RGB")


def crop_photograph(dice: Dice, shape: Shape) -> np.ndarray:
    photograph = _open_photograph(dice.choice(_PHOTOGRAPHS))
    size = np.array(photograph.size) * dice.uniform(0.3, 1)
    corner = dice.uniform(0, photograph.size - size)
    cropped = np.asarray(photograph.resize(shape[::-1], box=(*corner, *(corner + size))), "float32")
    return (
        cropped[..., dice.permutation(3) if dice.chance(0.5) else [0, 1, 2]]
        / 255
        * dice.colour(0.7, 1.1)
    )
