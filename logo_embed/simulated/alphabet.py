"""Letters as pen strokes, so that a hand can wobble them like any other line."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from logo_embed.simulated.colours import BLACK, Colour
from logo_embed.simulated.parts import Part, Parts
from logo_embed.simulated.paths import Points, trace

# Capitals run from y = 0 down to the baseline at 10. Small letters start at 4, and tails reach 13.
_BOWL = "M5 7 Q5 4 2.5 4 0 4 0 7 0 10 2.5 10 5 10 5 7"
_RING = "M4 0 Q0 0 0 5 0 10 4 10 8 10 8 5 8 0 4 0"
_LOBE = "M0 10 L0 0 3 0 Q6 0 6 2.8 6 5.6 3 5.6 L0 5.6"
_LETTERS = {
    "A": "M0 10 L3.5 0 7 10 M1.2 7 L5.8 7",
    "B": "M0 0 L0 10 M0 0 L2.5 0 Q5.5 0 5.5 2.4 5.5 4.8 2 4.8 6 4.8 6 7.4 6 10 3 10 L0 10",
    "C": "M7 1.2 Q6 0 4 0 0 0 0 5 0 10 4 10 6 10 7 8.8",
    "D": "M0 0 L0 10 M0 0 L2 0 Q7 0 7 5 7 10 2 10 L0 10",
    "E": "M5.5 0 L0 0 0 10 5.5 10 M0 5 L4.5 5",
    "F": "M5.5 0 L0 0 0 10 M0 5 L4.5 5",
    "G": "M7 1.2 Q6 0 4 0 0 0 0 5 0 10 4 10 7.5 10 7.5 5.5 L4 5.5",
    "H": "M0 0 L0 10 M6 0 L6 10 M0 5 L6 5",
    "I": "M0 0 L0 10",
    "J": "M5 0 L5 7 Q5 10 2.5 10 0 10 0 7.5",
    "K": "M0 0 L0 10 M6 0 L0.3 5 6 10",
    "L": "M0 0 L0 10 5.5 10",
    "M": "M0 10 L0 0 4 7 8 0 8 10",
    "N": "M0 10 L0 0 6.5 10 6.5 0",
    "O": _RING,
    "P": _LOBE,
    "Q": f"{_RING} M5 7 L8 11",
    "R": f"{_LOBE} M2.5 5.6 L6 10",
    "S": "M5.6 1 Q4.6 0 3 0 0 0 0 2.5 0 4.3 3 5 6 5.7 6 7.5 6 10 3 10 1 10 0 8.8",
    "T": "M0 0 L7 0 M3.5 0 L3.5 10",
    "U": "M0 0 L0 6.5 Q0 10 3.2 10 6.4 10 6.4 6.5 L6.4 0",
    "V": "M0 0 L3.5 10 7 0",
    "W": "M0 0 L2.5 10 5 2 7.5 10 10 0",
    "X": "M0 0 L6.5 10 M6.5 0 L0 10",
    "Y": "M0 0 L3.5 5.5 7 0 M3.5 5.5 L3.5 10",
    "Z": "M0 0 L6 0 0 10 6 10",
    "a": f"{_BOWL} M5 4 L5 10",
    "b": f"M0 0 L0 10 {_BOWL}",
    "c": "M4.5 4.7 Q3.8 4 2.6 4 0 4 0 7 0 10 2.6 10 3.8 10 4.5 9.3",
    "d": f"{_BOWL} M5 0 L5 10",
    "e": "M0 7 L5 7 Q5 4 2.5 4 0 4 0 7 0 10 2.6 10 3.8 10 4.6 9.4",
    "f": "M4 0 Q1.4 0 1.4 2.5 L1.4 10 M0 4 L3.6 4",
    "g": f"{_BOWL} M5 4 L5 10.5 Q5 13 2.5 13 1 13 0.4 12.4",
    "h": "M0 0 L0 10 M0 7 Q0 4 2.5 4 5 4 5 6.5 L5 10",
    "i": "M0 4 L0 10 M0 0.8 L0 1.1",
    "j": "M2 4 L2 11 Q2 13 0 13 M2 0.8 L2 1.1",
    "k": "M0 0 L0 10 M4.5 4 L0.3 7 4.5 10",
    "l": "M0 0 L0 10",
    "m": "M0 4 L0 10 M0 6.5 Q0 4 2 4 4 4 4 6.5 L4 10 M4 6.5 Q4 4 6 4 8 4 8 6.5 L8 10",
    "n": "M0 4 L0 10 M0 7 Q0 4 2.5 4 5 4 5 6.5 L5 10",
    "o": _BOWL,
    "p": f"M0 4 L0 13 {_BOWL}",
    "q": f"{_BOWL} M5 4 L5 13",
    "r": "M0 4 L0 10 M0 7 Q0 4 3.5 4",
    "s": "M4.2 4.5 Q3.4 4 2.2 4 0 4 0 5.5 0 6.6 2.2 7 4.4 7.4 4.4 8.5 4.4 10 2.2 10 1 10 0 9.4",
    "t": "M1.4 1.5 L1.4 8 Q1.4 10 3.8 10 M0 4 L3.6 4",
    "u": "M0 4 L0 7.5 Q0 10 2.5 10 5 10 5 7 M5 4 L5 10",
    "v": "M0 4 L2.5 10 5 4",
    "w": "M0 4 L2 10 4 5 6 10 8 4",
    "x": "M0 4 L5 10 M5 4 L0 10",
    "y": "M0 4 L2.6 10 M5 4 L1.4 13",
    "z": "M0 4 L4.6 4 0 10 4.6 10",
    " ": "",
}
_GAP = 3.0


@dataclass(frozen=True)
class Word:
    """A line of letters and spaces, centred on (x, y), with capitals `height` tall.

    `weight` is the width of a stroke and `slant` the lean to the right, as shares of the height.
    """

    text: str
    colour: Colour = BLACK
    x: float = 50
    y: float = 50
    height: float = 20
    weight: float = 0.15
    slant: float = 0

    @property
    def parts(self) -> Parts:
        """One part for each stroke, all named "word"."""
        scale = self.height / 10
        matrix = ((scale, 0), (-self.slant * scale, scale))
        return tuple(
            Part("word", stroke @ matrix + (self.x, self.y), self.colour, self.weight * self.height)
            for stroke in _set_strokes(self.text)
        )


@cache
def _set_strokes(text: str) -> list[Points]:
    """The strokes of `text`, side by side and centred on the origin."""
    strokes: list[Points] = []
    left = 0.0
    for letter in text:
        lines = trace(_LETTERS[letter])
        strokes += [np.add(line, (left, 0)) for line in lines]
        left += max((line[:, 0].max() for line in lines), default=_GAP) + _GAP
    return [stroke - ((left - _GAP) / 2, 5) for stroke in strokes]
