"""A picture as data: a tuple of parts, painted in order, and the ways to alter one."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from logo_embed.simulated.colours import Colour
from logo_embed.simulated.paths import Points, trace


@dataclass(frozen=True, eq=False)
class Part:
    """A line `width` wide or, with no width, a filled shape.

    Parts that are remembered or forgotten together, such as two eyes, share a `name`.
    """

    name: str
    points: Points
    colour: Colour
    width: float | None = None

    @property
    def filled(self) -> bool:
        return self.width is None

    def through(self, points: Points) -> Part:
        """The same part, following other points."""
        return Part(self.name, points, self.colour, self.width)


Parts = tuple[Part, ...]


def shape(name: str, colour: Colour, *paths: str | Points, width: float | None = None) -> Parts:
    """One part for each line in `paths`, which are SVG paths or arrays of points."""
    lines = [line for path in paths for line in (trace(path) if isinstance(path, str) else [path])]
    return tuple(Part(name, line, colour, width) for line in lines)


def names(parts: Parts) -> list[str]:
    """Each name once, in the order of painting."""
    return list(dict.fromkeys(part.name for part in parts))


def bounds(parts: Parts) -> tuple[Points, Points]:
    """The top left and bottom right corners of the box around the points."""
    points = np.concatenate([part.points for part in parts])
    return points.min(axis=0), points.max(axis=0)


def fit(parts: Parts, side: float, *, span: float, anchor: tuple[float, float]) -> Parts:
    """Scale into a square of `side`, until the longer edge takes the share `span` of it.

    `anchor` divides the room left over: (0, 0) is the top left, and (0.5, 0.5) the centre.
    """
    low, high = bounds(parts)
    scale = span * side / float((high - low).max())
    offset = (side - scale * (high - low)) * anchor - scale * low
    return tuple(
        Part(
            part.name, part.points * scale + offset, part.colour, part.width and part.width * scale
        )
        for part in parts
    )


def mirror(parts: Parts) -> Parts:
    """Swap left and right."""
    return tuple(part.through(part.points * (-1, 1) + (100, 0)) for part in parts)


def recolour(parts: Parts, colours: Mapping[Colour, Colour]) -> Parts:
    """Replace the colours that are keys of `colours`, and keep the rest."""
    return tuple(replace(part, colour=colours.get(part.colour, part.colour)) for part in parts)


def without(parts: Parts, name: str) -> Parts:
    return tuple(part for part in parts if part.name != name)
