"""All that is concluded from a study's grades."""

from dataclasses import dataclass, replace

from logo_embed.analysis.agreement import Validation, validate
from logo_embed.analysis.groups import GroupComparison, compare_groups
from logo_embed.analysis.ranking import BrandScore, rank_brands
from logo_embed.grades import Grades


@dataclass(frozen=True, kw_only=True)
class Scores:
    grades: Grades
    brands: tuple[BrandScore, ...]  # Those that anyone was asked for, best first if ranked.
    validation: Validation
    comparison: GroupComparison | None


def summarise(grades: Grades, *, by: str | None = None, seed: int = 0) -> Scores:
    """Rank the brands, check the grades against the ratings, and compare the groups of `by`.

    Raises UsageError if `by` is not a column that makes groups. The seed matters only in a study
    so large that participants are resampled in blocks.
    """
    if grades.framed.study.ranked:
        # Ranks may happen to span the scale that a saved model learnt, but are not on it.
        grades = replace(grades, on_rating_scale=False)
    return Scores(
        grades=grades,
        comparison=None if by is None else compare_groups(grades, by, seed),
        brands=rank_brands(grades, seed),
        validation=validate(grades, seed),
    )
