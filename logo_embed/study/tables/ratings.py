"""What a table's cells say of each drawing: its ratings, and whether it is excluded."""

import html
import re
from typing import NamedTuple

from logo_embed.study.names import is_missing, name_key, quote
from logo_embed.study.tables.columns import RATER_PREFIX, holds_ratings
from logo_embed.study.tables.table import Table

_NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)(e[+-]?\d+)?")
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}([., '])\d{3}(\1\d{3})*((?!\1)[.,]\d+)?")
# "1,234" is a little over one in Paris, and over a thousand in London.
_TWO_READINGS = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")
_LARGEST = 1e100  # Its square, and any sum of squares, is still finite.

# A point of a scale with its label: "5 - very similar", "(5) Very similar", "Very similar: 5".
_POINT = r"(?P<point>[+-]?\d+([.,]\d+)?)"
_LABEL = r"""(?P<label>["'(\[]?[^\W\d_]\D*?)"""
_SIGN = r"[-\u2013\u2014=:|_]"
_LABELLED = tuple(
    map(
        re.compile,
        (
            rf"[(\[]?{_POINT}( ?({_SIGN}|[.,)\]]){{1,2}} ?|(?=[(\[])|(?P<bare> )){_LABEL}",
            rf"{_LABEL} ?[(\[]{_POINT}[)\]]",
            rf"{_LABEL}( ?[=:|] ?| ?{_SIGN} |(?P<bare> )){_POINT}",
        ),
    )
)
_TAG = re.compile(r"</?[a-z][^<>]*>")  # Surveys export a label with its formatting.
# A spreadsheet's dates and errors are no labels, nor are words that change the number beside them.
_NO_LABEL = re.compile(
    r"err|jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|ma[iy]|june?|july?|aug(ust)?|sept?(ember)?"
    r"|o[ck]t(ober)?|nov(ember)?|de[cz](ember)?|[ap]m"
)
_QUALIFIER = re.compile(
    r"\b(half|than|or|at least|at most|see|hundred|thousand|million)\b|^(k|not|minus|under|over)$"
)

RANK_WITHIN_BRAND = "rank-within-brand"

# Spreadsheets write TRUE and FALSE in their own language.
_YES = {
    *("1", "1.0", "1,0", "yes", "y", "true", "t", "x", "\u2713", "\u2714", "exclude", "excluded"),
    *("ja", "oui", "si", "sí", "sì", "sim", "wahr", "vrai", "waar", "vero", "verdadero"),
}
_NO = {
    *("0", "0.0", "0,0", "no", "n", "false", "f", "ok", "keep", "include", "included"),
    *("nein", "non", "nee", "não", "falsch", "faux", "onwaar", "falso"),
}


class Cell(NamedTuple):
    """One rating as it is written, and where."""

    line: int
    column: str
    value: float
    rater: str | None


def read_ratings(table: Table, problems: list[str]) -> list[Cell]:
    """Every rating, line by line."""
    cells = []
    for column in filter(holds_ratings, table.columns):
        named = None if column == "rating" else column.removeprefix(RATER_PREFIX)
        for line, value in parse_ratings(table, problems, column).items():
            cells.append(Cell(line, column, value, table.rows[line].get("rater", named)))
    return sorted(cells, key=lambda cell: cell.line)


def parse_ratings(table: Table, problems: list[str], column: str = "rating") -> dict[int, float]:
    """Each rated line's value. A cell that is neither a number nor empty is added to `problems`."""
    texts = {
        line: _to_plain_number(_drop_label(row[column]))
        for line, row in table.rows.items()
        if not is_missing(row.get(column, ""))
    }
    decimal_mark = _find_decimal_mark(set(texts.values()))
    under = table.under(column)
    values = {}
    for line, text in texts.items():
        if not _NUMBER.fullmatch(text) or abs(value := float(text.replace(",", "."))) > _LARGEST:
            problems.append(
                f"{table.locate(line, column)}: the rating {quote(table.rows[line][column])}"
                f"{under} is not a number. Write a number, or leave it empty."
            )
        elif (doubt := _TWO_READINGS.fullmatch(text)) and doubt[1] != decimal_mark:
            problems.append(
                f"{table.locate(line, column)}: the rating {quote(text)}{under} could be a decimal "
                f"or thousands. Write {text}0 or {text.replace(doubt[1], '')}."
            )
        else:
            values[line] = value
    return values


def is_number(text: str) -> bool:
    return bool(_NUMBER.fullmatch(_to_plain_number(text)))


def read_number(text: str) -> float | None:
    """What one cell would be as a rating, if anything."""
    text = _to_plain_number(_drop_label(text))
    return float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else None


def _drop_label(text: str) -> str:
    """The number alone, if the text is one number with words before it or after it."""
    if _NUMBER.fullmatch(text):
        return text
    key = name_key(html.unescape(_TAG.sub(" ", text))).replace("\u2212", "-")
    if _NUMBER.fullmatch(key):
        return key
    for match in filter(None, (pattern.fullmatch(key) for pattern in _LABELLED)):
        label, bare = match["label"], match.groupdict().get("bare")
        if not _NO_LABEL.fullmatch(label) and not (bare and _QUALIFIER.search(label)):
            return match["point"]
    return text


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


def read_flag(text: str) -> bool | None:
    """None for anything but a yes or a no."""
    return True if (word := name_key(text)) in _YES else False if word in _NO else None


def read_exclusions(table: Table, problems: list[str]) -> dict[int, bool]:
    """The answer of each line that gives one. Anything but a yes or a no is added to `problems`."""
    answers = {}
    for line, row in table.rows.items():
        if is_missing(text := row.get("exclude", "")):
            continue
        if (flag := read_flag(text)) is not None:
            answers[line] = flag
        else:
            problems.append(
                f"{table.locate(line)}: {quote(text)} does not say whether to exclude the drawing. "
                'Write "yes" or "no", and keep any reason in another column.'
            )
    return answers
