"""The colours of the logos, and the few that a paint program offers."""

import math
from functools import cache

Colour = tuple[int, int, int]

WHITE: Colour = (255, 255, 255)
BLACK: Colour = (0, 0, 0)

BLUE: Colour = (24, 118, 210)
GREEN: Colour = (38, 150, 76)
NAVY: Colour = (28, 46, 120)
ORANGE: Colour = (245, 134, 32)
PURPLE: Colour = (122, 56, 160)
RED: Colour = (214, 40, 46)
YELLOW: Colour = (250, 198, 30)

PAINTS: tuple[Colour, ...] = (
    BLACK,
    (125, 125, 125),  # grey
    (135, 80, 35),  # brown
    (150, 10, 30),  # maroon
    (240, 25, 25),  # red
    (255, 130, 190),  # pink
    (255, 125, 20),  # orange
    (255, 195, 10),  # gold
    (250, 230, 0),  # yellow
    (130, 210, 40),  # lime
    (30, 170, 70),  # green
    (10, 105, 45),  # dark green
    (50, 180, 240),  # sky blue
    (20, 90, 235),  # blue
    (15, 25, 140),  # navy
    (145, 60, 175),  # purple
)


@cache
def paints_like(colour: Colour) -> tuple[Colour, ...]:
    """Every paint, from the closest to `colour` to the furthest."""
    return tuple(sorted(PAINTS, key=lambda paint: math.dist(paint, colour)))
