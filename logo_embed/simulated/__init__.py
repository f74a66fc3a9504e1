"""The built-in study: invented logos, drawn from memory by simulated participants.

`write_study` makes the whole of it, and `list_planted` tells what is wrong with each drawing. The
other names make single, controlled drawings.
"""

from logo_embed.simulated.alphabet import Word
from logo_embed.simulated.hand import Fill, draw_by_hand
from logo_embed.simulated.logos import LOGOS, Logo
from logo_embed.simulated.memory import Planted
from logo_embed.simulated.painting import render
from logo_embed.simulated.parts import Part, Parts, mirror, names, recolour, shape, without
from logo_embed.simulated.writing import list_planted, write_study

__all__ = [
    "LOGOS",
    "Fill",
    "Logo",
    "Part",
    "Parts",
    "Planted",
    "Word",
    "draw_by_hand",
    "list_planted",
    "mirror",
    "names",
    "recolour",
    "render",
    "shape",
    "without",
    "write_study",
]
