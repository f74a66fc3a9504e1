"""The paper's three coefficients, for the training and the unseen drawings of a study."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from logo_embed import metrics
from logo_embed.pictures.loading import fingerprint
from logo_embed.study.framed import FramedStudy
from logo_embed.study.splits import mark_unseen

_SAME_DRAWING = 0.975  # The least cosine between the fingerprints of two copies.
# The search for neighbours grows with the square of a study. Past this many multiplications, a
# sample of the drawings does the searching, which is never so small as to err by much over 0.01.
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
        if len(missing) and not found.all():
            prints = fingerprint(framed.pictures)[~found]
            nearest = missing[metrics.nearest_neighbours(prints, missing)]
            found[~found] = np.sum(prints * nearest, axis=1) > _SAME_DRAWING
        return found


class _Coarse(NamedTuple):
    coefficient: float | None
    sample: int | None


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
    unseen = mark_unseen(framed.groups, framed.brands, framed.blank, trained)
    searching = unseen & ~framed.blank & np.isin(framed.brands, known.brands)
    coarse = (
        _search(embeddings[trained], framed.brands[trained]),
        _search(embeddings[searching], framed.brands[searching], known.embeddings, known.brands),
    )
    return Evaluation(
        model=model,
        simulated=framed.study.simulated,
        has_references=likeness is not None,
        has_ratings=not np.isnan(framed.ratings).all(),
        training=_measure(framed, trained | (framed.blank & ~unseen), coarse[0], likeness),
        held_out=_measure(framed, unseen, coarse[1], likeness),
        ranked=framed.study.ranked,
        one_brand=len(np.unique(known.brands)) == 1 and known.brands[0].item() >= 0,
        notes=framed.study.notes,
    )


def _search(embeddings: np.ndarray, brands: np.ndarray, *known: np.ndarray) -> _Coarse:
    among = known[0] if known else embeddings
    most = max(_LEAST_SAMPLE, _MOST_WORK // max(among.size, 1))
    sample = most if len(embeddings) > most else None
    return _Coarse(metrics.coarse_coefficient(embeddings, brands, *known, sample=sample), sample)


def _measure(
    framed: FramedStudy, part: np.ndarray, coarse: _Coarse, likeness: np.ndarray | None
) -> Figures:
    fine, memorability = metrics.Fine(None, []), None
    if likeness is not None:
        graded = likeness[part], framed.ratings[part], framed.brands[part]
        fine = metrics.fine_coefficient(*graded)
        if not framed.study.ranked:
            memorability = metrics.memorability_coefficient(*graded)
    return Figures(
        drawings=int(part.sum()),
        coarse=coarse.coefficient,
        coarse_sample=coarse.sample,
        fine=fine.coefficient,
        memorability=memorability.tau if memorability else None,
        memorability_p=memorability.p if memorability else None,
        left_out_of_fine=[framed.study.brands[brand] for brand in fine.left_out],
    )
