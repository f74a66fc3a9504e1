"""Whether a study's ratings are ranks within a brand, which say nothing between brands."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from statistics import fmean

from logo_embed.study.names import fold, quote
from logo_embed.study.records import Drawing
from logo_embed.study.tables.reading import Table

RANK_WITHIN_BRAND = "rank-within-brand"

_FEWEST_BEYOND_CHANCE = 6  # Five drawings could well be rated 1, 2, 3, 4 and 5.


def says_rank(scale: str) -> bool:
    """Whether a cell of the `scale` column marks its rating as a rank."""
    return fold(scale).replace(" ", "-").replace("_", "-") == RANK_WITHIN_BRAND


def find_ranked_brands(
    table: Table, rated: Mapping[int, str], problems: list[str], *, lower_is_better: bool
) -> set[str]:
    """The brands that the `scale` column says are ranked. `rated` maps lines to brands."""
    ranks: dict[str, int] = {}
    others: dict[str, int] = {}
    for line, brand in rated.items():
        (ranks if says_rank(table.rows[line].get("scale", "")) else others).setdefault(brand, line)
    problems.extend(
        f"{table.locate(others[brand])}: this is an ordinary rating of {quote(brand)}, but line "
        f"{line} is a rank, and the two cannot be compared. Keep one kind for each brand, and "
        "put the other in a table of its own for --ratings."
        for brand, line in ranks.items()
        if brand in others
    )
    if ranks and lower_is_better:
        problems.append(
            f"{table.locate(min(ranks.values()))}: on the scale {quote(RANK_WITHIN_BRAND)} higher "
            'is always closer. Leave out --lower-is-better, or empty "scale" if 1 is the best.'
        )
    return set(ranks)


def look_like_ranks(drawings: Iterable[Drawing], *, lower_is_better: bool) -> bool:
    """Whether the ratings count from 1 to n again in each brand.

    With `lower_is_better` they have been negated, and ranks are expected, so ties, gaps and means
    of several rankings count too.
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
        return False
    rankings = filter(_is_nearly_ranking if lower_is_better else _is_plainly_ranking, lists)
    return 2 * sum(map(len, rankings)) > sum(map(len, lists))


def _counts_up(values: list[float]) -> bool:
    return values == list(range(1, len(values) + 1))


def _is_plainly_ranking(values: list[float]) -> bool:
    return len(values) >= _FEWEST_BEYOND_CHANCE and _counts_up(values)


def _is_nearly_ranking(values: list[float]) -> bool:
    count = len(values)
    near = all(abs(value - place) <= count / 4 for place, value in enumerate(values, 1))
    return count > 1 and (near or math.isclose(fmean(values), (count + 1) / 2, rel_tol=0.005))
