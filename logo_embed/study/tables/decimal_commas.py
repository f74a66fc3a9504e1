"""Lines whose cells have slipped, as a rule because a comma was typed without quotes.

"a.png,0,5" has as many cells as "file,rating,participant", so only the other lines can tell.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from logo_embed.study.names import is_missing, quote
from logo_embed.study.tables.columns import OWN_COLUMNS, holds_ratings, is_unnamed

_WHOLE = re.compile(r"[+-]?\d+")
_PADDED = re.compile(r"0\d\d+")  # "007" is somebody's number.


def find_misaligned(
    columns: Sequence[str], rows: Mapping[int, list[str]], typed: Sequence[str] | None
) -> Iterator[tuple[int, str]]:
    """Each such line and its fault. `typed` is the file's lines as written, if commas part them."""
    fitting = {}
    for line, cells in rows.items():
        if len(cells) > len(columns) and _overflows(cells, len(columns), commas=bool(typed)):
            fault = (
                f"{quote(', '.join(cells))} has more cells than the header. "
                "Name every column, and put quotes around a value that holds a comma."
            )
            yield line, fault
        else:
            fitting[line] = cells
    for line, pair in _find_split_ratings(columns, fitting, typed) if typed else ():
        whole, fraction = pair.split(",")
        fault = (
            f"{quote(pair)} could be one rating or two cells. Write {whole}.{fraction} for the "
            f'one, or {whole},"{fraction}" for the two.'
        )
        yield line, fault


def _overflows(cells: list[str], width: int, *, commas: bool) -> bool:
    """Whether a line that is longer than the header has more than idle separators at its end."""
    # In "a.png,0,5," a decimal comma has pushed an empty cell over the edge.
    split_number = any(_WHOLE.fullmatch(a) and b.isdecimal() for a, b in pairwise(cells))
    return any(cells[width:]) or (commas and split_number)


def _find_split_ratings(
    columns: Sequence[str], rows: Mapping[int, list[str]], typed: Sequence[str]
) -> Iterator[tuple[int, str]]:
    """Each line, and its two cells, where a rating seems to have spilt into the next column.

    A spill pushes digits along, until they land in a column that otherwise holds none.
    """
    rated = [place for place, column in enumerate(columns) if holds_ratings(column)]
    landings: dict[int, dict[int, str]] = defaultdict(dict)
    for line, cells in rows.items():
        for place in rated:
            if pair := _read_pair(cells, place, typed[line - 1]):
                end = next(
                    (i for i in range(place + 2, len(cells)) if not cells[i].isdecimal()),
                    len(cells),
                )
                landings[end - 1].setdefault(line, pair)
                break
    for place, suspects in landings.items():
        others = [cells for line, cells in rows.items() if line not in suspects]
        if _are_strays(columns[place], place, len(suspects), others):
            # A later cell that holds what its column usually does has not been pushed along.
            usual = {cell for cells in others for cell in enumerate(cells) if cell[0] > place}
            for line, pair in suspects.items():
                if not any(cell[1] and cell in usual for cell in enumerate(rows[line])):
                    yield line, pair


def _read_pair(cells: list[str], place: int, typed: str) -> str | None:
    if place + 1 >= len(cells):
        return None
    whole, fraction = cells[place : place + 2]
    if not (_WHOLE.fullmatch(whole) and fraction.isdecimal()) or _PADDED.fullmatch(fraction):
        return None
    # Quotes or a space between the two show that they were meant as two.
    return pair if (pair := f"{whole},{fraction}") in typed else None


def _are_strays(column: str, place: int, count: int, others: list[list[str]]) -> bool:
    """Whether `count` cells of digits are out of place in a column, given its other lines."""
    held = [cells[place] for cells in others if place < len(cells)]
    if column == "exclude" or holds_ratings(column) or any(map(str.isdecimal, held)):
        return False
    if is_unnamed(column):
        return True
    # A split rating fits the header only if its line omits a last cell, as the `short` ones do.
    short = len(others) - len(held)
    words = sum(not is_missing(cell) for cell in held)
    return count <= words + short or (short > 0 and column not in OWN_COLUMNS)
