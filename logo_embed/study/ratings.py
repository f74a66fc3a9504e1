"""The `rating` column, from text to numbers."""

import math
import re

from logo_embed.study.names import fold, quote
from logo_embed.study.tables import Table

_MISSING = {"", "na", "n/a", "n.a.", "#n/a", "<na>", "null", "none", "-", "\u2013", "\u2014", "."}
_NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)(e[+-]?\d+)?")
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}([., '])\d{3}(\1\d{3})*((?!\1)[.,]\d+)?")
# "1,234" is a little over one in Paris, and over a thousand in London.
_TWO_READINGS = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")


def is_missing(text: str) -> bool:
    """Whether a cell is empty, or says so as R, Excel, SPSS or a typist would."""
    return text.lower() in _MISSING


def parse_ratings(table: Table, problems: list[str]) -> dict[int, float]:
    """Each rated line's value. A cell that is neither a number nor empty is added to `problems`."""
    texts = {
        line: _to_plain_number(row["rating"])
        for line, row in table.rows.items()
        if not is_missing(row.get("rating", ""))
    }
    decimal_mark = _find_decimal_mark(set(texts.values()))
    values = {}
    for line, text in texts.items():
        if not _NUMBER.fullmatch(text) or math.isinf(value := float(text.replace(",", "."))):
            problems.append(
                f"{table.locate(line)}: the rating {quote(table.rows[line]['rating'])} is not a "
                "number. Write a number, or leave it empty."
            )
        elif (doubt := _TWO_READINGS.fullmatch(text)) and doubt[1] != decimal_mark:
            problems.append(
                f"{table.locate(line)}: the rating {quote(text)} could be a decimal or thousands. "
                f"Write {text}0 or {text.replace(doubt[1], '')}."
            )
        else:
            values[line] = value
    return values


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
