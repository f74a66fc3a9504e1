"""`compare`: the paper's whole experiment, and what it lacks."""

import logging
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

import numpy as np

from logo_embed.api.studies import PathLike, Reading, open_study, require_references
from logo_embed.catalogue import PAPER_MODELS, RECIPES, check_seed, check_training, require_choice
from logo_embed.console import start_tensorflow
from logo_embed.errors import StudyError, UsageError
from logo_embed.experiment.outcomes import Shelf
from logo_embed.experiment.plan import (
    MAX_RUNS,
    Entrant,
    Settings,
    Split,
    count_shared_steps,
    list_entrants,
    plan_splits,
)
from logo_embed.experiment.results import Experiment, summarise_runs
from logo_embed.runs.pretrained import find_weights
from logo_embed.study.arrays import FramedStudy, frame_study, without_unused_colour
from logo_embed.study.framing import Framing
from logo_embed.study.names import count_of
from logo_embed.study.records import Study
from logo_embed.study.trainable import require_trainable

if TYPE_CHECKING:
    from logo_embed.training.fitting import Trainer

_log = logging.getLogger(__name__)

MAX_DRAWINGS = 20_000  # The search among raw pixels takes time quadratic in their number.

_WHOLE, _CROPPED = Framing(crop=False), Framing()
_SECONDS_AROUND_A_RUN = 2  # To build the network, and to embed with it.


def compare(
    *,
    out: PathLike,
    data: PathLike | None = None,
    models: str | Iterable[str] = PAPER_MODELS,
    recipe: str = "tuned",
    runs: int = 10,
    holdout: float = 0.2,
    seed: int = 0,
    epochs: int | None = None,
    precision: str = "auto",
    sampling: str = "brand",
    beta: float | None = None,
    weights: PathLike | None = None,
    **reading: Unpack[Reading],
) -> Experiment:
    """Train each model on the same splits, seeds and steps, and write the results into `out`.

    Finished runs are kept there, and not trained again while the study and the settings are the
    same. `sampling="relevance"` adds that variant of deeprank and ranknet beside the plain ones.
    """
    from logo_embed.experiment.baselines import measure_baselines
    from logo_embed.report.experiment_files import MARKS, write_experiment
    from logo_embed.report.results import check_folder

    require_choice("recipe", recipe, RECIPES)
    names = models.split(",") if isinstance(models, str) else models
    entrants = list_entrants(names, recipe, sampling, beta)
    check_seed(seed)
    check_training(epochs, holdout, precision)
    if not 1 <= runs <= MAX_RUNS:
        raise UsageError(f"The runs must be from 1 to {MAX_RUNS:,}, not {runs}.")
    folder = Path(out)
    with open_study(data, **reading) as study:
        table = reading.get("ratings")
        check_folder(folder, study.root, Path(table) if table else None, MARKS)
        _require_few_enough(study)
        framings = _frame_each_way(study, entrants)
    framed = framings[_CROPPED if recipe == "tuned" else _WHOLE]
    splits = plan_splits(framed, runs, holdout, seed)
    for entrant in entrants:
        for split in splits:
            require_trainable(framed, split.trained, entrant.spec, entrant.recipe)
    steps = count_shared_steps(recipe, splits, epochs)
    settings = Settings(
        recipe=recipe, runs=runs, holdout=holdout, seed=seed, steps=steps, precision=precision
    )

    shelf = Shelf(folder, framed, settings)
    waiting = {
        entrant: missing
        for entrant in entrants
        if (missing := [split for split in splits if not shelf.has(entrant, split)])
    }
    if done := len(entrants) * runs - sum(map(len, waiting.values())):
        _log.info(f"Keeping {count_of(done, 'finished run')} of {len(entrants) * runs:,}.")
    if waiting:
        _train(waiting, framings, settings, shelf, weights)

    trained = shelf.gather(entrants, splits)
    baselines = measure_baselines(framings[_WHOLE], framings[_CROPPED])
    experiment = summarise_runs(framed, settings, splits, trained, baselines)
    mapped = {entrant.name: trained[entrant.name][0] for entrant in entrants}
    mapped["pixels"] = baselines["pixels"]
    write_experiment(folder, experiment, framings[_CROPPED], splits[0], mapped)
    return experiment


def _require_few_enough(study: Study) -> None:
    if len(study.drawings) > MAX_DRAWINGS:
        raise StudyError(
            f"{study.root}: {len(study.drawings):,} drawings are over the limit of "
            f"{MAX_DRAWINGS:,} for `compare`. Compare on fewer, or `train` each model by itself."
        )


def _frame_each_way(study: Study, entrants: list[Entrant]) -> dict[Framing, FramedStudy]:
    """The study as each model and baseline sees it."""
    if any(entrant.spec.network == "pretrained" for entrant in entrants):
        require_references(study)
    framings = {}
    for framing in dict.fromkeys([_CROPPED, _WHOLE, *(entrant.framing for entrant in entrants)]):
        framed = frame_study(study, framing)
        framings[framing] = without_unused_colour(framed) if framing.crop else framed
        study = framed.study  # Without any pictures that were skipped.
    return framings


def _train(
    waiting: Mapping[Entrant, list[Split]],
    framings: Mapping[Framing, FramedStudy],
    settings: Settings,
    shelf: Shelf,
    weights: PathLike | None,
) -> None:
    """Say how long it should take, then train each waiting run and keep it."""
    pretrained = [entrant for entrant in waiting if entrant.spec.network == "pretrained"]
    found = find_weights(weights) if pretrained else Path()
    start_tensorflow()
    from logo_embed.api.entrants import build_trainer, run_likeness, run_network

    trainers = {
        entrant: build_trainer(entrant, framings[entrant.framing], settings)
        for entrant in waiting
        if entrant not in pretrained
    }
    if trainers:
        first, count = next(iter(trainers)), sum(len(waiting[entrant]) for entrant in trainers)
        _announce(trainers[first], waiting[first][0], count)
    for entrant, splits in waiting.items():
        if entrant in pretrained:
            finishing = run_likeness(framings[entrant.framing], splits, found)
        else:
            finishing = run_network(entrant, trainers.pop(entrant), splits, settings.runs)
        for split, outcomes in zip(splits, finishing, strict=True):
            shelf.keep(entrant, split, outcomes)


def _announce(trainer: "Trainer", split: Split, runs: int) -> None:
    each = trainer.estimate_seconds(np.flatnonzero(split.trained)) + _SECONDS_AROUND_A_RUN
    kind = "simulated drawings" if trainer.framed.study.simulated else "drawings"
    _log.info(
        f"Expect about {count_of(max(1, round(runs * each / 60)), 'minute')}: "
        f"{count_of(runs, 'run')} of {trainer.steps:,} steps, "
        f"on {split.trained.sum():,} {kind}. If it is stopped, the same command carries on."
    )
