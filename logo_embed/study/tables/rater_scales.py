"""Raters who used another scale than the rest, as opposed to those who are harsh or lenient.

Each usual end of a scale is tried as a boundary. A rater is on another scale who stays within it
while the others often pass it by far, or the other way round, and not by chance.
"""

import math
from collections.abc import Iterator, Mapping

import numpy as np

from logo_embed.study.tables.codes import FAR, Verdict

_TOPS = (1, 10, 100, 1000)  # A scale that ends within one of these is not a part of a longer one.
_LIKERT_TOPS = (5, 7)  # These may be, so they count only where raters agree on them.
_OFTEN = 0.25
_MANY = 8  # Ratings, to show where a rater's scale ends.
_CHANCE = 0.01  # For all the raters together.


def judge_raters[Rater](ratings: Mapping[Rater, np.ndarray]) -> dict[Rater, Verdict]:
    """The raters who are not plainly on the others' scale, from each one's ratings."""
    verdicts: dict[Rater, Verdict] = {}
    for boundary in (0, *_TOPS, *_LIKERT_TOPS) if len(ratings) > 1 else ():
        for rater, verdict in _judge_at(boundary, ratings):
            verdicts[rater] = max(verdict, verdicts.get(rater, verdict))
        if Verdict.WRONG in verdicts.values():
            break  # At another boundary the two sides could swap, and everyone would be named.
    return verdicts


def _judge_at[Rater](
    top: int, ratings: Mapping[Rater, np.ndarray]
) -> Iterator[tuple[Rater, Verdict]]:
    """A `top` of 0 is the boundary between scales that have negative points and the others."""
    passed = {r: int(np.sum(v > top if top else v < 0)) for r, v in ratings.items()}
    within = [r for r, count in passed.items() if not count]
    often = _OFTEN if top else 0.1
    beyond = [r for r, count in passed.items() if count >= max(2, often * len(ratings[r]))]
    if not (within and beyond):
        return
    # The smaller side is the odd one. Those who pass now and then are on neither.
    odd_beyond = len(within) >= len(ratings) - len(within)
    odd = beyond if odd_beyond else within
    others = np.concatenate([ratings[r] for r in ratings.keys() - set(odd)])
    share = (sum(passed.values()) - sum(passed[r] for r in odd) + 1) / (len(others) + 2)
    if not odd_beyond and share < often:
        return
    agreeing = sum(ratings[r].max() == top and len(ratings[r]) >= _MANY for r in within)
    total, size = sum(passed.values()), sum(map(len, ratings.values()))
    for rater in odd:
        own = ratings[rater]
        # Those who pass only in part may have been picked by chance, so the rest of them count.
        in_part = 0 < passed[rater] < 0.75 * len(own)
        p = (total - passed[rater] + 1) / (size - len(own) + 2) if in_part else share
        if _chance_of(passed[rater], len(own), p) * len(ratings) < _CHANCE:
            inner, outer = (others, own) if odd_beyond else (own, others)
            if verdict := _judge_ranges(top, inner, outer, agreeing * odd_beyond):
                yield rater, verdict


def _judge_ranges(top: int, inner: np.ndarray, outer: np.ndarray, agreeing: int) -> Verdict:
    """`inner` stays within the boundary, and `agreeing` of its raters reach it exactly."""
    if inner.min() == inner.max() or outer.min() == outer.max():
        return Verdict.FINE
    if top == 0:
        # On a scale from -3 to 3, a lenient rater too would stop at 3.
        differs = outer.max() > 0 and inner.max() > 1.6 * np.abs(outer).max()
        return Verdict.WRONG if differs else Verdict.FINE
    ratio = outer.max() / np.abs(inner).max()
    if top in _TOPS and ratio >= FAR:
        # Only 0 and 1 where the others give 0 too, or a few ratings from 0 up, may be harshness.
        if top == 1:
            harsh = not (inner % 1).any() and outer.min() <= inner.min()
        else:
            harsh = len(inner) < _MANY and inner.min() == 0
        return Verdict.DOUBTFUL if harsh else Verdict.WRONG
    if top > 1 and agreeing >= 2 and ratio >= 1.75:
        return Verdict.WRONG
    doubtful = (agreeing >= 1 and ratio >= 1.75) or (agreeing >= 3 and ratio >= 1.4)
    return Verdict.DOUBTFUL if top > 1 and doubtful else Verdict.FINE


def _chance_of(count: int, n: int, p: float) -> float:
    """Chernoff's bound on a binomial count so far from n p:  exp(-n KL(count / n ‖ p))."""
    shares = (count / n, p), (1 - count / n, 1 - p)
    return math.exp(-n * sum(a * math.log(a / b) for a, b in shares if a))
