"""How far grades agree with people's ratings, beside what they should be judged against."""

from dataclasses import dataclass
from itertools import permutations

import numpy as np

from logo_embed.analysis.evaluation import measure_memorability
from logo_embed.grades import Grades
from logo_embed.metrics.concordance import linear_agreement, number_cells, order_agreement
from logo_embed.metrics.jackknife import Estimate, Jackknife, estimate, estimate_correlation
from logo_embed.metrics.memorability import Correlation
from logo_embed.metrics.scales import round_off, standings
from logo_embed.study.framed import FramedStudy
from logo_embed.study.splits import Split

MAX_RATERS = 10


@dataclass(frozen=True, kw_only=True)
class Agreement:
    """One way of grading against one set of ratings. A figure that cannot be had is None."""

    drawings: int
    pairs: int  # Of one brand and fold, with different ratings.
    alike: float | None  # The share of those pairs that both put in the same order.
    tau: Estimate | None
    r_within: Estimate | None  # Within brands.
    r: Estimate | None  # Across brands too, where grades and ratings both allow it.
    icc: Estimate | None  # The same, and only on the raters' scale.


@dataclass(frozen=True, kw_only=True)
class Validation:
    """With a saved model, all but `training` is about participants whom it never saw."""

    likeness: Agreement | None = None
    ink: Agreement | None = None
    over_ink: Estimate | None = None  # Likeness's tau less ink's, paired.
    one_rater: Agreement | None = None  # Against the mean of a drawing's other raters.
    as_rater: Agreement | None = None  # Likeness in that rater's place.
    between_raters: tuple[int, Estimate] | None = None  # The drawings with several, and their ICC.
    training: Agreement | None = None
    brands: Correlation | None = None  # Memorability against mean ratings, where that is a check.
    unchecked: str | None = None  # Why there is no tau, if there is none.


def checkable(grades: Grades) -> np.ndarray:
    """Mark the rated drawings whose participants the grader never saw."""
    return _unseen(grades) & ~np.isnan(grades.framed.ratings)


def validate(grades: Grades, seed: int) -> Validation:
    framed, ratings = grades.framed, grades.framed.ratings
    likeness, scaled = grades.likeness, grades.on_rating_scale
    if np.isnan(ratings).all():
        return Validation(unchecked="Nobody has rated these drawings.")
    training = None
    if grades.trained_on is not None and (seen := grades.trained_on & ~np.isnan(ratings)).any():
        rows = np.flatnonzero(seen)
        training = _RatedDrawings(grades, rows, ratings[rows], seed).measure(
            likeness[rows], scaled
        )[0]
    if not len(rows := np.flatnonzero(checkable(grades))):
        reason = "Every rated drawing is by a participant whom the saved model was trained on."
        return Validation(training=training, unchecked=reason)

    sample = _RatedDrawings(grades, rows, ratings[rows], seed)
    ours, our_taus = sample.measure(likeness[rows], scaled)
    ink, ink_taus = sample.measure(grades.ink[rows], scaled=False)
    one_rater, as_rater = _among_raters(grades, rows, seed)
    brands = None
    if grades.ranks_brands and grades.level != "ratings":
        brands = measure_memorability(framed, likeness, _unseen(grades))
    return Validation(
        likeness=ours,
        ink=ink,
        over_ink=estimate(our_taus - ink_taus, sample.sizes) if ours.tau else None,
        one_rater=one_rater,
        as_rater=as_rater,
        between_raters=_between_raters(grades.framed, seed),
        training=training,
        brands=brands,
        unchecked=None if ours.tau else _explain_no_pairs(ratings[rows]),
    )


