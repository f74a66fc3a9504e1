"""Split a study by participant, so that a held-out figure is about people the model never met."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from logo_embed.catalogue import ModelSpec, Recipe
from logo_embed.errors import StudyError
from logo_embed.study.framed import FramedStudy

SplitPart = Literal["training", "held_out"]
SPLIT_PARTS: tuple[SplitPart, ...] = ("training", "held_out")


@dataclass(frozen=True, kw_only=True)
class Split:
    """The drawings that a model learnt from, and those of the participants whom it never met."""

    trained: np.ndarray
    held_out: np.ndarray
    blank: np.ndarray

    @classmethod
    def around(
        cls, framed: FramedStudy, trained: np.ndarray, *, share: float | None = None, fold: int = 0
    ) -> Self:
        """`share` and `fold` are as for `mark_unseen`."""
        groups, brands, blank = framed.groups, framed.brands, framed.blank
        held_out = mark_unseen(groups, brands, blank, trained, share=share, fold=fold)
        return cls(trained=trained, held_out=held_out, blank=blank)

    def rows(self, part: SplitPart) -> np.ndarray:
        """Mark a part's drawings. A blank never trains, but counts with its participant's."""
        return self.held_out if part == "held_out" else self.trained | (self.blank & ~self.held_out)


def deal_groups(groups: np.ndarray, brands: np.ndarray, seed: int) -> np.ndarray:
    """Each drawing's place in a random queue of the groups.

    The queue runs brand by brand, so that taking every fifth place takes a fifth of each brand
    even where every participant drew only one.
    """
    _, first, groups = np.unique(groups, return_index=True, return_inverse=True)
    queue = np.lexsort((np.random.default_rng(seed).random(len(first)), brands[first]))
    return np.argsort(queue)[groups]


def hold_out(
    groups: np.ndarray, brands: np.ndarray, share: float, seed: int, fold: int = 0
) -> np.ndarray:
    """Mark about `share` of the groups, but never so that a brand has nothing left to train on.

    With a share of a fifth, folds 0 to 4 mark each group once, and so on for other shares.
    """
    places = deal_groups(groups, brands, seed) + fold
    held = _take_share(places, share)
    for brand in np.setdiff1d(brands, brands[~held]):
        if held[brands == brand].all():
            held[places == places[brands == brand][0]] = False
    return held


def mark_unseen(
    groups: np.ndarray,
    brands: np.ndarray,
    blank: np.ndarray,
    trained: np.ndarray,
    *,
    share: float | None = None,
    fold: int = 0,
) -> np.ndarray:
    """Mark the drawings of the groups that have none among the `trained`.

    Someone who drew only blanks never trains. Blanks are easy to grade, so to count all such people
    as unseen would flatter the model. Only `share` of them are, by default as many as of others.
    """
    unseen, idle = ~np.isin(groups, groups[trained]), ~np.isin(groups, groups[~blank])
    if idle.any() and not idle.all():
        if share is None:
            share = len(np.unique(groups[unseen & ~idle])) / len(np.unique(groups[~idle]))
        unseen[idle] = _take_share(deal_groups(groups[idle], brands[idle], 0) + fold, share)
    return unseen


def _take_share(places: np.ndarray, share: float) -> np.ndarray:
    """Mark evenly spaced places in a queue."""
    return np.floor((places + 1) * share + 0.5) > np.floor(places * share + 0.5)


def choose_training(framed: FramedStudy, holdout: float, seed: int, fold: int = 0) -> np.ndarray:
    """Mark the drawings that are not blank, and not a held-out participant's."""
    drawn = ~framed.blank
    if drawn.sum() < 2:
        raise StudyError(
            f"{framed.study.root}: training needs at least two drawings that are not blank."
        )
    trained = drawn.copy()
    trained[drawn] = ~hold_out(framed.groups[drawn], framed.brands[drawn], holdout, seed, fold)
    return trained


def require_trainable(
    framed: FramedStudy, trained: np.ndarray, spec: ModelSpec, recipe: Recipe
) -> None:
    """Raise StudyError if the marked drawings lack what this model learns from."""
    root = framed.study.root
    if spec.needs_brands and len(np.unique(framed.brands[trained])) < 2:
        raise StudyError(
            f"{root}: this model learns by telling brands apart, and only one brand has drawings. "
            "Add another, or train likeness or the vae."
        )
    rated = trained & ~np.isnan(framed.ratings)
    brands, ratings = framed.brands[rated].tolist(), framed.ratings[rated].tolist()
    if recipe.relevance and len(set(zip(brands, ratings, strict=True))) == len(set(brands)):
        raise StudyError(
            f"{root}: relevance comes from ratings, and no brand has two training drawings that "
            "are rated differently. Rate more drawings, or leave out --sampling."
        )
