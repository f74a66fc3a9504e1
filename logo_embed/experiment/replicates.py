"""A model's figures over its runs, as the replicates that leave out one participant each."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from logo_embed import metrics
from logo_embed.analysis.evaluation import measure_fine, measure_memorability
from logo_embed.grades import Outcome
from logo_embed.metrics.coarse import find_hits
from logo_embed.metrics.concordance import order_agreement
from logo_embed.metrics.jackknife import Jackknife, divide
from logo_embed.study.framed import FramedStudy
from logo_embed.study.splits import Split, SplitPart

Figure = Literal["coarse", "fine"]

FIGURES: tuple[Figure, ...] = ("coarse", "fine")


class Replicated(NamedTuple):
    """A figure in each run, NaN where it has none; their mean's replicates; each block's size."""

    runs: np.ndarray
    replicates: np.ndarray
    sizes: np.ndarray

    def less(self, other: Replicated) -> Replicated:
        """The paired difference from a figure of the same drawings and runs."""
        return Replicated(self.runs - other.runs, self.replicates - other.replicates, self.sizes)


@dataclass(frozen=True, kw_only=True)
class BrandMeans:
    """Each brand's mean grade and mean rating, and Kendall's tau between the two."""

    memorability: dict[str, float]
    ratings: dict[str, float]
    tau: float | None
    p: float | None


def replicate_figure(
    framed: FramedStudy, runs: list[tuple[Split, Outcome]], part: SplitPart, figure: Figure
) -> Replicated | None:
    """None where no run gives the figure. The trained models are taken as they are."""
    jackknife = Jackknife(framed.groups)
    counted = np.zeros(len(framed.groups), bool)
    replicates = np.full((len(runs), jackknife.count + 1), np.nan)
    for place, (split, outcome) in enumerate(runs):
        rows = split.rows(part).copy()
        if figure == "coarse":
            rows &= ~framed.blank & (split.trained.sum() > (part == "training"))
        else:
            rows &= ~np.isnan(framed.ratings + outcome.likeness)
        if rows.any():
            measure = _replicate_coarse if figure == "coarse" else _replicate_fine
            replicates[place] = measure(framed, split, outcome, rows, jackknife)
            counted |= rows
    mean = _mean_over_runs(replicates)
    return (
        None if np.isnan(mean[0]) else Replicated(replicates[:, 0], mean, jackknife.sizes(counted))
    )


def average_brands(
    framed: FramedStudy, runs: list[tuple[Split, Outcome]], part: SplitPart
) -> BrandMeans | None:
    """From each drawing's mean grade over the runs that had it in this part."""
    graded = [np.where(split.rows(part), o.likeness, np.nan) for split, o in runs]
    likeness = _mean_over_runs(np.array(graded))
    rows = ~np.isnan(likeness)
    if not rows.any():
        return None
    ratings = np.full(len(rows), np.nan) if framed.study.ranked else framed.ratings

    def by_brand(values: np.ndarray) -> dict[str, float]:
        known = rows & ~np.isnan(values)
        names = [framed.study.brands[brand] for brand in np.unique(framed.brands[known])]
        means = metrics.brand_means(values[known], framed.brands[known])
        return dict(zip(names, means.tolist(), strict=True))

    tau, p = measure_memorability(framed, likeness, rows) or (None, None)
    return BrandMeans(memorability=by_brand(likeness), ratings=by_brand(ratings), tau=tau, p=p)


def _replicate_coarse(
    framed: FramedStudy, split: Split, outcome: Outcome, rows: np.ndarray, jackknife: Jackknife
) -> np.ndarray:
    """A participant who is left out stops being a neighbour too.

    The drawings that had one of theirs as the nearest take the nearest of anyone else's `instead`.
    """
    queries, known = (
        (outcome.drawings[each], framed.brands[each]) for each in (rows, split.trained)
    )
    itself = np.arange(rows.sum()) if split.trained[rows].all() else None
    own, theirs = jackknife.of(rows), jackknife.of(split.trained)
    right, nearest = find_hits(*queries, *known, itself=itself)
    lost = theirs.blocks[nearest]
    instead, _ = find_hits(*queries, *known, itself=itself, unlike=(lost, theirs.blocks))
    cell = np.zeros(rows.sum(), int)
    hits = own.sums(right, cell, 1)[:, 0]
    hits[1:] += np.bincount(lost, (instead * 1 - right) * (lost != own.blocks), jackknife.count)
    return divide(hits, own.sums(1, cell, 1)[:, 0])


def _replicate_fine(
    framed: FramedStudy, split: Split, outcome: Outcome, rows: np.ndarray, jackknife: Jackknife
) -> np.ndarray:
    graded = outcome.likeness[rows], framed.ratings[rows], framed.brands[rows]
    cells = np.unique(framed.brands[rows], return_inverse=True)[1]
    taus = order_agreement(*graded, cells, jackknife.of(rows)).tau
    # The replicates thin out the pairs of a huge brand. The figure itself counts them all.
    return taus - taus[0] + (measure_fine(framed, outcome.likeness, rows).coefficient or 0)


def _mean_over_runs(values: np.ndarray) -> np.ndarray:
    return divide(np.nansum(values, axis=0), np.count_nonzero(~np.isnan(values), axis=0))
