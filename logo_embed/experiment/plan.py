"""The models, splits, seeds and steps of an experiment."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from logo_embed.catalogue import MODELS, SAMPLINGS, ModelSpec, Recipe, look_up, require_choice
from logo_embed.errors import UsageError
from logo_embed.pictures.framing import Framing
from logo_embed.study.framed import FramedStudy
from logo_embed.study.splits import mark_unseen
from logo_embed.training.trainable import choose_training

MAX_RUNS = 1000
_BY_RELEVANCE = "-relevance"
# One length for every model. The paper's RankNet needs more than 65 epochs to learn its drawings.
_EPOCHS = {"tuned": 50, "paper": 100}


@dataclass(frozen=True, kw_only=True)
class Settings:
    """What every model of an experiment shares."""

    recipe: str
    runs: int
    holdout: float
    seed: int
    steps: int
    precision: str


@dataclass(frozen=True)
class Candidate:
    """A model with the recipe that it trains by."""

    name: str
    spec: ModelSpec
    recipe: Recipe

    @property
    def pretrained(self) -> bool:
        return self.spec.network == "pretrained"

    @property
    def framing(self) -> Framing:
        return Framing(side=self.recipe.side, crop=self.recipe.crop)

    @property
    def views(self) -> tuple[str, ...]:
        """The names of the embeddings that one training gives."""
        return ("vae", "vae-sample") if self.name == "vae" else (self.name,)


@dataclass(frozen=True, kw_only=True)
class Split:
    """One run's seed, and masks of the drawings on each side. A blank follows its participant."""

    run: int
    seed: int
    trained: np.ndarray
    held_out: np.ndarray


def list_candidates(
    models: Iterable[str], recipe: str, sampling: str, beta: float | None
) -> list[Candidate]:
    """The models to train. By relevance, each that can takes part both with it and without."""
    require_choice("sampling", sampling, SAMPLINGS)
    names = dict.fromkeys(name.strip().lower() for name in models if name.strip())
    if not names:
        raise UsageError(f"Name at least one model, from {', '.join(MODELS)}.")
    if beta is not None and "beta-vae" not in names:
        raise UsageError("--beta is only for the beta-vae model. Add it to --models.")
    names.pop("pixels", None)  # A baseline, so it is always there.
    candidates = []
    for name in names:
        spec, method = look_up(name, recipe, beta=beta if name == "beta-vae" else None)
        candidates.append(Candidate(name, spec, method))
        if sampling == "relevance" and spec.takes_relevance:
            candidates.append(
                Candidate(name + _BY_RELEVANCE, spec, replace(method, relevance=True))
            )
    if sampling == "relevance" and not any(candidate.recipe.relevance for candidate in candidates):
        raise UsageError("--sampling relevance is for deeprank and ranknet. Add one to --models.")
    return candidates


def saw_ratings(name: str) -> bool:
    return name.endswith(_BY_RELEVANCE)


def fit_holdout(framed: FramedStudy, holdout: float) -> float:
    """The share asked for, or a larger one if some folds would otherwise hold nobody."""
    groups = len(np.unique(framed.groups[~framed.blank]))
    return max(holdout, 1 / groups) if holdout and groups > 1 else 0.0


def plan_splits(framed: FramedStudy, runs: int, holdout: float, seed: int) -> list[Split]:
    """Go through the folds that this share makes, and deal them again for each repeat."""
    folds = round(min(1 / holdout, MAX_RUNS)) if holdout else 1
    splits = []
    for run in range(runs):
        repeat, fold = divmod(run, folds)
        trained = choose_training(framed, holdout, seed + repeat, fold)
        unseen = mark_unseen(
            framed.groups, framed.brands, framed.blank, trained, share=holdout, fold=fold
        )
        splits.append(
            Split(run=run + 1, seed=(seed + run) % 2**32, trained=trained, held_out=unseen)
        )
    return splits


def count_shared_steps(recipe: str, splits: list[Split], epochs: int | None) -> int:
    """The steps that every model takes in every run."""
    method = replace(look_up("convnet", recipe)[1], epochs=_EPOCHS[recipe])
    return method.count_steps(int(splits[0].trained.sum()), epochs)
