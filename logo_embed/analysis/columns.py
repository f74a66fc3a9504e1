"""The extra columns of a study's table, and the groups that they make."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection
from contextlib import suppress
from decimal import Context, Decimal
from typing import NamedTuple

import numpy as np

from logo_embed.analysis.bands import cut_into_bands, format_decimal
from logo_embed.study.names import is_missing
from logo_embed.study.records import Study

MAX_GROUPS = 12
_MOST_STRAYS = 0.25  # Of the filled cells in a column of numbers, as "prefer not to say" is one.
_DIGITS = 18  # Of a number. More would overflow the arithmetic that rounds the bands' ends.

_NUMBER = re.compile(r"[+-]?(?=\.?\d)\d{0,18}(\.\d*)?([eE][+-]?\d\d?)?", re.ASCII)
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?", re.ASCII)


class Grouping(NamedTuple):
    """How a column sorts the attempts."""

    column: str
    names: list[str]  # In order, as numbers sort if all are numbers.
    places: np.ndarray  # Each attempt's place in `names`. One in no group comes after the last.
    banded: bool = False


def extra_columns(study: Study) -> list[str]:
    """The table's further columns, in order of appearance."""
    return list(dict.fromkeys(column for drawing in study.drawings for column in drawing.extras))


def sort_into_groups(study: Study, column: str) -> Grouping:
    """A group for each of the column's values, unless they are too many and mostly numbers.

    Then the other cells are in no group, and more than MAX_GROUPS numbers are put into bands.
    """
    cells = [drawing.extras.get(column, "") for drawing in study.drawings]
    values = sorted(set(cells) - {""})
    numbers = read_numbers(values) if len(values) > MAX_GROUPS else {}
    filled = [cell for cell in cells if not is_missing(cell)]
    banded = False
    if numbers and sum(cell not in numbers for cell in filled) <= _MOST_STRAYS * len(filled):
        weights = _weigh_numbers(study, [numbers.get(cell) for cell in cells])
        if banded := len(weights) > MAX_GROUPS:
            labels = cut_into_bands(weights)
        else:
            labels = {number: format_decimal(number) for number in sorted(weights)}
        values = list(dict.fromkeys(labels.values()))
        cells = [labels[numbers[cell]] if cell in numbers else "" for cell in cells]
    else:
        with suppress(ValueError):
            values = sorted(values, key=float)
    place = {name: i for i, name in enumerate([*values, ""])}
    return Grouping(column, values, np.array([place[cell] for cell in cells], int), banded)


def read_numbers(cells: Collection[str]) -> dict[str, Decimal]:
    """Those that are numbers. Commas are decimal ones, unless all of them could mark thousands."""
    commas = [cell for cell in cells if "," in cell and _NUMBER.fullmatch(cell.replace(",", ""))]
    comma = "" if all(map(_THOUSANDS.fullmatch, commas)) else "."
    plain = {cell: cell.replace(",", comma) for cell in cells}
    read = Context(prec=_DIGITS).create_decimal
    return {cell: read(text) for cell, text in plain.items() if _NUMBER.fullmatch(text)}


def _weigh_numbers(study: Study, numbers: list[Decimal | None]) -> dict[Decimal, float]:
    """How many participants have each number. One with several is shared among them."""
    held = [
        (drawing.participant or row, number)
        for row, (drawing, number) in enumerate(zip(study.drawings, numbers, strict=True))
        if number is not None
    ]
    attempts = Counter(person for person, _ in held)
    weights: dict[Decimal, float] = defaultdict(float)
    for person, number in held:
        weights[number] += 1 / attempts[person]
    return weights
