"""The scale that a table's `scale` column names, such as "1 to 7" or "0-100"."""

import re

from logo_embed.study.records import Study
from logo_embed.study.tables.table import Table

_NAME = re.compile(r"(-?\d+(?:\.\d+)?) ?(to|-|\u2013) ?(-?\d+(?:\.\d+)?)")


def says_lower_is_better(table: Table) -> bool:
    """Whether every scale that it names runs down from its worst rating, as "7 to 1" does."""
    names = {row["scale"] for row in table.rows.values() if "scale" in row}
    found = [_NAME.fullmatch(name) for name in names]
    return bool(found) and all(m and m[2] == "to" and float(m[1]) > float(m[3]) for m in found)


def list_named_scales(study: Study) -> set[tuple[float, float]]:
    """The worst and the best rating of each, as raters gave them. "1-7" does not say which."""
    rated = (each for each in (*study.drawings, *study.excluded) if each.ratings)
    names = {name for each in rated for name in each.extras.get("scale", "").split("; ")}
    return {
        (float(m[3]), float(m[1])) if study.negated and m[2] != "to" else (float(m[1]), float(m[3]))
        for m in filter(None, map(_NAME.fullmatch, names))
    }


def find_ends(study: Study, lowest: float, highest: float) -> tuple[float, float]:
    """The named scale's ends, as the study holds ratings, or else those that were given."""
    if len(named := list_named_scales(study)) != 1:
        return lowest, highest
    worst, best = ((-1 if study.negated else 1) * end for end in named.pop())
    return (worst, best) if worst <= lowest and highest <= best else (lowest, highest)
