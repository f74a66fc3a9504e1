"""Compare the groups of an extra column, such as an experiment's conditions."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np

from logo_embed.analysis.columns import MAX_GROUPS, Grouping, extra_columns, sort_into_groups
from logo_embed.analysis.correction import Correction, keep_on_scale, total_attempts
from logo_embed.analysis.findings import Findings
from logo_embed.analysis.group_findings import GroupShare, compare_findings
from logo_embed.analysis.ranking import Turnout, count_turnout
from logo_embed.errors import UsageError
from logo_embed.grades import Grades
from logo_embed.metrics.adjustment import adjust_for_brands
from logo_embed.metrics.jackknife import Estimate, divide, estimate
from logo_embed.study.names import name_key, quote
from logo_embed.study.records import Study


@dataclass(frozen=True, kw_only=True)
class GroupScore:
    """With a correction, its means are of ratings and not of grades."""

    group: str
    turnout: Turnout
    likeness: Estimate  # The mean, adjusted for which brands the group drew.
    by_brand: dict[str, float]  # The plain mean for each brand that it was asked for.
    findings: tuple[GroupShare, ...] = field(repr=False)  # Over all brands, and then of each.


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
    banded: bool  # Whether the groups are bands of the column's numbers.
    left_out: int  # Attempts with nothing in the column, or with no number among its many numbers.


def check_columns(study: Study, by: str | Sequence[str] | None) -> list[Grouping]:
    """The groups of each extra column that `by` names, in any letter case, or else UsageError."""
    named = [by] if isinstance(by, str) else [] if by is None else by
    groupings = (_check_column(study, name) for name in named)
    return list({grouping.column: grouping for grouping in groupings}.values())


def _check_column(study: Study, by: str) -> Grouping:
    columns = {name_key(column): column for column in extra_columns(study)}
    if (column := columns.get(name_key(by))) is None:
        choices = ", ".join(map(quote, columns.values()))
        advice = f"Choose from {choices}." if columns else "It has none: add one to the table."
        raise UsageError(f"--by: the study has no extra column {quote(by)}. {advice}")
    grouping = sort_into_groups(study, column)
    if not 2 <= len(groups := grouping.names) <= MAX_GROUPS:
        held = f"{len(groups):,} different values" if groups[1:] else "only one value"
        if empty := sum(not drawing.extras.get(column) for drawing in study.drawings):
            held += f", and is empty for {empty:,} of {len(study.drawings):,} attempts"
        raise UsageError(
            f"--by: the column {quote(column)} holds {held}. "
            f"Use a column that sorts the drawings into 2 to {MAX_GROUPS} groups, "
            "or one of numbers."
        )
    return grouping


def compare_groups(
    grades: Grades, correction: Correction | None, findings: Findings, grouping: Grouping, seed: int
) -> GroupComparison:
    """Groups are compared within brands. The column may vary within or between participants."""
    study = grades.framed.study
    column, names, groups, banded = grouping
    shares = compare_findings(grades.framed, findings, grouping, seed)
    totals = total_attempts(grades, correction, seed, groups)
    sums, counts = totals.sums[..., : len(names)], totals.counts[..., : len(names)]
    adjusted, sizes = adjust_for_brands(sums, counts), totals.group_sizes.T
    means = keep_on_scale(adjusted.means, correction)
    plain = keep_on_scale(divide(sums[:1], counts[:1]), correction)[0]

    def score(group: int) -> GroupScore:
        drawn = np.flatnonzero(counts[0, :, group])
        return GroupScore(
            group=names[group],
            turnout=count_turnout(grades, groups == group),
            likeness=estimate(means[:, group], sizes[group]),
            by_brand={study.brands[brand]: float(plain[brand, group]) for brand in drawn},
            findings=shares[group],
        )

    def contrast(baseline: int, group: int) -> Contrast:
        gap = adjusted.difference(group, baseline)
        difference = None if np.isnan(gap[0]) else estimate(gap, sizes[group], sizes[baseline])
        return Contrast(group=names[group], baseline=names[baseline], difference=difference)

    return GroupComparison(
        column=column,
        groups=tuple(map(score, range(len(names)))),
        contrasts=tuple(contrast(*pair) for pair in combinations(range(len(names)), 2)),
        banded=banded,
        left_out=int(np.count_nonzero(groups == len(names))),
    )
