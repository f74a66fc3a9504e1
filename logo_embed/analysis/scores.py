"""All that is concluded from a study's grades."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from logo_embed.analysis.agreement import Validation, validate
from logo_embed.analysis.answers import Answered, Check
from logo_embed.analysis.copying import CopyScore, compare_with_copies
from logo_embed.analysis.correction import Correction, plan_correction
from logo_embed.analysis.findings import Findings, count_findings
from logo_embed.analysis.groups import GroupComparison, check_columns, compare_groups
from logo_embed.analysis.planning import Plan, plan_ratings
from logo_embed.analysis.ranking import BrandScore, rank_brands
from logo_embed.grades import Grades
from logo_embed.recall.finding import tell_only_blanks
from logo_embed.recall.records import Recall


@dataclass(frozen=True, kw_only=True, repr=False)
class Summary:
    grades: Grades
    recall: Recall  # What each attempt shows.
    findings: Findings  # How many attempts show each thing.
    brands: tuple[BrandScore, ...]  # Those that anyone was asked for, best first if ranked.
    validation: Validation
    comparisons: tuple[GroupComparison, ...]  # One for each column of `by`.
    correction: Correction | None  # With one, brands' and groups' means are on the raters' scale.
    uncorrected: str | None  # Why there is none, in a study with ratings that are not ranks.
    plan: Plan | None  # What more ratings would gain, where they correct the means.
    checks: tuple[Check, ...]  # The findings against raters' answers, question by question.
    answers_unused: str | None  # Why those correct no share, if there are any.
    copying: tuple[CopyScore, ...]  # Memory beside ease of drawing, where people also copied.

    @property
    def ranks_brands(self) -> bool:
        return self.grades.ranks_brands or self.correction is not None

    @property
    def scale(self) -> tuple[float, float]:
        """The lowest and the highest of what brands' and groups' means are means of."""
        values = self.correction.ratings if self.correction else self.grades.likeness
        return float(np.nanmin(values)), float(np.nanmax(values))


def summarise(
    grades: Grades,
    recall: Recall | None = None,
    *,
    by: str | Sequence[str] | None = None,
    seed: int = 0,
    width: float | None = None,
) -> Summary:
    """Count the findings, rank the brands, check the grades, and compare the groups of `by`.

    Without `recall`, the only finding is who drew nothing. Raises UsageError if `by` names a column
    that makes no groups. The seed matters only where participants are resampled in blocks.
    """
    if grades.framed.study.ranked:
        # Ranks may happen to span the scale that a saved model learnt, but are not on it.
        grades = replace(grades, on_rating_scale=False)
    groupings = check_columns(grades.framed.study, by)
    correction, uncorrected = plan_correction(grades, [each.column for each in groupings], seed)
    recall = recall or tell_only_blanks(grades, "The drawings were not searched for errors.")
    if recall.nearest_versions is not None:
        # Outlines tell a flat logo's versions apart better than features do.
        grades = replace(grades, nearest_version=recall.nearest_versions)
    answered = Answered(grades, recall, seed)
    findings = count_findings(grades.framed, recall, answered.correct)
    brands = rank_brands(grades, correction, seed)
    intervals = (score.memorability for score in brands if score.memorability)
    widths = [high - low for _, low, high in intervals if low is not None and high is not None]
    return Summary(
        grades=grades,
        recall=recall,
        findings=findings,
        comparisons=tuple(
            compare_groups(grades, correction, findings, grouping, seed) for grouping in groupings
        ),
        brands=brands,
        correction=correction,
        uncorrected=uncorrected,
        validation=validate(grades, seed),
        plan=plan_ratings(grades, correction, widths, width),
        checks=tuple(answered.check(findings.of_brands)),
        answers_unused=answered.fault,
        copying=compare_with_copies(grades, seed),
    )
