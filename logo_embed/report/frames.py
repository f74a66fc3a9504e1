"""A table's rows as a pandas frame. Pandas is imported only when one is made."""

import re
from collections.abc import Collection
from typing import TYPE_CHECKING

import numpy as np

from logo_embed.analysis.columns import read_numbers
from logo_embed.report.score_tables import Rows
from logo_embed.study.names import is_missing

if TYPE_CHECKING:
    import pandas as pd

# Arrow's strings cannot hold the name of a file that is not UTF-8.
_TEXT = "string[python]"
# The types of the columns that may have no value to tell them by. Any other such holds figures.
_EMPTY = {
    "rank": "Int64",
    **dict.fromkeys(("mirrored", "added", "near_perfect", "part_missing"), "boolean"),
    **dict.fromkeys(("apart_from_next", "clear"), "boolean"),
    **dict.fromkeys(("file", "participant", "nearest_brand", "nearest_version"), _TEXT),
    **dict.fromkeys(("drew", "instead", "colours", "missing", "reference"), _TEXT),
    **dict.fromkeys(("clearly_above", "scale", "part"), _TEXT),
}
_PADDED = re.compile(r"0\d")  # "007" is somebody's number, and no quantity.


def make_frame(rows: Rows, extras: Collection[str] = ()) -> pd.DataFrame:
    """Flags, whole numbers and text get pandas' nullable types, and other figures are floats.

    `extras` are columns of the user's text. One that holds only numbers becomes numbers.
    """
    import pandas as pd

    listed, columns = list(rows), {}
    for name in listed[0]:
        values = [row[name] for row in listed]
        if name in extras:
            values = _as_numbers(values)
        columns[name] = pd.Series(values, dtype=_choose_type(name, values))
    return pd.DataFrame(columns)


def _choose_type(name: str, values: list[object]) -> str:
    match next((value for value in values if value is not None), None):
        case None:
            return _EMPTY.get(name, "float64")
        case bool() | np.bool_():
            return "boolean"
        case int() | np.integer():
            return "Int64"
        case str():
            return _TEXT
        case _:
            return "float64"


def _as_numbers(values: list[object]) -> list[object]:
    cells = {value for value in values if isinstance(value, str) and not is_missing(value)}
    numbers = read_numbers(cells)
    if not cells or len(numbers) < len(cells) or any(map(_PADDED.match, cells)):
        return values
    whole = all(number == int(number) and abs(number) < 2**63 for number in numbers.values())
    read = {cell: int(number) if whole else float(number) for cell, number in numbers.items()}
    return [read.get(str(value)) for value in values]
