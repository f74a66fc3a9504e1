"""Which of a set of ratings are codes for "no answer", or otherwise off the scale.

The lowest and the highest few values are set against the rest, which stand for the scale. What is
plainly off it is taken away, farthest first, and the search starts again, so 999 cannot hide 9.
"""

import math
import re
from collections.abc import Iterable, Iterator
from enum import IntEnum
from itertools import product
from typing import NamedTuple

import numpy as np

# What codebooks use: 9, 99, 999 and -1, and beside them 7, 8, 77, 88, 97, 998, -2, -3 and so on.
_COMMON = re.compile(r"-1|-?9+(\.9+)?")
_RARER = re.compile(r"-[23]|-?([78]|9+[678]|([678])\2+)")

_MOST_AT_AN_END = 6  # Distinct values. More are tried together only beyond one of the widest gaps.
_FEWEST_TO_SHOW_A_SCALE = 8
FAR = 3  # Times as far from zero as any other rating.


class Verdict(IntEnum):
    FINE = 0
    DOUBTFUL = 1
    WRONG = 2


class _Tally(NamedTuple):
    """Distinct values in rising order, and how often each was given."""

    values: np.ndarray
    counts: np.ndarray

    def part(self, start: int, stop: int | None) -> _Tally:
        return _Tally(self.values[start:stop], self.counts[start:stop])

    def mirrored(self) -> _Tally:
        return _Tally(-self.values[::-1], self.counts[::-1])

    @property
    def size(self) -> int:
        return int(self.counts.sum())

    @property
    def reach(self) -> float:
        return float(max(-self.values[0], self.values[-1]))

    @property
    def is_whole(self) -> bool:
        return not (self.values % 1).any()

    @property
    def step(self) -> float:
        return float(np.diff(self.values).min()) if len(self.values) > 1 else 1.0


def looks_like_code(value: float) -> bool:
    return _is_common(value) or bool(_RARER.fullmatch(f"{value:.15g}"))


def judge_values(ratings: Iterable[float]) -> dict[float, Verdict]:
    """The values that are not plainly on the scale of the others."""
    tally = _Tally(*np.unique(np.fromiter(ratings, float), return_counts=True))
    verdicts: dict[float, Verdict] = {}
    while found := max(_try_ends(tally), key=lambda f: (f[0], np.abs(f[1]).min()), default=None):
        verdict, values = found
        verdicts |= dict.fromkeys(values.tolist(), verdict)
        if verdict is Verdict.DOUBTFUL:
            break
        kept = ~np.isin(tally.values, values)
        tally = _Tally(tally.values[kept], tally.counts[kept])
    return verdicts


def _try_ends(tally: _Tally) -> Iterator[tuple[Verdict, np.ndarray]]:
    """Each set of outer values that is not fine. Both ends go at once too, as 999 hides -999."""
    count = len(tally.values)
    widest = set((np.argsort(np.diff(tally.values))[-2:] + 1).tolist())
    ends = range(min(count, _MOST_AT_AN_END + 1))
    for start, stop in product({*ends, *widest}, {*(count - end for end in ends), *widest}):
        tails = [tail for tail in (tally.part(0, start), tally.part(stop, None)) if tail.size]
        if start < stop and tails:
            rest = tally.part(start, stop)
            if verdict := min(_judge_tail(tail, rest) for tail in tails):
                yield verdict, np.concatenate([tail.values for tail in tails])


def _is_common(value: float) -> bool:
    return bool(_COMMON.fullmatch(f"{value:.15g}"))


def _judge_tail(tail: _Tally, rest: _Tally) -> Verdict:
    """`tail` lies wholly above `rest`, or wholly below."""
    below = tail.values[0] < rest.values[0]
    nearest = float(tail.values[-1 if below else 0])
    if below != (nearest < 0):
        return Verdict.FINE  # Between the others and zero.
    # From here on, the tail is the upper one.
    high, low = (tail.mirrored(), rest.mirrored()) if below else (tail, rest)
    is_far = abs(nearest) > FAR * rest.reach
    is_outside = abs(nearest) > _round_up(rest)
    if not all(map(looks_like_code, tail.values)):
        return _judge_strays(high, low) if is_far and is_outside else Verdict.FINE
    if abs(nearest) > 100 and is_far and is_outside:
        return Verdict.WRONG
    if len(rest.values) < 2 and abs(nearest) < 10:
        return Verdict.FINE
    if below and rest.values[0] >= 0 and _is_minus_code(tail, rest):
        # A few ratings on a scale from -5 to 5 may well stop at -1.
        short = nearest > -4 and rest.values[0] == 0 and rest.reach <= 5 and rest.size < 20
        verdict = Verdict.DOUBTFUL if short else Verdict.WRONG
    elif abs(nearest) < 10:
        verdict = _judge_digits(high, low, common=any(map(_is_common, tail.values)))
    elif is_far and (is_outside or not rest.is_whole):
        verdict = Verdict.WRONG
    elif abs(nearest) > 1.5 * rest.reach and (p := _chance_of_gap(high, low)) < 0.01:
        verdict = Verdict.WRONG if is_far or p < 1e-4 else Verdict.DOUBTFUL  # Or a slider's 99.
    else:
        verdict = Verdict.FINE
    # A few low ratings, or many of one value, may be a slider's too.
    is_plain = rest.size >= _FEWEST_TO_SHOW_A_SCALE and len(rest.values) > 1
    return verdict if is_plain or nearest < -10 else min(verdict, Verdict.DOUBTFUL)


