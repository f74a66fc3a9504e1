"""Choose the drawings to train on, and find out whether they can teach a model."""

import numpy as np

from logo_embed.catalogue import ModelSpec, Recipe
from logo_embed.errors import StudyError
from logo_embed.study.framed import FramedStudy
from logo_embed.study.splits import hold_out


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
