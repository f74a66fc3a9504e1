"""The long, straight lines of a scanned page that run nearly across it, by a Hough transform."""

from dataclasses import dataclass

import numpy as np
import scipy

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
    height, width = ink.shape
    # Only the top edge of a stroke votes, so that shading and thick pens count for little.
    ys, xs = np.nonzero(ink & ~np.roll(ink, 1, axis=0))
    steepest = np.tan(np.radians(MAX_SKEW))
    slopes = np.linspace(-steepest, steepest, 241)
    spare = int(width * steepest) + 2
    places = (np.rint(ys - slope * (xs - width / 2)).astype(int) + spare for slope in slopes)
    votes = np.stack([np.bincount(each, minlength=height + 2 * spare) for each in places])
    votes = votes + np.roll(votes, 1, axis=1)

    near = scipy.ndimage.maximum_filter1d(ink, 5, axis=0)
    middles = np.arange(votes.shape[1]) - spare - 0.5
    lines: list[Line] = []
    while len(lines) < _MOST_LINES and votes.max() > shortest / 2:
        turn, place = np.unravel_index(votes.argmax(), votes.shape)
        slope, offset = slopes[turn], middles[place] - slopes[turn] * width / 2
        lines.append(_trace(near, offset, slope))
        # Its points must not vote again, for lines that cross it at a small angle.
        own = np.abs(ys - offset - slope * xs) < 3
        for row, other in enumerate(slopes):
            spent = np.rint(ys[own] - other * (xs[own] - width / 2)).astype(int) + spare
            counts = np.bincount(spent, minlength=votes.shape[1])
            votes[row] -= counts + np.roll(counts, 1)
        ys, xs = ys[~own], xs[~own]
    return sorted(lines, key=lambda line: line.offset + line.slope * width / 2)


def measure_skew(marked: np.ndarray, rows: int, columns: int) -> float:
    """The degrees by which a ruled grid is turned clockwise. It is 0 if no rule shows any."""
    angles = np.linspace(-MAX_SKEW / 2, MAX_SKEW / 2, 401)
    sharpness, ruled = np.zeros(len(angles)), np.zeros(len(angles), bool)
    for mask, sign, cells in ((marked, 1, columns), (marked.T, -1, rows)):
        ys, xs = np.nonzero(mask[1:] & ~mask[:-1])
        step = len(ys) // 100_000 + 1
        ys, xs = ys[::step], xs[::step]
        for turn, slope in enumerate(sign * np.tan(np.radians(angles)) if len(ys) else ()):
            votes = np.bincount(np.rint(ys - slope * xs + mask.shape[1]).astype(int))
            sharpness[turn] += (np.diff(votes) ** 2).sum() * step**2
            # Longer than any one drawing's stroke.
            longest = (votes[1:] + votes[:-1]).max() * step
            ruled[turn] |= longest > max(0.5, 1.2 / cells) * np.ptp(xs)
    best = sharpness.argmax()
    clearer = sharpness[best] > 1.5 * sharpness[len(angles) // 2]
    return float(angles[best]) if ruled[best] and clearer else 0


def _trace(near: np.ndarray, offset: float, slope: float) -> Line:
    xs = np.arange(near.shape[1])
    ys = np.rint(offset + slope * xs).astype(int)
    on = near[ys.clip(0, len(near) - 1), xs] & (ys >= -2) & (ys < len(near) + 2)
    # Dashes, and the gaps that a photocopier leaves.
    on = scipy.ndimage.grey_closing(on, size=len(xs) // 60 + 1)
    return Line(offset, slope, np.concatenate([[0], np.cumsum(on)]))
