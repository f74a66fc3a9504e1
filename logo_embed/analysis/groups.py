"""Compare the groups of an extra column, such as an experiment's conditions."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from logo_embed.analysis.ranking import Turnout, count_turnout
from logo_embed.errors import UsageError
from logo_embed.grades import Grades
from logo_embed.metrics.adjustment import adjust_for_brands
from logo_embed.metrics.jackknife import Estimate, Jackknife, estimate
from logo_embed.study.names import name_key, quote
from logo_embed.study.records import Study

MAX_GROUPS = 12


@dataclass(frozen=True, kw_only=True)
class GroupScore:
    group: str
    turnout: Turnout
    likeness: Estimate  # The mean, adjusted for which brands the group drew.
    by_brand: dict[str, float]  # The plain mean for each brand that it was asked for.


@dataclass(frozen=True, kw_only=True)
class Contrast:
    """The likeness of `group` less that of `baseline`. None where no brands link them."""

    group: str
    baseline: str
    difference: Estimate | None


@dataclass(frozen=True, kw_only=True)
class GroupComparison:
    column: str
    groups: tuple[GroupScore, ...]
    contrasts: tuple[Contrast, ...]  # Every pair, starting with those against the first group.
    left_out: int  # Attempts with nothing in the column.


def extra_columns(study: Study) -> list[str]:
    """The table's further columns, in order of appearance."""
    return list(dict.fromkeys(column for drawing in study.drawings for column in drawing.extras))


def check_column(study: Study, by: str) -> str:
    """The extra column that `by` names, in any letter case. UsageError unless it makes groups."""
    columns = {name_key(column): column for column in extra_columns(study)}
    if (column := columns.get(name_key(by))) is None:
        choices = ", ".join(map(quote, columns.values()))
        advice = f"Choose from {choices}." if columns else "It has none: add one to the table."
        raise UsageError(f"--by: the study has no extra column {quote(by)}. {advice}")
    groups = _list_groups(study, column)
    if not 2 <= len(groups) <= MAX_GROUPS:
        held = f"{len(groups):,} different values" if groups[1:] else "only one value"
        raise UsageError(
            f"--by: the column {quote(column)} holds {held}. "
            f"Use a column that sorts the drawings into 2 to {MAX_GROUPS} groups."
        )
    return column


def compare_groups(grades: Grades, by: str, seed: int) -> GroupComparison:
    """Groups are compared within brands. The column may vary within or between participants."""
    framed, study = grades.framed, grades.framed.study
    column = check_column(study, by)
    names = _list_groups(study, column)
    place = {name: i for i, name in enumerate(names)}
    groups = np.array([place.get(d.extras.get(column, ""), -1) for d in study.drawings])
    kept = groups >= 0

    jackknife = Jackknife(framed.groups[kept], seed)
    cells, shape = (framed.brands * len(names) + groups)[kept], (len(study.brands), len(names))
    totals = jackknife.sums(grades.likeness[kept], cells, shape[0] * shape[1]).reshape(-1, *shape)
    counts = jackknife.sums(1, cells, shape[0] * shape[1]).reshape(-1, *shape)
    adjusted = adjust_for_brands(totals, counts)
    sizes = jackknife.shares(1, groups[kept], len(names)).T

    def score(group: int) -> GroupScore:
        brands = zip(study.brands, totals[0, :, group], counts[0, :, group], strict=True)
        return GroupScore(
            group=names[group],
            turnout=count_turnout(grades, groups == group),
            likeness=estimate(adjusted.means[:, group], sizes[group]),
            by_brand={brand: float(total / count) for brand, total, count in brands if count},
        )

    def contrast(baseline: int, group: int) -> Contrast:
        gap = adjusted.difference(group, baseline)
        difference = None if np.isnan(gap[0]) else estimate(gap, sizes[group], sizes[baseline])
        return Contrast(group=names[group], baseline=names[baseline], difference=difference)

    return GroupComparison(
        column=column,
        groups=tuple(map(score, range(len(names)))),
        contrasts=tuple(contrast(*pair) for pair in combinations(range(len(names)), 2)),
        left_out=int(np.count_nonzero(~kept)),
    )


def _list_groups(study: Study, column: str) -> list[str]:
    """The column's values, as numbers sort if all are numbers."""
    values = sorted({drawing.extras.get(column, "") for drawing in study.drawings} - {""})
    try:
        return sorted(values, key=float)
    except ValueError:
        return values
