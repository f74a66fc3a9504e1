"""The `rating` column, or one column a rater, from text to numbers."""

import re
from collections import defaultdict

from logo_embed.study.names import fold, is_missing, quote
from logo_embed.study.records import Rating
from logo_embed.study.tables.columns import RATER_PREFIX, holds_ratings
from logo_embed.study.tables.reading import Table

_NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)(e[+-]?\d+)?")
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}([., '])\d{3}(\1\d{3})*((?!\1)[.,]\d+)?")
# "1,234" is a little over one in Paris, and over a thousand in London.
_TWO_READINGS = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")
_LARGEST = 1e100  # Its square, and any sum of squares, is still finite.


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
    text = fold(text).replace("\u2212", "-")
    if (grouped := _THOUSANDS.fullmatch(text)) and not _TWO_READINGS.fullmatch(text):
        return text.replace(grouped[1], "")
    return text


def _find_decimal_mark(texts: set[str]) -> str | None:
    """The mark used by the values that have one reading: a point if none has any, None if both."""
    clear = "".join(t for t in texts if _NUMBER.fullmatch(t) and not _TWO_READINGS.fullmatch(t))
    if "," not in clear:
        return "."
    return None if "." in clear else ","
