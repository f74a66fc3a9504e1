"""Parts as someone would draw them with a mouse."""

from collections.abc import Callable
from typing import Literal

import numpy as np
from numpy.random import Generator
from PIL import Image

from logo_embed.simulated.colours import BLACK, WHITE
from logo_embed.simulated.painting import SIZE, Canvas, inside
from logo_embed.simulated.parts import Parts, fit
from logo_embed.simulated.paths import Points, resample, rotation

Fill = Literal["solid", "scribble", "outline"]

# Pixels between the positions that the mouse reports.
_STEP = 4.0


def draw_by_hand(
    parts: Parts,
    rng: Generator,
    *,
    steadiness: float = 0.7,
    pen: int = 4,
    fill: Fill = "solid",
    span: float = 0.75,
) -> Image.Image:
    """A palette picture, 192 pixels square, with the parts somewhere on white.

    `steadiness` runs from 0, very shaky, to 1, as good as a mouse allows. `pen` is in pixels, and
    `span` is the share of the canvas that the drawing's longer edge takes.
    """
    canvas = Canvas()
    shake = 1.25 - steadiness
    # With nothing filled in behind them, white parts have to be drawn in a colour that shows.
    backed = fill != "outline" and any(part.filled and part.colour != WHITE for part in parts)
    ink = next((part.colour for part in parts if part.colour != WHITE), BLACK)
    x, y = rng.uniform(0.2, 0.8, 2)
    warp = _random_warp(rng, span * SIZE, shake)
    for part in fit(parts, SIZE, span=span, anchor=(x, y)):
        colour = ink if part.colour == WHITE and not backed else part.colour
        line = _wobble(warp(resample(part.points, _STEP)), rng, shake)
        if part.filled and fill == "solid":
            canvas.pour(line, colour)
        elif part.filled and fill == "scribble":
            canvas.dab(_scribble(line, rng, pen), colour, pen + 1)
        # For a bold line, people go part of the way towards a broader pen.
        width = pen if part.width is None else round(0.7 * pen + 0.3 * part.width)
        canvas.dab(resample(line, 1), colour, width)
    return canvas.picture()


def _random_warp(rng: Generator, extent: float, shake: float) -> Callable[[Points], Points]:
    """A ripple in the page. Neighbours move together, so letters swell and stray but stay whole."""
    waves = 5
    frequencies = rng.normal(0, 6 / extent, (2, waves))
    phases = rng.uniform(0, 2 * np.pi, waves)
    pushes = rng.normal(0, 0.017 * extent * shake, (waves, 2))
    return lambda points: points + np.sin(points @ frequencies + phases) @ pushes


def _wobble(line: Points, rng: Generator, shake: float) -> Points:
    """Start off the mark, drift slowly and tremble quickly. A loop need not quite close."""
    # Short strokes are made with more care, or no letter could be read.
    reach = min(1.2 + len(line) / 14, 5.0)
    drift = _noise(len(line), rng, every=11) * reach
    tremor = _noise(len(line), rng, every=2.5) * 0.9
    return line + shake * (drift + tremor)


def _noise(count: int, rng: Generator, *, every: float) -> Points:
    """Offsets that ease from one random value to the next, `every` so many points."""
    position = np.arange(count) / every + rng.random()
    knot = position.astype(np.intp)
    values = rng.standard_normal((knot[-1] + 2, 2))
    eased = (0.5 - 0.5 * np.cos(np.pi * (position - knot)))[:, None]
    return values[knot] * (1 - eased) + values[knot + 1] * eased


def _scribble(outline: Points, rng: Generator, pen: int) -> Points:
    """To and fro across a shape, leaving gaps and straying a little over its edge."""
    turn = rotation(rng.normal(0.8, 0.4))
    upright = outline @ turn
    (left, top), (right, bottom) = upright.min(axis=0), upright.max(axis=0)
    spacing = (pen + 1) * rng.uniform(0.6, 1.1)
    rows = np.arange(top, bottom + spacing, spacing)
    corners = np.column_stack(
        [np.resize([left, right], len(rows)), rng.normal(rows, 0.35 * spacing)]
    )
    zigzag = resample(corners @ turn.T, 1.5)
    return (zigzag + _noise(len(zigzag), rng, every=22) * 1.1)[inside(zigzag, outline)]
