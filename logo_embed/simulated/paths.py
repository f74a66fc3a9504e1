"""Lines as arrays of points. Logos are laid out on a square of side 100, with y pointing down."""

import re

import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.float64]
"""N×2, as x and y. A closed line ends on its first point."""

_T = np.linspace(0, 1, 13)[1:]
_QUADRATIC = np.column_stack([(1 - _T) ** 2, 2 * _T * (1 - _T), _T**2])


def trace(path: str) -> list[Points]:
    """The lines of an SVG path that uses only M (move), L (lines), Q (curves) and Z (close)."""
    lines: list[list[Points]] = []
    for command, numbers in re.findall(r"([MLQZ])([^MLQZ]*)", path):
        points = np.array(numbers.split(), dtype=float).reshape(-1, 2)
        if command == "M":
            lines.append([*points])
        elif command == "L":
            lines[-1].extend(points)
        elif command == "Q":
            for control, end in points.reshape(-1, 2, 2):
                lines[-1].extend(_QUADRATIC @ np.array([lines[-1][-1], control, end]))
        else:
            lines[-1].append(lines[-1][0])
    return [np.array(line) for line in lines]


def circle(x: float, y: float, radius: float) -> Points:
    return spiral(x, y, radius, radius, turns=1)


def spiral(x: float, y: float, outer: float, inner: float, *, turns: float) -> Points:
    """Clockwise from the top, winding in from the `outer` radius to the `inner`."""
    angles = np.linspace(0, 2 * np.pi * turns, round(60 * turns) + 1)
    radii = np.linspace(outer, inner, len(angles))
    return np.column_stack([x + radii * np.sin(angles), y - radii * np.cos(angles)])


def star(x: float, y: float, radius: float) -> Points:
    angles = np.linspace(0, 2 * np.pi, 11)
    radii = np.resize([radius, 0.45 * radius], len(angles))
    return np.column_stack([x + radii * np.sin(angles), y - radii * np.cos(angles)])


def rotation(angle: float) -> Points:
    """The matrix that turns `points @ rotation(angle)` clockwise, in radians."""
    return np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])


def resample(points: Points, step: float) -> Points:
    """The same line, end to end, as evenly spaced points at most `step` apart."""
    line = points[:, 0] + 1j * points[:, 1]
    travelled = np.zeros(len(line))
    np.abs(line[1:] - line[:-1]).cumsum(out=travelled[1:])
    gaps = int(travelled[-1] / step) + 1
    stops = np.arange(gaps + 1) * (travelled[-1] / gaps)
    # As complex numbers, x and y are interpolated in one call.
    return np.interp(stops, travelled, line).view(np.float64).reshape(-1, 2)