class _RatedDrawings:
    """Ratings of the drawings in `rows`, compared only within a fold and a slot.

    A drawing's first rater fills slot 0, its second slot 1, and so on.
    """

    def __init__(
        self,
        grades: Grades,
        rows: np.ndarray,
        ratings: np.ndarray,
        seed: int,
        slots: int | np.ndarray = 0,
    ) -> None:
        self.drawings, self.ranked = len(np.unique(rows)), grades.framed.study.ranked
        self.across_brands = grades.ranks_brands and not self.ranked
        self.brands = number_cells(grades.framed.brands[rows])
        self.ratings = self.read(ratings)
        folds = np.unique(grades.folds[rows], return_inverse=True)[1]
        self.folds = number_cells(folds, np.broadcast_to(slots, rows.shape))
        self.cells = number_cells(self.folds, self.brands)
        self.jackknife = Jackknife(grades.framed.groups[rows], seed)
        self.sizes = self._count_paired(self.cells)

    def read(self, ratings: np.ndarray) -> np.ndarray:
        """Ranks become standings, or a brand with more drawings would seem to vary more."""
        return standings(ratings, self.brands) if self.ranked else ratings

    def measure(self, values: np.ndarray, scaled: bool) -> tuple[Agreement, np.ndarray]:
        """The agreement of `values` with the ratings, and the replicates of its tau."""
        values = values.astype(float)
        order = order_agreement(values, self.ratings, self.brands, self.cells, self.jackknife)
        within = linear_agreement(values, self.ratings, self.cells, self.jackknife)
        r = icc = None
        if self.across_brands:
            across = linear_agreement(values, self.ratings, self.folds, self.jackknife)
            sizes = self._count_paired(self.folds)
            r = estimate_correlation(across.r, sizes)
            icc = estimate_correlation(across.icc, sizes) if scaled else None
        agreement = Agreement(
            drawings=self.drawings,
            pairs=order.pairs,
            alike=order.alike / order.pairs if order.pairs else None,
            tau=estimate_correlation(order.tau, self.sizes),
            r_within=estimate_correlation(within.r, self.sizes),
            r=r,
            icc=icc,
        )
        return agreement, order.tau

    def _count_paired(self, cells: np.ndarray) -> np.ndarray:
        return self.jackknife.sizes(np.bincount(cells)[cells] > 1)


def _among_raters(
    grades: Grades, rows: np.ndarray, seed: int
) -> tuple[Agreement, Agreement] | tuple[None, None]:
    """Each rater in turn, and then likeness, against the mean of a drawing's other raters.

    Raters fill the slots in order of name. Where all rated everything, a slot is one person, so
    that one being harsher than another is not taken for disagreement about the order.
    """
    judgements = []
    for row in rows:
        ratings = sorted(grades.framed.study.drawings[row].ratings, key=lambda r: r.rater or "")
        if len(values := [rating.value for rating in ratings]) > 1:
            for slot, value in enumerate(values[:MAX_RATERS]):
                judgements.append((row, slot, value, (sum(values) - value) / (len(values) - 1)))
    if not judgements:
        return None, None
    rows, slots, own, others = map(np.array, zip(*judgements, strict=True))
    sample = _RatedDrawings(grades, rows, round_off(others), seed, slots)
    as_rater = sample.measure(grades.likeness[rows], grades.on_rating_scale)[0]
    return sample.measure(sample.read(own), scaled=True)[0], as_rater


def _between_raters(framed: FramedStudy, seed: int) -> tuple[int, Estimate] | None:
    """The intraclass correlation, as Pearson's r over every ordered pair of a drawing's ratings.

    No grade is in it, so it needs no folds, and a few dozen second opinions can give it.
    """
    pairs = [
        (row, one.value, other.value)
        for row, drawing in enumerate(framed.study.drawings)
        for one, other in permutations(drawing.ratings[:MAX_RATERS], 2)
    ]
    if framed.study.ranked or not pairs:
        return None
    rows, ones, others = map(np.array, zip(*pairs, strict=True))
    jackknife = Jackknife(framed.groups[rows], seed)
    r = linear_agreement(ones, others, 0 * rows, jackknife).r
    icc = estimate_correlation(r, jackknife.sizes(np.ones(len(rows))))
    return (len(np.unique(rows)), icc) if icc and icc.low is not None else None


def _unseen(grades: Grades) -> np.ndarray:
    framed = grades.framed
    if grades.trained_on is None:
        return np.ones(len(framed.groups), bool)
    return Split.around(framed, grades.trained_on).held_out


def _explain_no_pairs(ratings: np.ndarray) -> str:
    if len(ratings) > 1 and ratings.min() == ratings.max():
        return "Every rating is the same, so there is no order to agree with."
    return (
        "There are too few ratings: a check needs drawings of one brand, graded by the same "
        "model, that were rated differently."
    )
