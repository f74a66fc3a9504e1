"""Whether a table's ratings are ranks within each brand: what it says, or else plainly shows."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping
from enum import Enum, auto
from statistics import fmean

from logo_embed.study.names import is_missing, name_key, quote
from logo_embed.study.records import Drawing
from logo_embed.study.tables.codes import Verdict
from logo_embed.study.tables.ratings import RANK_WITHIN_BRAND, says_rank
from logo_embed.study.tables.table import Row, Table

_FEWEST_BEYOND_CHANCE = 6  # Five drawings could well be rated 1, 2, 3, 4 and 5.
_LONGEST_SCALE = 10  # Of those whose every point a dozen drawings may be given.


class Kind(Enum):
    """What a row's `scale` says that its ratings are."""

    RANK = auto()
    RATING = auto()


def read_kind(row: Row) -> Kind | None:
    """None where `scale` is empty, or speaks of ranks in words that we cannot be sure of."""
    if is_missing(scale := row.get("scale", "")):
        return None
    if says_rank(scale) or name_key(scale) in ("rank", "ranks", "ranking"):
        return Kind.RANK
    return None if "rank" in name_key(scale) else Kind.RATING


def find_ranked_brands(
    table: Table, rated: Mapping[int, str], problems: list[str], *, lower_is_better: bool
) -> set[str]:
    """The brands that the `scale` column says are ranked. `rated` maps lines to brands."""
    ranks: dict[str, int] = {}
    others: dict[str, int] = {}
    for line, brand in rated.items():
        (ranks if read_kind(table.rows[line]) is Kind.RANK else others).setdefault(brand, line)
    problems.extend(
        f"{table.locate(others[brand])}: this is an ordinary rating of {quote(brand)}, but line "
        f"{line} is a rank, and the two cannot be compared. Keep one kind for each brand, and "
        "put the other in a table of its own for --ratings."
        for brand, line in ranks.items()
        if brand in others
    )
    rising = (line for line in rated if says_rank(table.rows[line].get("scale", "")))
    if lower_is_better and (first := min(rising, default=None)):
        problems.append(
            f"{table.locate(first)}: on the scale {quote(RANK_WITHIN_BRAND)} higher is always "
            'closer. Leave out --lower-is-better, or write "rank" if 1 is the best.'
        )
    return set(ranks)


def judge_as_ratings(drawings: Iterable[Drawing], *, lower_is_better: bool) -> Verdict:
    """WRONG if the ratings plainly count from 1 to n again in each brand, and so are ranks.

    With `lower_is_better` they have been negated, and ranks are likelier, so short rankings, ties,
    a few gaps and means of several rankings count too, if nearly every brand has one of those.
    """
    given: dict[tuple[str, str | None], dict[int, list[float]]] = defaultdict(dict)
    for row, drawing in enumerate(drawings):
        for rating in drawing.ratings:
            value = -rating.value if lower_is_better else rating.value
            given[drawing.brand, rating.rater].setdefault(row, []).append(value)
    lists = [sorted(map(fmean, each.values())) for each in given.values()]
    by_rater: dict[str | None, list[float]] = defaultdict(list)
    for (_, rater), values in zip(given, lists, strict=True):
        by_rater[rater] += values
    # Ranks over the whole study never start again, however well one brand does.
    if len(lists) > len(by_rater) and all(map(_counts_up, map(sorted, by_rater.values()))):
        return Verdict.FINE
    total = sum(map(len, lists))
    exact = sum(len(each) for each in lists if _counts_up(each, _FEWEST_BEYOND_CHANCE))
    if 2 * exact > total:
        return Verdict.WRONG
    averaged = any(value % 1 for each in lists for value in each)
    valid = sum(len(each) for each in lists if _is_ranking(each, averaged=averaged))
    if not lower_is_better or 2 * valid <= total:
        return Verdict.FINE
    return Verdict.WRONG if 4 * valid >= 3 * total else Verdict.DOUBTFUL


def _counts_up(values: list[float], fewest: int = 0) -> bool:
    return len(values) >= fewest and values == list(range(1, len(values) + 1))


def _is_ranking(values: list[float], *, averaged: bool) -> bool:
    """Whether ranking n drawings could give these sorted values, as rating them hardly could."""
    n, distinct = len(values), sorted(set(values))
    if n < 2 or not 1 <= values[0] <= values[-1] <= n + n // 5:
        return False
    # Means of rankings, and ties that share their places' mean, keep the sum n (n + 1) / 2.
    if averaged and values[-1] <= n and abs(fmean(values) - (n + 1) / 2) <= 0.02:
        return True
    if any(value % 1 for value in values) or 2 * len(distinct) <= n:
        return False
    first = [bisect_left(values, value) + 1 for value in values]
    last = [bisect_right(values, value) for value in values]
    middle = [(a + b) / 2 for a, b in zip(first, last, strict=True)]
    dense = _counts_up(distinct, _LONGEST_SCALE + 1) and len(distinct) >= 0.8 * n
    return len(distinct) == n or values in (first, middle, last) or dense
