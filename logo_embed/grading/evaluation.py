"""The paper's three coefficients, for the training and the unseen drawings of a study."""

from dataclasses import dataclass

import numpy as np

from logo_embed import metrics
from logo_embed.study.arrays import FramedStudy
from logo_embed.study.framed import fingerprint

_SAME_DRAWING = 0.975  # The least cosine between the fingerprints of two copies.


@dataclass(frozen=True, kw_only=True)
class Figures:
    """A figure is None where the drawings cannot give it, as without ratings or references."""

    drawings: int
    coarse: float | None
    fine: float | None
    memorability: float | None
    memorability_p: float | None
    left_out_of_fine: list[str]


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


@dataclass(frozen=True, kw_only=True)
class TrainingDrawings:
    """The drawings that a model learnt from, known by hashes of their pixels."""

    hashes: np.ndarray
    fingerprints: np.ndarray  # For copies that were compressed or resized since.
    embeddings: np.ndarray
    brands: np.ndarray

    @classmethod
    def choose(
        cls, framed: FramedStudy, embeddings: np.ndarray, trained: np.ndarray
    ) -> "TrainingDrawings":
        return cls(
            hashes=framed.hashes[trained],
            fingerprints=fingerprint(framed.pictures)[trained],
            embeddings=embeddings[trained],
            brands=framed.brands[trained],
        )

    def find(self, framed: FramedStudy) -> np.ndarray:
        """Mark the drawings of a study that are among these."""
        found = np.isin(framed.hashes, self.hashes)
        # Only one that is missing from the study can have been saved again in another form.
        missing = self.fingerprints[~np.isin(self.hashes, framed.hashes)]
        if len(missing):
            prints = fingerprint(framed.pictures)
            nearest = missing[metrics.nearest_neighbours(prints, missing)]
            found |= np.sum(prints * nearest, axis=1) > _SAME_DRAWING
        return found


def evaluate_embeddings(
    model: str,
    framed: FramedStudy,
    embeddings: np.ndarray,
    likeness: np.ndarray | None,
    known: TrainingDrawings,
) -> Evaluation:
    """The figures of the training part and of the unseen part. `known` numbers brands as here.

    A drawing is unseen when its participant has none among the known. A blank counts with its
    participant's other drawings, at the lowest grade, and is nobody's neighbour.
    """
    trained = known.find(framed)
    unseen = ~np.isin(framed.groups, framed.groups[trained])
    searching = unseen & ~framed.blank & np.isin(framed.brands, known.brands)
    coarse = (
        metrics.coarse_coefficient(embeddings[trained], framed.brands[trained]),
        metrics.coarse_coefficient(
            embeddings[searching], framed.brands[searching], known.embeddings, known.brands
        ),
    )
    return Evaluation(
        model=model,
        simulated=framed.study.simulated,
        has_references=likeness is not None,
        has_ratings=not np.isnan(framed.ratings).all(),
        training=_measure(framed, trained | (framed.blank & ~unseen), coarse[0], likeness),
        held_out=_measure(framed, unseen, coarse[1], likeness),
    )


def _measure(
    framed: FramedStudy, part: np.ndarray, coarse: float | None, likeness: np.ndarray | None
) -> Figures:
    fine, memorability = metrics.Fine(None, []), None
    if likeness is not None:
        graded = likeness[part], framed.ratings[part], framed.brands[part]
        fine = metrics.fine_coefficient(*graded)
        memorability = metrics.memorability_coefficient(*graded)
    return Figures(
        drawings=int(part.sum()),
        coarse=coarse,
        fine=fine.coefficient,
        memorability=memorability.tau if memorability else None,
        memorability_p=memorability.p if memorability else None,
        left_out_of_fine=[framed.study.brands[brand] for brand in fine.left_out],
    )
