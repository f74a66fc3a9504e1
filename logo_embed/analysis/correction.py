"""Whether a study's ratings can correct the means of its grades, and the totals that result."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from logo_embed.analysis.columns import MAX_GROUPS, extra_columns, sort_into_groups
from logo_embed.grades import Grades
from logo_embed.likeness.examples import LEAST_RATED
from logo_embed.metrics.concordance import linear_agreement, number_cells
from logo_embed.metrics.jackknife import Jackknife
from logo_embed.metrics.prediction_powered import LEAST_PARTICIPANTS, Totals, estimate_totals
from logo_embed.metrics.sampling import PLAIN, SLIGHT, find_unsampled, measure_shift
from logo_embed.metrics.scales import is_workable_scale, standings
from logo_embed.study.names import count_of, quote
from logo_embed.study.scales import find_ends


@dataclass(frozen=True, kw_only=True)
class Correction:
    """The ratings with which means estimate what raters would say of all the drawings."""

    ratings: np.ndarray  # For each drawing. NaN where it is to be estimated, which no blank is.
    rated: int  # Of the drawings that are not blank.
    unrated: int
    blank_rating: float | None  # What an unrated blank counts as, if there is one.
    uses_grades: bool  # False where a saved model has learnt these very ratings.


def plan_correction(
    grades: Grades, by: Collection[str], seed: int
) -> tuple[Correction | None, str | None]:
    """The correction, or else why there is none. No reason is given for no ratings, or ranks."""
    framed = grades.framed
    ratings, blank = framed.ratings.copy(), framed.blank
    sample = ~np.isnan(ratings) & ~blank
    if framed.study.ranked or not sample.any():
        return None, None
    if reason := _fault_in_ratings(grades, sample) or _fault_in_sample(grades, sample, by, seed):
        return None, reason

    unrated = np.isnan(ratings)
    judged = ratings[blank & ~unrated]
    worst, _ = find_ends(framed.study, ratings[sample].min(), ratings[sample].max())
    blank_rating = float(judged.mean() if len(judged) else worst)
    ratings[blank & unrated] = blank_rating
    return Correction(
        ratings=ratings,
        rated=int(sample.sum()),
        unrated=int(np.count_nonzero(unrated & ~blank)),
        blank_rating=blank_rating if (blank & unrated).any() else None,
        uses_grades=not _learnt_ratings(grades, sample),
    ), None


def fault_in_answered(grades: Grades, sample: np.ndarray, seed: int) -> str | None:
    """Why raters' answers about these drawings cannot correct the findings, if they cannot."""
    return _lack_of_sample(grades, sample) or _fault_in_sample(grades, sample, (), seed)


def total_attempts(
    grades: Grades, correction: Correction | None, seed: int, groups: np.ndarray | None = None
) -> Totals:
    """By brand and group, the totals of ratings if there is a correction, and else of grades."""
    framed = grades.framed
    labels = correction.ratings if correction else grades.likeness
    predictions = grades.likeness * (correction is not None and correction.uses_grades)
    jackknife = Jackknife(framed.groups, seed)
    return estimate_totals(
        predictions, labels, jackknife, framed.brands, groups, settled=framed.blank
    )


def keep_on_scale(replicates: np.ndarray, correction: Correction | None) -> np.ndarray:
    """Move an estimate beyond every rating to the nearest, and keep its standard error."""
    if not (correction and correction.unrated):
        return replicates
    ends = np.nanmin(correction.ratings), np.nanmax(correction.ratings)
    return replicates - replicates[0] + np.clip(replicates[0], *ends)


def _learnt_ratings(grades: Grades, sample: np.ndarray) -> bool:
    if grades.trained_on is None or grades.level not in ("ratings", "ranks"):
        return False
    return bool(grades.trained_on[sample].mean() > SLIGHT)


def _lack_of_sample(grades: Grades, sample: np.ndarray) -> str | None:
    framed = grades.framed
    few = sample.sum() < LEAST_RATED or len(np.unique(framed.groups[sample])) < LEAST_PARTICIPANTS
    if few and not (sample | framed.blank).all():
        return (
            f"that takes at least {LEAST_RATED} rated drawings, by {LEAST_PARTICIPANTS} "
            "participants."
        )
    return None


def _fault_in_ratings(grades: Grades, sample: np.ndarray) -> str | None:
    framed = grades.framed
    ratings, people = framed.ratings[sample], framed.groups[sample]
    if reason := _lack_of_sample(grades, sample):
        return reason
    if ratings.min() == ratings.max():
        return "they are all the same."
    if not is_workable_scale(ratings):
        return "their scale is too large or too fine. Rescale them, to 0 to 100 for instance."
    if grades.level == "ratings" and grades.trained_on is None:
        return None  # The grader has checked their direction, and its folds move against them.
    cells = number_cells(framed.brands[sample])
    likeness = grades.likeness[sample].astype(float)
    r = linear_agreement(likeness, ratings, cells, Jackknife(people)).r[0]
    # Under chance, r has a standard deviation of about 1 / √(drawings - brands).
    if r * np.sqrt(len(cells) - cells.max() - 1) < -3:
        return "drawings with higher grades have lower ones. A higher rating must mean closer."
    return None


def _fault_in_sample(
    grades: Grades, sample: np.ndarray, by: Collection[str], seed: int
) -> str | None:
    """Why the rated drawings are plainly not a fair sample of those with ink, if they are not."""
    study, drawn = grades.framed.study, ~grades.framed.blank
    learnt = _learnt_ratings(grades, sample)
    sample, likeness = sample[drawn], grades.likeness[drawn]
    brands, people = grades.framed.brands[drawn], grades.framed.groups[drawn]
    if sample.all():
        return None

    def find_passed_over(levels: np.ndarray) -> np.ndarray:
        unsampled, p = find_unsampled(levels, sample, people)
        plain = p < PLAIN and np.isin(levels, unsampled).mean() >= SLIGHT
        return unsampled if plain else unsampled[:0]

    if len(passed := find_passed_over(brands)):
        others = f" or of {count_of(len(passed) - 1, 'other brand')}" if len(passed) > 1 else ""
        return _call_unfair(f"none is of {study.brands[passed[0]]}{others}")

    jackknife = Jackknife(people, seed)
    for column in extra_columns(study):
        _, names, groups, _ = sort_into_groups(study, column)
        if not 2 <= len(names) <= MAX_GROUPS:
            continue
        passed = np.setdiff1d(find_passed_over(groups[drawn]), [len(names)])
        inside = np.isin(groups[drawn], passed)
        # Another column may only record who was sampled. It counts if its grades differ too.
        if len(passed) and (
            column in by or measure_shift(likeness, inside, brands, jackknife).p < PLAIN
        ):
            return _call_unfair(f"none has {quote(names[passed[0]])} as its {quote(column)}")

    orders = {("worst", "best"): likeness}
    # A model gives more extreme grades to drawings whose ratings it has learnt.
    if not learnt:
        orders["middling", "extreme"] = np.abs(standings(likeness, brands) - 0.5)
    for kinds, values in orders.items():
        shift = measure_shift(values, sample, brands, jackknife)
        if shift.is_plain:
            return _call_unfair(f"by their grades they are mostly the {kinds[shift.size > 0]} ones")
    return None


def _call_unfair(cause: str) -> str:
    return (
        f"the rated drawings are not a fair sample, as {cause}. "
        "Have a random sample of all the drawings rated."
    )
