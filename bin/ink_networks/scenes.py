"""A drawing as it reaches a study, together with the truth about each pixel."""

import io
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from ink_networks import stationery
from ink_networks.dice import Dice, Shape
from ink_networks.drawings import draw
from ink_networks.stationery import Sheet, cover


class Scene(NamedTuple):
    picture: np.ndarray  # H×W×3 bytes.
    drawing: np.ndarray  # H×W×3: the light that the ink alone lets through, blurred alike.
    sheet: np.ndarray  # H×W: 1 where one could draw, and 0 on a desk, thumb, hole or binding.


def make_scene(dice: Dice, side: int) -> Scene:
    """A picture whose longer side is `side`."""
    height, width = dice.permutation([side, int(side * min(dice.uniform(0.5, 1.05), 1))]).tolist()
    shape = height, width
    if dice.chance(0.03):
        return _make_other_picture(dice, shape)
    if dice.chance(0.12):
        return _make_canvas(dice, shape)
    scanned = dice.chance(0.2)
    sheet, centre, slant = _place_sheet(dice, shape, scanned=scanned)
    room = min(sheet.half_width, sheet.half_height, height / 2, width / 2)
    radius = room * (dice.uniform(0.35, 1) if dice.chance(0.75) else dice.uniform(1, 1.6))
    spare = np.minimum((sheet.half_width, sheet.half_height), (width / 2, height / 2)) - radius
    centre += complex(*spare.clip(0) * dice.uniform(-0.9, 0.9, 2)) * np.exp(1j * slant)
    centre += dice.uniform(0, 0.5) * (complex(width, height) / 2 - centre)
    drawing = draw(dice, shape, centre, radius, slant) ** (not dice.chance(0.04))

    paper = stationery.choose_paper(dice) * _wear(dice, sheet, side)
    if dice.chance(0.65):
        paper *= stationery.rule(dice, sheet.turn(dice.below(4)), side, 1 - drawing.min())
    picture, usable = _lay_on_desk(dice, paper * drawing, sheet, side)
    if dice.chance(0.15):
        picture, usable = _hold(dice, picture, usable, sheet, side)
    if scanned:  # A scanner brightens the paper, often to pure white.
        picture /= np.median(paper[::9, ::9]) * dice.uniform(0.85, 1.05)
    else:
        picture *= _illuminate(dice, shape)
    return _capture(dice, Scene(picture, 1 - (1 - drawing) * usable, usable[..., 0]))


def _place_sheet(dice: Dice, shape: Shape, *, scanned: bool) -> tuple[Sheet, complex, float]:
    """The sheet in perspective and a little curled, its centre, and its slant in radians."""
    side, whole = max(shape), dice.chance(0.4) and not scanned
    fills = (
        dice.uniform(0.5, 0.95) + dice.uniform(-0.1, 0.1, 2) if whole else dice.uniform(0.9, 1.3, 2)
    )
    half_height, half_width = (np.array(shape) / 2 * fills).tolist()
    shift = dice.uniform(-1, 1, 2) * np.maximum(1 - fills, 0.04)
    if not scanned and dice.chance(0.3):  # The desk shows on one or two sides only.
        shift += dice.uniform(-0.75, 0.75, 2) * dice.permutation([1, dice.random()])
    centre = complex(*(np.array(shape) / 2 * (1 + shift.clip(-0.8, 0.8)))[::-1])
    slant = float(dice.normal(0, 0.2 if whole and dice.chance(0.6) else dice.scale(0.002, 0.06)))
    y, x = (
        np.indices(shape, "float32")
        - np.array([centre.imag, centre.real], "float32")[:, None, None]
    )
    tilt = (dice.normal(0, 0 if scanned else dice.scale(0.01, 0.18), 2) / side).tolist()
    nearness = 1 + tilt[0] * x + tilt[1] * y
    cos, sin, curl = float(np.cos(slant)), float(np.sin(slant)), side * dice.scale(0.0002, 0.006)
    u = (cos * x + sin * y) / nearness + curl * dice.clouds(shape, 1)
    v = (cos * y - sin * x) / nearness + curl * dice.clouds(shape, 1)
    return Sheet(u, v, half_width, half_height), centre, slant


