"""Cut a column of many numbers, such as ages, into a few bands with round ends."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from decimal import Decimal
from itertools import combinations, count, pairwise

import numpy as np

BANDS = 4
_CANDIDATES = 40  # Cuts are first sought at this many quantiles.
_LEEWAY = 0.2  # To be round, a cut may move by this share of the smaller band beside it.
_ENDLESS = Decimal("Infinity")


def cut_into_bands(weights: Mapping[Decimal, float]) -> dict[Decimal, str]:
    """The label of each number's band, from the lowest up. Bands weigh about the same.

    Equal numbers stay together, so ties make bands unequal, and may make them fewer.
    """
    values = sorted(weights)
    # The share that lies below each value, and then 1.
    below = np.cumsum([0, *(weights[value] for value in values)])
    below = (below / below[-1]).round(9)
    edges = [0, *_choose_edges(below), len(values)]
    sizes = np.diff(below[edges])
    cuts = [
        _round_cut(values, below, edge, _LEEWAY * min(beside))
        for edge, beside in zip(edges[1:-1], pairwise(sizes), strict=True)
    ]
    bands: list[list[Decimal]] = [[] for _ in sizes]
    for value in values:
        bands[bisect_right(cuts, value)].append(value)
    whole = all(value == value.to_integral_value() for value in values)
    labels: dict[Decimal, str] = {}
    for band, (start, stop) in zip(bands, pairwise([-_ENDLESS, *cuts, _ENDLESS]), strict=True):
        label = _label(start, stop, whole) if band[1:] else format_decimal(band[0])
        labels |= dict.fromkeys(band, label)
    return labels


def format_decimal(value: Decimal) -> str:
    return f"{value.normalize():zf}"


def _choose_edges(below: np.ndarray) -> tuple[int, ...]:
    """The places at which bands start that give the least Σ share², which equal bands would."""
    quantiles = np.arange(1, _CANDIDATES) / _CANDIDATES
    nearest = np.abs(below - quantiles[:, None]).argmin(axis=1)
    candidates = np.unique(nearest.clip(1, len(below) - 2)).tolist()
    choices = np.array(list(combinations(candidates, min(BANDS - 1, len(candidates)))))
    shares = np.diff(below[choices], prepend=0, append=1)
    return tuple(choices[(shares**2).sum(axis=1).round(9).argmin()].tolist())


def _round_cut(values: list[Decimal], below: np.ndarray, edge: int, leeway: float) -> Decimal:
    """The roundest number that has about as much below it as `values[edge]` has."""

    def stray(cut: Decimal) -> float:
        return abs(below[bisect_left(values, cut)] - below[edge])

    value = values[edge]
    steps = (
        Decimal(digit).scaleb(value.adjusted() + 1 - finer) for finer in count() for digit in (5, 1)
    )
    # The multiples of each step on both sides of the value. The value itself comes in the end.
    cuts = (min(((value // s + side) * s for side in (0, -1, 1)), key=stray) for s in steps)
    return next(cut for cut in cuts if stray(cut) <= leeway)


def _label(start: Decimal, stop: Decimal, whole: bool) -> str:
    """The outer bands are open, so that no label gives away one person's value.

    A spreadsheet would take "1-5" for a date, but not "1 to 5".
    """
    if start.is_infinite():
        return f"under {format_decimal(stop)}"
    if stop.is_infinite():
        return f"{format_decimal(start)} and over"
    end = format_decimal(stop - 1) if whole else f"under {format_decimal(stop)}"
    return f"{format_decimal(start)} to {end}"
