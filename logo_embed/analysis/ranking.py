"""Brands in order of memorability, and which of them can be told apart."""

from dataclasses import dataclass

import numpy as np

from logo_embed.grades import Grades
from logo_embed.metrics.jackknife import Estimate, Jackknife, divide, estimate, margin
from logo_embed.metrics.scales import rank_highest_first


@dataclass(frozen=True, kw_only=True)
class Turnout:
    """How many attempts were asked for, how many have ink, and how many people made them."""

    asked: int
    drew: int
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
    memorability: Estimate | None = None
    lead: Estimate | None = None  # Over the next brand, paired by participant.
    clearly_above: str | None = None  # The best brand below it that it can be told apart from.


def count_turnout(grades: Grades, rows: np.ndarray) -> Turnout:
    """The turnout among the drawings marked in `rows`."""
    framed = grades.framed
    people = {framed.study.drawings[row].participant or row for row in np.flatnonzero(rows)}
    drew = int(np.count_nonzero(~framed.blank[rows]))
    return Turnout(asked=int(rows.sum()), drew=drew, participants=len(people))


def rank_brands(grades: Grades, seed: int) -> tuple[BrandScore, ...]:
    """The brands that anyone was asked for: best first, or by name where grades cannot rank."""
    framed = grades.framed
    asked, brands = np.unique(framed.brands, return_inverse=True)
    names = [framed.study.brands[brand] for brand in asked]
    turnouts = [count_turnout(grades, framed.brands == brand) for brand in asked]
    if not grades.ranks_brands:
        return tuple(BrandScore(brand=b, turnout=t) for b, t in zip(names, turnouts, strict=True))

    jackknife = Jackknife(framed.groups, seed)
    means = divide(
        jackknife.sums(grades.likeness, brands, len(asked)), jackknife.sums(1, brands, len(asked))
    )
    sizes = jackknife.shares(1, brands, len(asked))
    order = np.argsort(-means[0], kind="stable")
    means, sizes = means[:, order], sizes[:, order]
    ranks = rank_highest_first(means[0])

    def score(place: int) -> BrandScore:
        leads, below = means[:, [place]] - means[:, place + 1 :], sizes[:, place + 1 :]
        beaten = order[place + 1 :][leads[0] > margin(leads, sizes[:, [place]], below)]
        return BrandScore(
            brand=names[order[place]],
            turnout=turnouts[order[place]],
            rank=ranks[place],
            memorability=estimate(means[:, place], sizes[:, place]),
            lead=estimate(leads[:, 0], sizes[:, place], below[:, 0]) if below.size else None,
            clearly_above=names[beaten[0]] if len(beaten) else None,
        )

    return tuple(map(score, range(len(order))))
