"""Made-up drawings: doodles, diagrams, handwriting, hatching and coloured shapes.

Points are complex numbers, x + iy, in a square from -1 to 1.
"""

import string
from collections.abc import Iterator

import numpy as np
import scipy
from PIL import Image, ImageDraw

from ink_networks.dice import Dice, Shape

_FINER = 2  # Pillow's lines have no soft edges, so they are drawn this much larger.
_PENS = [(0.05, 0.05, 0.07), (0.2, 0.2, 0.22), (0.12, 0.16, 0.45), (0.2, 0.25, 0.7)]

Lines = Iterator[np.ndarray]


def _curve(dice: Dice) -> Lines:
    knots = dice.uniform(-1, 1, (dice.integers(3, 9), 2)) @ (1, 1j)
    spline = scipy.interpolate.CubicSpline(np.linspace(0, 1, len(knots)), knots)
    yield spline(np.linspace(0, 1, 60))


def _loop(dice: Dice) -> Lines:
    turn = np.linspace(0, 2 * np.pi, 60)
    bumps = sum(dice.normal() * np.sin(k * turn + dice.uniform(0, 6)) / k for k in range(2, 6))
    yield np.exp(1j * turn) * (1 + dice.scale(0.01, 0.5) * bumps)


def _polygon(dice: Dice) -> Lines:
    turn = np.sort(dice.uniform(0, 2 * np.pi, dice.integers(3, 9)))
    corners = np.exp(1j * turn) * dice.uniform(0.5, 1.2, len(turn))
    yield _join(np.append(corners, corners[0]))


def _box(dice: Dice) -> Lines:
    corners = np.array([-1 - 1j, 1 - 1j, 1 + 1j, -1 + 1j, -1 - 1j])
    yield _join(corners.real + 1j * corners.imag * dice.scale(0.25, 1.2))


def _line(dice: Dice) -> Lines:
    line = np.linspace(-1, 1, 60) * 1j ** dice.integers(2)
    yield from np.split(line, 20)[::2] if dice.chance(0.2) else [line]


def _stripes(dice: Dice) -> Lines:
    slant = 1j ** (dice.integers(2) if dice.chance(0.6) else dice.uniform(0, 2))
    count = dice.integers(3, 16)
    for place in np.linspace(-1, 1, count) * dice.uniform(0.3, 1) + dice.normal(
        0, 0.2 / count, count
    ):
        yield (np.linspace(dice.normal(-1, 0.05), dice.normal(1, 0.05), 20) + 1j * place) * slant


def _scribble(dice: Dice) -> Lines:
    along = np.linspace(-1, 1, dice.integers(10, 90))
    reach = np.sqrt(1.1 - along**2) * dice.uniform(0.8, 1, len(along))
    yield (along + 1j * reach * (-1) ** np.arange(len(along))) * 1j ** dice.uniform(0, 2)


def _writing(dice: Dice) -> Lines:
    letters = dice.integers(3, 14)
    for place in np.linspace(-1, 1, letters):
        yield place + next(_curve(dice)) * dice.uniform(0.6, 1.2) / letters


def _dots(dice: Dice) -> Lines:
    for _ in range(dice.integers(1, 8)):
        yield complex(*dice.uniform(-1, 1, 2)) + next(_loop(dice)) * 0.03


def _join(corners: np.ndarray) -> np.ndarray:
    return np.interp(np.arange(0, len(corners) - 0.95, 0.1), np.arange(len(corners)), corners)


_CLOSED = (_loop, _polygon, _box)
_FIGURES = (*_CLOSED, _curve, _curve, _line, _line, _stripes, _scribble, _writing, _writing, _dots)


