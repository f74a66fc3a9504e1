"""The paper's three coefficients, for the training and the unseen drawings of a study."""

from dataclasses import dataclass

import numpy as np

from logo_embed import metrics
from logo_embed.grades import Outcome
from logo_embed.study.framed import FramedStudy
from logo_embed.study.splits import Split, SplitPart

# The search for neighbours grows with the square of a study. Past this many multiplications, a
# sample of the drawings does the searching. Even the smallest has a standard error near 0.01.
_MOST_WORK = 10**11
_LEAST_SAMPLE = 2000


@dataclass(frozen=True, kw_only=True)
class Figures:
    """A figure is None where the drawings cannot give it, as without ratings or references."""

    drawings: int
    coarse: float | None
    fine: float | None
    memorability: float | None
    memorability_p: float | None
    left_out_of_fine: list[str]
    coarse_sample: int | None = None  # How many drawings gave `coarse`, if too many for all to.


@dataclass(frozen=True, kw_only=True)
class Evaluation:
    """A model's figures on the drawings that it trained on, and on other participants'."""

    model: str
    simulated: bool
    has_references: bool
    has_ratings: bool
    training: Figures
    held_out: Figures
    saw_ratings: bool = False  # Whether the model learnt from its training drawings' ratings.
    ranked: bool = False  # Whether the ratings are ranks within a brand, and give no memorability.
    one_brand: bool = False  # Whether it trained on only one, so that every neighbour is right.
    notes: tuple[str, ...] = ()  # What was left out of the study. They may name its files.


def evaluate_outcome(
    model: str,
    framed: FramedStudy,
    outcome: Outcome,
    trained: np.ndarray,
    known: tuple[np.ndarray, np.ndarray] | None = None,
) -> Evaluation:
    """The figures of the training part and of the unseen part.

    `known` is the embeddings and brands of all that the model trained on, if the study may lack
    some. A brand that the study lacks is -1. A blank has the lowest grade, and is no neighbour.
    """
    split, embeddings, brands = Split.around(framed, trained), outcome.drawings, framed.brands
    known = known or (embeddings[trained], brands[trained])

    def measure(part: SplitPart, searching: np.ndarray, *among: np.ndarray) -> Figures:
        rows, neighbours = split.rows(part), len(among[0]) if among else trained.sum()
        most = max(_LEAST_SAMPLE, _MOST_WORK // max(int(neighbours) * embeddings.shape[1], 1))
        sample = most if searching.sum() > most else None
        fine = measure_fine(framed, outcome.likeness, rows)
        tau, p = measure_memorability(framed, outcome.likeness, rows) or (None, None)
        return Figures(
            drawings=int(rows.sum()),
            coarse=metrics.coarse_coefficient(
                embeddings[searching], brands[searching], *among, sample=sample
            ),
            coarse_sample=sample,
            fine=fine.coefficient,
            memorability=tau,
            memorability_p=p,
            left_out_of_fine=[framed.study.brands[brand] for brand in fine.left_out],
        )

    searching = split.held_out & ~framed.blank & np.isin(brands, known[1])
    return Evaluation(
        model=model,
        simulated=framed.study.simulated,
        has_references=bool(len(framed.references)),
        has_ratings=not np.isnan(framed.ratings).all(),
        training=measure("training", trained),
        held_out=measure("held_out", searching, *known),
        ranked=framed.study.ranked,
        one_brand=len(np.unique(known[1])) == 1 and known[1][0].item() >= 0,
        notes=framed.study.notes,
    )


def measure_fine(framed: FramedStudy, likeness: np.ndarray, rows: np.ndarray) -> metrics.Fine:
    """Among the marked drawings that have a grade."""
    return metrics.fine_coefficient(*_take_graded(framed, likeness, rows))


def measure_memorability(
    framed: FramedStudy, likeness: np.ndarray, rows: np.ndarray
) -> metrics.Correlation | None:
    """The same. Ranks within a brand say nothing between brands, and give none."""
    if framed.study.ranked:
        return None
    return metrics.memorability_coefficient(*_take_graded(framed, likeness, rows))


def _take_graded(
    framed: FramedStudy, likeness: np.ndarray, rows: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    rows = rows & ~np.isnan(likeness)
    return likeness[rows], framed.ratings[rows], framed.brands[rows]
