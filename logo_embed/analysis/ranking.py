"""Brands in order of memorability, and which of them can be told apart."""

from dataclasses import dataclass

import numpy as np

from logo_embed.analysis.correction import Correction, keep_on_scale, total_attempts
from logo_embed.grades import Grades
from logo_embed.metrics.jackknife import Estimate, divide, estimate, margin
from logo_embed.metrics.memorability import brand_means
from logo_embed.metrics.scales import rank_highest_first


@dataclass(frozen=True, kw_only=True)
class Turnout:
    """How many attempts were asked for, have ink and have a rating, and by how many people."""

    asked: int
    drew: int
    rated: int
    participants: int

    @property
    def blank(self) -> int:
        """Empty canvases, and those who handed in nothing."""
        return self.asked - self.drew


@dataclass(frozen=True, kw_only=True)
class BrandScore:
    """Without a ranking, only the name and the turnout are given."""

    brand: str
    turnout: Turnout
    rank: int | None = None
    memorability: Estimate | None = None  # On the raters' scale, if there is a correction.
    mean_likeness: float | None = None  # Uncorrected, where grades compare across brands.
    lead: Estimate | None = None  # Over the next brand, paired by participant.
    clearly_above: str | None = None  # The best brand below it that it can be told apart from.


def count_turnout(grades: Grades, rows: np.ndarray) -> Turnout:
    """The turnout among the drawings marked in `rows`."""
    framed = grades.framed
    people = {framed.study.drawings[row].participant or row for row in np.flatnonzero(rows)}
    drew = int(np.count_nonzero(~framed.blank[rows]))
    rated = int(np.count_nonzero(~np.isnan(framed.ratings[rows])))
    return Turnout(asked=int(rows.sum()), drew=drew, rated=rated, participants=len(people))


def rank_brands(grades: Grades, correction: Correction | None, seed: int) -> tuple[BrandScore, ...]:
    """The brands that anyone was asked for: best first, or by name where nothing can rank them."""
    framed = grades.framed
    asked = np.unique(framed.brands)
    names = [framed.study.brands[brand] for brand in asked]
    turnouts = [count_turnout(grades, framed.brands == brand) for brand in asked]
    if not (grades.ranks_brands or correction):
        return tuple(BrandScore(brand=b, turnout=t) for b, t in zip(names, turnouts, strict=True))

    likeness = brand_means(grades.likeness, framed.brands)
    totals = total_attempts(grades, correction, seed)
    means = keep_on_scale(divide(totals.sums, totals.counts)[:, asked, 0], correction)
    order = np.argsort(-means[0], kind="stable")
    means, sizes = means[:, order], totals.brand_sizes[:, asked[order]]
    ranks = rank_highest_first(means[0])

    def score(place: int) -> BrandScore:
        leads, below = means[:, [place]] - means[:, place + 1 :], sizes[:, place + 1 :]
        beaten = order[place + 1 :][leads[0] > margin(leads, sizes[:, [place]], below)]
        return BrandScore(
            brand=names[order[place]],
            turnout=turnouts[order[place]],
            rank=ranks[place],
            memorability=estimate(means[:, place], sizes[:, place]),
            mean_likeness=float(likeness[order[place]]) if grades.ranks_brands else None,
            lead=estimate(leads[:, 0], sizes[:, place], below[:, 0]) if below.size else None,
            clearly_above=names[beaten[0]] if len(beaten) else None,
        )

    return tuple(map(score, range(len(order))))