def draw(dice: Dice, shape: Shape, centre: complex, radius: float, slant: float) -> np.ndarray:
    """The share of light that a drawing lets through, as H×W×3. Sizes are in pixels."""
    image = Image.new("RGB", (shape[1] * _FINER, shape[0] * _FINER), "white")
    canvas, main_pen = ImageDraw.Draw(image), _choose_pen(dice)
    nib = max(shape) * (dice.scale(0.0008, 0.004) if dice.chance(0.7) else dice.scale(0.003, 0.02))
    colourful, filling = dice.chance(0.35), dice.uniform(0.2, 1) * dice.chance(0.5)
    count = int(dice.scale(2, 20) if filling else dice.scale(3, 70))
    # A diagram is many small things, among long straight lines.
    diagram = dice.chance(0.25)
    count, filling = (int(dice.scale(25, 110)), 0.08) if diagram else (count, filling)
    for size in np.sort([dice.scale(0.08, 1) for _ in range(count - 1)] + [dice.uniform(0.5, 1)])[
        ::-1
    ]:
        figure = _FIGURES[dice.integers(len(_CLOSED if size > 0.5 and filling else _FIGURES))]
        if diagram and size > 0.25:
            figure = (_line, _line, _box, _writing)[dice.integers(4)]
            size = size if figure is _line or dice.chance(0.2) else dice.uniform(0.06, 0.2)
        place = complex(*dice.uniform(-1, 1, 2)) * (1 - size * (not diagram))
        pen = _choose_crayon(dice) if colourful and dice.chance(0.8) else main_pen
        if dice.chance(0.3):  # A lighter touch.
            pen = _as_bytes(1 - (1 - np.array(pen) / 255) * dice.uniform(0.45, 1))
        fill = "white" if dice.chance(0.15) else _choose_crayon(dice) if colourful else pen
        turn = np.exp(1j * (slant + dice.normal(0, dice.scale(0.002, 0.04))))
        if dice.chance(0.06) and not diagram:
            word = "".join(dice.choice(list(string.ascii_letters), dice.integers(1, 7)))
            at, height = (centre + radius * place) * _FINER, 3 * size * radius / len(word) + 6
            bold = int(height * dice.uniform(0, 0.05))
            canvas.text(
                (at.real, at.imag), word, fill, anchor="mm", font_size=height, stroke_width=bold
            )
            continue
        for line in figure(dice):
            points = (
                centre + radius * (place + size * line) * turn + _tremble(dice, line)
            ) * _FINER
            path = np.c_[points.real, points.imag].ravel().tolist()
            if figure in _CLOSED and dice.chance(filling):
                canvas.polygon(path, fill)
            width = max(1, round(nib * _FINER * dice.uniform(0.75, 1.3)))
            canvas.line(path, pen, width, "curve" if width > 5 else None)
    ink = 1 - np.asarray(image.reduce(_FINER), "float32") / 255
    # The hand's pressure, and the paper's tooth under a pencil or crayon.
    pressure = 1 + dice.uniform(0, 0.2) * dice.clouds(shape, dice.scale(8, 80))
    pressure += dice.scale(0.02, 0.3) * dice.grain(shape)
    return (
        1
        - ink
        * (pressure.clip(0.2, 1) if dice.chance(0.65) else np.ones(shape, "float32"))[..., None]
    )


def _tremble(dice: Dice, line: np.ndarray) -> np.ndarray:
    """How far the hand strays from each point, in pixels. Some lines are drawn with a ruler."""
    steps = dice.normal(0, dice.scale(0.03, 0.6), (len(line), 2)) @ (1, 1j)
    return np.cumsum(steps) - np.linspace(0, steps.sum(), len(line))


def _choose_pen(dice: Dice) -> tuple[int, ...]:
    if dice.chance(0.25):
        return _as_bytes(dice.uniform(0.35, 0.72) + dice.colour(-0.02, 0.02))  # Pencil.
    if dice.chance(0.15):
        return _choose_crayon(dice)
    return _as_bytes(_PENS[dice.integers(len(_PENS))] + dice.colour(-0.06, 0.06))


def _choose_crayon(dice: Dice) -> tuple[int, ...]:
    vivid = dice.permutation([dice.uniform(0, 0.3), dice.uniform(0, 1), dice.uniform(0.5, 1)])
    return _as_bytes(1 - (1 - vivid) * min(dice.uniform(0.35, 1.6), 1))


def _as_bytes(colour: np.ndarray) -> tuple[int, ...]:
    return tuple((255 * colour.clip(0, 1)).astype(int).tolist())
