"""The models, splits, seeds and steps of an experiment."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from logo_embed.analysis.baselines import WHOLE
from logo_embed.catalogue import (
    MODELS,
    PAPER_MODELS,
    SAMPLINGS,
    ModelSpec,
    Recipe,
    look_up,
    name_models,
    require_choice,
)
from logo_embed.errors import UsageError
from logo_embed.likeness.notes import set_notes_aside
from logo_embed.pictures.framing import Framing
from logo_embed.study.framed import FramedStudy, frame_study, without_unused_colour
from logo_embed.study.records import Study
from logo_embed.study.splits import Split, choose_training

MAX_RUNS = 1000
MAX_DRAWINGS = 20_000  # The search among raw pixels takes time quadratic in their number.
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
    def framing(self) -> Framing:
        return Framing(side=self.recipe.side, crop=self.recipe.crop)

    @property
    def views(self) -> tuple[str, ...]:
        """The names of the embeddings that one training gives."""
        return (self.name, f"{self.name}-sample") if self.spec.sampled else (self.name,)


@dataclass(frozen=True, kw_only=True)
class Round:
    """One of the times that every model is trained: its number from 1, its seed and its split."""

    number: int
    seed: int
    split: Split


def list_candidates(
    models: Iterable[str], recipe: str, sampling: str, beta: float | None
) -> list[Candidate]:
    """The models to train. By relevance, each that can takes part both with it and without."""
    require_choice("sampling", sampling, SAMPLINGS)
    names = dict.fromkeys(name.strip().lower() for name in models if name.strip())
    if not names:
        raise UsageError(f"Name at least one model, from {', '.join(MODELS)}.")
    specs = {name: look_up(name, recipe)[0] for name in names}
    if beta is not None and not any(spec.takes_beta for spec in specs.values()):
        raise UsageError(
            f"--beta is only for the {name_models('takes_beta')} model. Add it to --models."
        )
    candidates = []
    for name, spec in specs.items():
        if spec.baseline:  # It is always there.
            continue
        _, chosen = look_up(name, recipe, beta=beta if spec.takes_beta else None)
        candidates.append(Candidate(name, spec, chosen))
        if sampling == "relevance" and spec.takes_relevance:
            candidates.append(
                Candidate(name + _BY_RELEVANCE, spec, replace(chosen, relevance=True))
            )
    if sampling == "relevance" and not any(candidate.recipe.relevance for candidate in candidates):
        raise UsageError(
            f"--sampling relevance is for {name_models('takes_relevance')}. Add one to --models."
        )
    return candidates


def saw_ratings(name: str) -> bool:
    return name.endswith(_BY_RELEVANCE)


def fit_holdout(framed: FramedStudy, holdout: float) -> float:
    """The share asked for, or a larger one if some folds would otherwise hold nobody."""
    groups = len(np.unique(framed.groups[~framed.blank]))
    return max(holdout, 1 / groups) if holdout and groups > 1 else 0.0


def plan_rounds(framed: FramedStudy, runs: int, holdout: float, seed: int) -> list[Round]:
    """Go through the folds that this share makes, and deal them again for each repeat."""
    folds = round(min(1 / holdout, MAX_RUNS)) if holdout else 1
    rounds = []
    for run in range(runs):
        repeat, fold = divmod(run, folds)
        trained = choose_training(framed, holdout, seed + repeat, fold)
        split = Split.around(framed, trained, share=holdout, fold=fold)
        rounds.append(Round(number=run + 1, seed=(seed + run) % 2**32, split=split))
    return rounds


def count_shared_steps(recipe: str, split: Split, epochs: int | None) -> int:
    """The steps that every model takes in every run, within the bounds of the first's recipe."""
    chosen = replace(look_up(PAPER_MODELS[0], recipe)[1], epochs=_EPOCHS[recipe])
    return chosen.count_steps(int(split.trained.sum()), epochs)


def frame_each_way(study: Study, candidates: list[Candidate]) -> dict[Framing, FramedStudy]:
    """The study as each model and baseline sees it."""
    framings = {}
    for framing in dict.fromkeys([Framing(), WHOLE, *(each.framing for each in candidates)]):
        framed = frame_study(study, framing)
        framings[framing] = without_unused_colour(framed)
        study = framed.study  # Without any pictures that were skipped.
    for framing in {each.framing for each in candidates if each.spec.pretrained}:
        set_notes_aside(framings[framing])
    return framings
