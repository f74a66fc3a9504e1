"""The long, straight lines of a scanned page that run nearly across it."""

from dataclasses import dataclass

import numpy as np
import scipy
import skimage

MAX_SKEW = 10  # Degrees.
_MOST_LINES = 16


@dataclass(frozen=True)
class Line:
    """y = offset + slope·x. `inked[x]` is how many of its pixels before x lie on ink."""

    offset: float
    slope: float
    inked: np.ndarray

    def cover(self, start: float, end: float) -> float:
        """The share of the line that is drawn, between two values of x."""
        first, last = (min(max(round(x), 0), len(self.inked) - 1) for x in (start, end))
        return (self.inked[last] - self.inked[first]) / max(end - start, 1)


def find_lines(ink: np.ndarray, shortest: float) -> list[Line]:
    """The strongest lines in a mask, from the top down. Transpose it for the upright ones."""
    edges, width = _find_top_edges(ink), ink.shape[1]
    near = scipy.ndimage.maximum_filter1d(ink, 5, axis=0)
    turns = np.radians(np.linspace(-MAX_SKEW, MAX_SKEW, 241))
    votes, distances = _vote(edges, turns)
    lines: list[Line] = []
    while len(lines) < _MOST_LINES and (paired := votes[1:] + votes[:-1]).max() > shortest / 2:
        place, turn = np.unravel_index(paired.argmax(), paired.shape)
        slope, offset = np.tan(turns[turn]), (distances[place] + 0.5) / np.cos(turns[turn])
        lines.append(_trace(near, float(offset), float(slope)))
        # Its points must not vote again, for lines that cross it at a small angle.
        own = edges & (np.abs(np.arange(len(ink))[:, None] - offset - slope * np.arange(width)) < 3)
        votes -= _vote(own, turns)[0]
        edges &= ~own
    return sorted(lines, key=lambda line: line.offset + line.slope * width / 2)


def measure_skew(marked: np.ndarray, rows: int, columns: int) -> float:
    """The degrees by which a ruled grid is turned clockwise. It is 0 if no rule shows any."""
    angles = np.linspace(-MAX_SKEW / 2, MAX_SKEW / 2, 401)
    sharpness, ruled = np.zeros(len(angles)), np.zeros(len(angles), bool)
    for mask, sign, cells in ((marked, 1, columns), (marked.T, -1, rows)):
        if (edges := _find_top_edges(mask)).any():
            votes, _ = _vote(edges, sign * np.radians(angles))
            sharpness += (np.diff(votes, axis=0) ** 2).sum(axis=0)
            # Longer than any one drawing's stroke.
            longest, span = (votes[1:] + votes[:-1]).max(axis=0), np.ptp(edges.nonzero()[1])
            ruled |= longest > max(0.5, 1.2 / cells) * span
    best = sharpness.argmax()
    clearer = sharpness[best] > 1.5 * sharpness[len(angles) // 2]
    return float(angles[best]) if ruled[best] and clearer else 0


def _find_top_edges(ink: np.ndarray) -> np.ndarray:
    """Only these vote for lines, so that shading and thick pens count for little."""
    return ink & ~np.roll(ink, 1, axis=0)


def _vote(edges: np.ndarray, turns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The Hough transform, as distances×turns, and the distances. A turn of 0 is a level line."""
    votes, _, distances = skimage.transform.hough_line(edges, np.pi / 2 + turns)
    return votes.astype(int), distances


def _trace(near: np.ndarray, offset: float, slope: float) -> Line:
    xs = np.arange(near.shape[1])
    ys = np.rint(offset + slope * xs).astype(int)
    on = near[ys.clip(0, len(near) - 1), xs] & (ys >= -2) & (ys < len(near) + 2)
    # Dashes, and the gaps that a photocopier leaves.
    on = scipy.ndimage.grey_closing(on, size=len(xs) // 60 + 1)
    return Line(offset, slope, np.concatenate([[0], np.cumsum(on)]))
