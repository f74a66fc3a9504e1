"""A model's figures over its runs, as the replicates that leave out one participant each."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from logo_embed import metrics
from logo_embed.experiment.cache import Outcome
from logo_embed.experiment.plan import Split
from logo_embed.metrics.concordance import order_agreement
from logo_embed.metrics.jackknife import Jackknife, divide
from logo_embed.study.framed import FramedStudy

Part = Literal["training", "held_out"]
Figure = Literal["coarse", "fine"]

PARTS: tuple[Part, ...] = ("training", "held_out")
FIGURES: tuple[Figure, ...] = ("coarse", "fine")


class Replicated(NamedTuple):
    """A figure in each run, NaN where it has none; their mean's replicates; each block's size."""

    runs: np.ndarray
    replicates: np.ndarray
    sizes: np.ndarray

    def less(self, other: "Replicated") -> "Replicated":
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
    framed: FramedStudy, runs: list[tuple[Split, Outcome]], part: Part, figure: Figure
) -> Replicated | None:
    """None where no run gives the figure. The trained models are taken as they are."""
    jackknife = Jackknife(framed.groups)
    counted = np.zeros(len(framed.groups), bool)
    replicates = np.full((len(runs), jackknife.count + 1), np.nan)
    for place, (split, outcome) in enumerate(runs):
        rows = _choose_rows(split, part)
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
    framed: FramedStudy, runs: list[tuple[Split, Outcome]], part: Part
) -> BrandMeans | None:
    """From each drawing's mean grade over the runs that had it in this part."""
    graded = [np.where(_choose_rows(split, part), o.likeness, np.nan) for split, o in runs]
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

    found = metrics.memorability_coefficient(likeness[rows], ratings[rows], framed.brands[rows])
    tau, p = found or (None, None)
    return BrandMeans(memorability=by_brand(likeness), ratings=by_brand(ratings), tau=tau, p=p)


def _choose_rows(split: Split, part: Part) -> np.ndarray:
    return split.held_out.copy() if part == "held_out" else ~split.held_out


def _replicate_coarse(
    framed: FramedStudy, split: Split, outcome: Outcome, rows: np.ndarray, jackknife: Jackknife
) -> np.ndarray:
    """A participant who is left out stops being a neighbour too: neighbours err together."""
    queries, known = outcome.drawings[rows], outcome.drawings[split.trained]
    itself = np.arange(len(queries)) if split.trained[rows].all() else None
    own, theirs = jackknife.of(rows), jackknife.of(split.trained)
    nearest = metrics.nearest_neighbours(queries, known, itself=itself)
    lost = theirs.blocks[nearest]
    second = metrics.nearest_neighbours(queries, known, itself=itself, unlike=(lost, theirs.blocks))
    right, instead = framed.brands[split.trained][[nearest, second]] == framed.brands[rows]
    cell = np.zeros(len(queries), int)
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
    return taus - taus[0] + (metrics.fine_coefficient(*graded).coefficient or 0)


def _mean_over_runs(values: np.ndarray) -> np.ndarray:
    return divide(np.nansum(values, axis=0), np.count_nonzero(~np.isnan(values), axis=0))