def _wear(dice: Dice, sheet: Sheet, side: int) -> np.ndarray:
    """Fibres, crumpling, folds and patches."""
    shape = sheet.u.shape
    light = 1 + dice.scale(0.002, 0.025) * dice.grain(shape)
    light += dice.scale(0.002, 0.025) * dice.clouds(shape, dice.scale(4, 30))
    for across in (sheet.u, sheet.v):
        if dice.chance(0.12):
            beyond = (across - side * dice.normal(0, 0.1)) / side
            light *= 1 - dice.uniform(0, 0.15) * (beyond > 0) * np.exp(
                -np.abs(beyond) / dice.scale(0.01, 0.3)
            )
            light *= 1 - dice.uniform(0, 0.15) * np.exp(-np.abs(beyond) / 0.002)
    if dice.chance(0.15):  # Glare, a label, or correction fluid.
        light *= 1 + dice.uniform(0, 0.15) * (dice.clouds(shape, dice.scale(2, 8)) > 1.3)
    return light[..., None]


def _lay_on_desk(
    dice: Dice, page: np.ndarray, sheet: Sheet, side: int
) -> tuple[np.ndarray, np.ndarray]:
    """The picture, and the cover of the part that can be drawn on."""
    depth, bound = sheet.depth, sheet.turn(dice.below(4))
    desk = stationery.make_desk(dice, depth.shape)
    if dice.chance(0.25):  # The rest of the pad.
        pad = cover(depth + side * dice.scale(0.003, 0.03))
        desk += pad * (page.max(axis=(0, 1)) * dice.uniform(0.7, 1) - desk)
    desk *= (
        1
        - dice.uniform(0, 0.6)
        * np.exp(depth.clip(max=0) / side / dice.scale(0.001, 0.01))[..., None]
    )
    usable, wire = depth - side * 0.003, None
    if dice.chance(0.4):
        holes = stationery.punch(dice, bound, side)
        depth, usable = np.minimum(depth, -holes), np.minimum(usable, -holes - side * 0.008)
    if dice.chance(0.18):
        holes, wire, strip = stationery.bind(dice, bound, side)
        depth, usable = np.minimum(depth, -holes), np.minimum(usable, -strip)
    if dice.chance(0.7):  # A hole shows the next sheet, partly in shadow.
        lit = cover(-np.roll(depth, dice.integers(-2, 3, 2) * side // 300, (0, 1)))
        below = page * (dice.uniform(0, 0.5) + dice.uniform(0, 0.5) * lit * dice.chance(0.7))
        desk = desk + cover(sheet.depth - 1) * (below - desk)
    picture = desk + cover(depth) * (page - desk)
    if wire is not None:
        picture += cover(wire) * (dice.scale(0.05, 0.7) - picture)
    return picture, cover(usable)


def _hold(
    dice: Dice, picture: np.ndarray, usable: np.ndarray, sheet: Sheet, side: int
) -> tuple[np.ndarray, np.ndarray]:
    """Lay a thumb, some fingers or a pen over an edge of the sheet."""
    u, v, half_width, half_height = sheet.turn(dice.below(4))
    seen = min(half_width, -u.min())
    u, v = u + seen, v - half_height * dice.uniform(-0.8, 0.8)
    v = v + u * dice.uniform(-0.7, 0.7)
    tone = np.array(
        [1, dice.uniform(0.62, 0.8), dice.uniform(0.45, 0.68)], "float32"
    ) * dice.uniform(0.3, 0.95)
    radius, fingers = side * dice.uniform(0.025, 0.08), int(dice.choice([1, 1, 1, 2, 3]))
    if dice.chance(0.15):
        tone, radius, fingers = dice.colour() * dice.random(), side * 0.012, 1
    for finger in range(fingers):
        beyond_tip = (u - side * dice.uniform(0, 0.12)).clip(0) / dice.uniform(1, 1.8)
        depth = radius - np.hypot(beyond_tip, v - 2 * radius * int(finger))
        roundness = 1 - dice.uniform(0, 0.4) * np.exp(-np.abs(depth) / radius * 3)[..., None]
        picture = (picture + cover(depth) * (tone - picture)) * roundness
        usable = usable * cover(-depth - 1)
    return picture, usable


def _illuminate(dice: Dice, shape: Shape) -> np.ndarray:
    """A lamp's colour and fall-off, and the shadows of a hand or a phone."""
    side = max(shape)
    light = np.exp(dice.scale(0.02, 0.17) * dice.clouds(shape, dice.below(3)))[..., None]
    y, x = (np.linspace(-1, 1, each, dtype="float32") + dice.normal(0, 0.3) for each in shape)
    light *= np.exp(-dice.scale(0.01, 0.35) * np.add.outer(y * y, x * x))[..., None]
    warmth = dice.normal(0.04, 0.2)
    lamp = np.exp(np.array([0, -0.4, -1]) * warmth + dice.colour(-0.04, 0.04)).astype("float32")
    light = light / light.max() * lamp / lamp.max() * min(dice.uniform(0.45, 1.7), 1.2)
    for _ in range(dice.choice([0, 1, 2], p=[0.5, 0.4, 0.1])):
        image = Image.new("L", shape[::-1])
        canvas, tip = ImageDraw.Draw(image), dice.uniform(0.1, 0.9, 2) * shape[::-1]
        size, turn = side * dice.scale(0.08, 0.45), dice.uniform(0, 360) if dice.chance(0.7) else 0
        canvas.regular_polygon((*tip, size), int(dice.choice([3, 4, 4, 4, 6, 30])), turn, 255)
        if dice.chance(0.85):  # The arm.
            angle = np.radians(turn + 90 * dice.integers(4))
            end = tip + 2 * side * np.array([np.cos(angle), -np.sin(angle)])
            canvas.line([*tip, *end], 255, int(size * dice.choice([0.6, 1.41, 1.41, 3])))
            penumbra = dice.scale(0.002, 0.04)
        else:
            penumbra = dice.scale(0.005, 0.04)
        shade = np.asarray(image.filter(ImageFilter.GaussianBlur(side * penumbra)), "float32") / 255
        light *= 1 - shade[..., None] * (
            dice.uniform(0.12, 0.6) + dice.normal(0, 0.03) * np.array([1, 0, -1], "float32")
        )
    return light


def _make_canvas(dice: Dice, shape: Shape) -> Scene:
    """A drawing made on a screen. It may run off the edges, or have a ground painted in."""
    height, width = shape
    radius = dice.uniform(0.35, 0.7) * min(shape)
    drawing = draw(dice, shape, complex(width, height) / 2, radius, 0)
    picture = drawing
    if dice.chance(0.35):
        y, x = np.indices(shape, "float32")
        sheet = Sheet(x - width / 2, y - height / 2, width / 2, height / 2)
        picture = drawing * stationery.rule(dice, sheet, max(shape), 1 - drawing.min())
    elif dice.chance(0.4):
        blend = (0.5 + 0.4 * dice.clouds(shape, 0)).clip(0, 1)[..., None]
        first, second = (
            dice.permutation([dice.uniform(0, 0.25), dice.random(), dice.uniform(0.5, 1)])
            for _ in range(2)
        )
        ground = (first + blend * (second - first)).astype("float32")
        white = 1 - drawing.min(axis=2, keepdims=True)
        picture = drawing = ground + white / max(white.max(), 0.1) * (1 - ground)
    return Scene(_to_bytes(picture), drawing, np.ones(shape, "float32"))


def _make_other_picture(dice: Dice, shape: Shape) -> Scene:
    """A photograph of something else, or mere noise."""
    picture = stationery.crop_photograph(dice, shape)
    if dice.chance(0.15):
        picture = 0.5 + dice.uniform(0.15, 0.4) * np.dstack([dice.grain(shape) for _ in range(3)])
    return _capture(dice, Scene(picture, np.ones_like(picture), np.zeros(shape, "float32")))


def _capture(dice: Dice, scene: Scene) -> Scene:
    """The lens's blur, the sensor's noise, and the phone's sharpening and compression."""
    blur = ImageFilter.GaussianBlur(dice.scale(0.2, 1.1) * max(scene.sheet.shape) / 768)
    picture, drawing = (Image.fromarray(_to_bytes(each)).filter(blur) for each in scene[:2])
    if dice.chance(0.3):
        picture = picture.filter(
            ImageFilter.UnsharpMask(dice.uniform(1, 2), int(dice.integers(30, 120)), 0)
        )
    noise = dice.scale(0.001, 0.02) * dice.grain(scene.sheet.shape)[..., None]
    picture = Image.fromarray(_to_bytes(np.asarray(picture, "float32") / 255 + noise))
    if dice.chance(0.1):
        picture = picture.convert("L")
    file = io.BytesIO()
    picture.save(
        file, "JPEG", quality=int(dice.integers(55, 99)), subsampling=int(dice.choice([0, 2]))
    )
    seen = np.asarray(Image.open(file).convert("RGB"))
    return Scene(seen, np.asarray(drawing, "float32") / 255, scene.sheet)


def _to_bytes(picture: np.ndarray) -> np.ndarray:
    return (255 * picture + 0.5).clip(0, 255).astype("uint8")
