"""The extra columns of a study's table, and the groups that they make."""

from contextlib import suppress

import numpy as np

from logo_embed.study.records import Study

MAX_GROUPS = 12


def extra_columns(study: Study) -> list[str]:
    """The table's further columns, in order of appearance."""
    return list(dict.fromkeys(column for drawing in study.drawings for column in drawing.extras))


def number_groups(study: Study, column: str) -> tuple[list[str], np.ndarray]:
    """The column's values, as numbers sort if all are numbers, and each drawing's place in them.

    A drawing with nothing in the column comes after the last.
    """
    cells = [drawing.extras.get(column, "") for drawing in study.drawings]
    names = sorted(set(cells) - {""})
    with suppress(ValueError):
        names = sorted(names, key=float)
    place = {name: i for i, name in enumerate([*names, ""])}
    return names, np.array([place[cell] for cell in cells])