def _judge_strays(tail: _Tally, rest: _Tally) -> Verdict:
    """Far values that no codebook has: slips such as 55 for 5, or else a heavy tail."""
    if 2 * tail.size > rest.size or (p := _chance_of_gap(tail, rest)) >= 0.05:
        return Verdict.FINE
    if tail.reach <= 100 and len(tail.values) > (1 if 10 * tail.size > rest.size else 3):
        return Verdict.DOUBTFUL  # Both ends of a slider, perhaps.
    limit = 0.02 if rest.is_whole and tail.values[0] >= 5 * rest.reach else 0.001
    return Verdict.WRONG if p < limit else Verdict.DOUBTFUL


def _round_up(rest: _Tally) -> float:
    """The top of the smallest usual scale that holds them: 1, 10, 100 and so on."""
    return float(10 ** math.ceil(math.log10(max(rest.reach, 10 if rest.is_whole else 1))))


def _is_minus_code(negatives: _Tally, rest: _Tally) -> bool:
    """Whether the only values below zero are codes, and not half of a scale such as -3 to 3."""
    if negatives.values[-1] < -10:
        return True
    common = any(map(_is_common, negatives.values))
    return common and rest.reach >= 4 and not _mirrors(negatives.mirrored(), rest)


def _mirrors(tail: _Tally, rest: _Tally) -> bool:
    """Whether `tail` counts 1, 2, ... from zero, at least half as far as `rest` does."""
    count = len(tail.values)
    return tail.values[-1] == count and 2 * count >= rest.reach and rest.is_whole


def _judge_digits(tail: _Tally, rest: _Tally, *, common: bool) -> Verdict:
    """Codes of one digit are told by the points of the scale that nobody used, as 8 is before 9.

    If m ratings are at the last point before g unused ones, and k at the first after them, a
    smooth distribution would have put  E = Σ m^(1 - t) k^t,  t = 1/(g + 1), ..., g/(g + 1),
    in between. The chance of none is exp(-E).
    """
    crowded = len(tail.values) > 1 and len(rest.values) < 4  # 1, 2, 3 and 7, 8, 9: two camps.
    if crowded or rest.reach > 10 or _mirrors(tail, rest):
        return Verdict.FINE
    step = max(rest.step, min(1, rest.reach / 5), 0.01)
    g = math.floor((tail.values[0] - rest.values[-1]) / step + 1e-9) - 1
    m, k = rest.counts[rest.values > rest.values[-1] - 0.999 * step].sum(), tail.counts[0]
    t = np.arange(1, g + 1) / max(g + 1, 1)
    expected = np.sum(m ** (1 - t) * k**t)
    # Scales that run on through 7, from 0 to 10 or from -3 to 3 have these points. So may a tail.
    is_usual = (
        tail.values[0] == 7
        or (rest.values[0] == 0 and rest.reach > 6)
        or (rest.is_whole and max(rest.reach, tail.reach) <= 3)
    )
    is_thin = m == k == 1 and tail.values[0] < FAR * rest.reach
    if common and not is_usual and not is_thin:
        wrong, doubtful = (2.0, 1.7) if rest.size >= 20 else (3, 1.7) if rest.size >= 8 else (3, 3)
    else:
        # Raters may give -2 to an empty page, and mean it.
        wrong, doubtful = (7 if common or tail.reach > 3 else math.inf), 3
    if expected >= wrong:
        return Verdict.WRONG
    return Verdict.DOUBTFUL if expected >= doubtful else Verdict.FINE


def _chance_of_gap(tail: _Tally, rest: _Tally) -> float:
    """The chance of so wide a gap above `rest` under a Pareto tail, the heaviest that is usual.

    With x₁ ≥ x₂ ≥ ... measured from the lower quartile, the spacings eᵢ = i ln(xᵢ / xᵢ₊₁) of such
    a tail are independent exponentials of one mean. So for the gap eₖ and the r spacings under it,

        p = (1 + eₖ / (eₖ₊₁ + ... + eₖ₊ᵣ))^(-r),    r = √n for n other ratings.

    Tied ratings are first spread evenly over their step of the scale.
    """
    k, r, step = tail.size, min(math.isqrt(rest.size), rest.size - 1), rest.step
    counts = np.repeat(rest.counts, rest.counts)
    places = np.arange(rest.size) - np.repeat(np.cumsum(rest.counts) - rest.counts, rest.counts)
    spread = np.repeat(rest.values, rest.counts) + step * ((places + 0.5) / counts - 0.5)
    x = np.r_[tail.values[0], spread[::-1][: r + 1]] - spread[rest.size // 4] + step
    if r < 2 or not x[0] > x[1] > x[-1] > 0:
        return 1.0
    e = np.arange(k, k + r + 1) * -np.diff(np.log(x))
    return float((e[1:].sum() / e.sum()) ** r)
