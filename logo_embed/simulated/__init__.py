"""The built-in study: invented logos, drawn from memory by simulated participants.

`write_study` makes the whole of it. The other names make single, controlled drawings.
"""

from logo_embed.simulated.alphabet import Word
from logo_embed.simulated.hand import Fill, draw_by_hand
from logo_embed.simulated.logos import LOGOS, Logo
from logo_embed.simulated.painting import render
from logo_embed.simulated.parts import Part, Parts, mirror, names, recolour, shape, without
from logo_embed.simulated.writing import write_study

__all__ = [
    "LOGOS",
    "Fill",
    "Logo",
    "Part",
    "Parts",
    "Word",
    "draw_by_hand",
    "mirror",
    "names",
    "recolour",
    "render",
    "shape",
    "without",
    "write_study",
]
