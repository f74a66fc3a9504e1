"""What a table says of each drawing: its ratings, whether they are ranks, and exclusions."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from statistics import fmean

from logo_embed.study.names import is_missing, name_key, quote
from logo_embed.study.records import Drawing, Rating
from logo_embed.study.tables.columns import RATER_PREFIX, holds_ratings
from logo_embed.study.tables.table import Table

_NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)(e[+-]?\d+)?")
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}([., '])\d{3}(\1\d{3})*((?!\1)[.,]\d+)?")
# "1,234" is a little over one in Paris, and over a thousand in London.
_TWO_READINGS = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")
_LARGEST = 1e100  # Its square, and any sum of squares, is still finite.

RANK_WITHIN_BRAND = "rank-within-brand"

_FEWEST_BEYOND_CHANCE = 6  # Five drawings could well be rated 1, 2, 3, 4 and 5.

# Spreadsheets write TRUE and FALSE in their own language.
_YES = {
    *("1", "1.0", "1,0", "yes", "y", "true", "t", "x", "\u2713", "\u2714", "exclude", "excluded"),
    *("ja", "oui", "si", "sí", "sì", "sim", "wahr", "vrai", "waar", "vero", "verdadero"),
}
_NO = {
    *("0", "0.0", "0,0", "no", "n", "false", "f", "ok", "keep", "include", "included"),
    *("nein", "non", "nee", "não", "falsch", "faux", "onwaar", "falso"),
}


def read_ratings(
    table: Table, problems: list[str], *, lower_is_better: bool = False
) -> dict[int, list[Rating]]:
    """Each rated line's ratings, negated if that is what makes higher closer."""
    ratings = defaultdict(list)
    for column in filter(holds_ratings, table.columns):
        named = None if column == "rating" else column.removeprefix(RATER_PREFIX)
        for line, value in parse_ratings(table, problems, column).items():
            rater = table.rows[line].get("rater", named)
            ratings[line].append(Rating(value=0 - value if lower_is_better else value, rater=rater))
    return dict(ratings)


def parse_ratings(table: Table, problems: list[str], column: str = "rating") -> dict[int, float]:
    """Each rated line's value. A cell that is neither a number nor empty is added to `problems`."""
    texts = {
        line: _to_plain_number(row[column])
        for line, row in table.rows.items()
        if not is_missing(row.get(column, ""))
    }
    decimal_mark = _find_decimal_mark(set(texts.values()))
    under = "" if column == "rating" else f" under {quote(column.removeprefix(RATER_PREFIX))}"
    values = {}
    for line, text in texts.items():
        if not _NUMBER.fullmatch(text) or abs(value := float(text.replace(",", "."))) > _LARGEST:
            problems.append(
                f"{table.locate(line)}: the rating {quote(table.rows[line][column])}{under} is not "
                "a number. Write a number, or leave it empty."
            )
        elif (doubt := _TWO_READINGS.fullmatch(text)) and doubt[1] != decimal_mark:
            problems.append(
                f"{table.locate(line)}: the rating {quote(text)}{under} could be a decimal or "
                f"thousands. Write {text}0 or {text.replace(doubt[1], '')}."
            )
        else:
            values[line] = value
    return values


def is_number(text: str) -> bool:
    return bool(_NUMBER.fullmatch(_to_plain_number(text)))


def _to_plain_number(text: str) -> str:
    """Drop typography, and thousands marks that can be nothing else, as in "1,250.5"."""
    text = name_key(text).replace("\u2212", "-")
    if (grouped := _THOUSANDS.fullmatch(text)) and not _TWO_READINGS.fullmatch(text):
        return text.replace(grouped[1], "")
    return text


def _find_decimal_mark(texts: set[str]) -> str | None:
    """The mark used by the values that have one reading: a point if none has any, None if both."""
    clear = "".join(t for t in texts if _NUMBER.fullmatch(t) and not _TWO_READINGS.fullmatch(t))
    if "," not in clear:
        return "."
    return None if "." in clear else ","


def says_rank(scale: str) -> bool:
    """Whether a cell of the `scale` column marks its rating as a rank."""
    return name_key(scale).replace(" ", "-").replace("_", "-") == RANK_WITHIN_BRAND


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


def read_exclusions(table: Table, problems: list[str]) -> dict[int, bool]:
    """The answer of each line that gives one. Anything but a yes or a no is added to `problems`."""
    answers = {}
    for line, row in table.rows.items():
        if is_missing(text := row.get("exclude", "")):
            continue
        if (word := name_key(text)) in _YES or word in _NO:
            answers[line] = word in _YES
        else:
            problems.append(
                f"{table.locate(line)}: {quote(text)} does not say whether to exclude the drawing. "
                'Write "yes" or "no", and keep any reason in another column.'
            )
    return answers
