"""All that is concluded from a study's grades."""

from dataclasses import dataclass, replace

import numpy as np

from logo_embed.analysis.agreement import Validation, validate
from logo_embed.analysis.correction import Correction, plan_correction
from logo_embed.analysis.groups import GroupComparison, check_column, compare_groups
from logo_embed.analysis.ranking import BrandScore, rank_brands
from logo_embed.grades import Grades


@dataclass(frozen=True, kw_only=True)
class Scores:
    grades: Grades
    brands: tuple[BrandScore, ...]  # Those that anyone was asked for, best first if ranked.
    validation: Validation
    comparison: GroupComparison | None
    correction: Correction | None  # With one, brands' and groups' means are on the raters' scale.
    uncorrected: str | None  # Why there is none, in a study with ratings that are not ranks.

    @property
    def ranks_brands(self) -> bool:
        return self.grades.ranks_brands or self.correction is not None

    @property
    def scale(self) -> tuple[float, float]:
        """The lowest and the highest of what brands' and groups' means are means of."""
        values = self.correction.ratings if self.correction else self.grades.likeness
        return float(np.nanmin(values)), float(np.nanmax(values))


def summarise(grades: Grades, *, by: str | None = None, seed: int = 0) -> Scores:
    """Rank the brands, check the grades against the ratings, and compare the groups of `by`.

    Raises UsageError if `by` is not a column that makes groups. The seed matters only in a study
    so large that participants are resampled in blocks.
    """
    if grades.framed.study.ranked:
        # Ranks may happen to span the scale that a saved model learnt, but are not on it.
        grades = replace(grades, on_rating_scale=False)
    column = None if by is None else check_column(grades.framed.study, by)
    correction, uncorrected = plan_correction(grades, column, seed)
    return Scores(
        grades=grades,
        comparison=None if column is None else compare_groups(grades, correction, column, seed),
        brands=rank_brands(grades, correction, seed),
        correction=correction,
        uncorrected=uncorrected,
        validation=validate(grades, seed),
    )
