"""`compare`: the paper's whole experiment, and what it lacks."""

import itertools
from collections.abc import Iterable
from pathlib import Path
from typing import Unpack

from logo_embed.api.studies import PathLike, open_study, require_references
from logo_embed.catalogue import PAPER_MODELS, RECIPES, check_seed, check_training, require_choice
from logo_embed.console import start_tensorflow
from logo_embed.errors import StudyError, UsageError
from logo_embed.experiment.cache import RunCache
from logo_embed.experiment.plan import (
    MAX_RUNS,
    Candidate,
    Settings,
    count_shared_steps,
    fit_holdout,
    list_candidates,
    plan_splits,
)
from logo_embed.experiment.results import Experiment, summarise_runs
from logo_embed.likeness.weights import find_weights, hash_weights
from logo_embed.pictures.framing import Framing
from logo_embed.study.framed import FramedStudy, frame_study, without_unused_colour
from logo_embed.study.reading import Reading
from logo_embed.study.records import Study
from logo_embed.training.trainable import require_trainable

MAX_DRAWINGS = 20_000  # The search among raw pixels takes time quadratic in their number.

_WHOLE, _CROPPED = Framing(crop=False), Framing()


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
    from logo_embed.report.compare_files import MARKS, write_experiment
    from logo_embed.report.score_files import check_folder

    require_choice("recipe", recipe, RECIPES)
    names = models.split(",") if isinstance(models, str) else models
    candidates = list_candidates(names, recipe, sampling, beta)
    check_seed(seed)
    check_training(epochs, holdout, precision)
    if not 1 <= runs <= MAX_RUNS:
        raise UsageError(f"The runs must be from 1 to {MAX_RUNS:,}, not {runs}.")
    folder = Path(out)
    with open_study(data, **reading) as study:
        table = reading.get("ratings")
        check_folder(folder, study.root, Path(table) if table else None, MARKS)
        _require_few_enough(study)
        framings = _frame_each_way(study, candidates)
    framed = framings[_CROPPED if recipe == "tuned" else _WHOLE]
    holdout = fit_holdout(framed, holdout)
    splits = plan_splits(framed, runs, holdout, seed)
    for candidate, split in itertools.product(candidates, splits):
        require_trainable(framed, split.trained, candidate.spec, candidate.recipe)
    found = find_weights(weights) if any(candidate.pretrained for candidate in candidates) else None

    start_tensorflow()
    from logo_embed.experiment.runner import train_waiting
    from logo_embed.networks.precision import choose_precision

    steps, precision = count_shared_steps(recipe, splits, epochs), choose_precision(precision)
    settings = Settings(
        recipe=recipe, runs=runs, holdout=holdout, seed=seed, steps=steps, precision=precision
    )
    cache = RunCache(folder, framed, settings, hash_weights(found))
    failures = train_waiting(candidates, splits, framings, settings, cache, found)
    candidates = [candidate for candidate in candidates if candidate not in failures]

    trained = cache.gather(candidates, splits)
    baselines = measure_baselines(framings[_WHOLE], framings[_CROPPED])
    experiment = summarise_runs(framed, settings, splits, trained, baselines, failures.values())
    mapped = {candidate.name: trained[candidate.name][0] for candidate in candidates}
    mapped["pixels"] = baselines["pixels"]
    write_experiment(folder, experiment, framings[_CROPPED], splits[0], mapped)
    return experiment


def _require_few_enough(study: Study) -> None:
    if len(study.drawings) > MAX_DRAWINGS:
        raise StudyError(
            f"{study.root}: {len(study.drawings):,} drawings are over the limit of "
            f"{MAX_DRAWINGS:,} for `compare`. Compare on fewer, or `train` each model by itself."
        )


def _frame_each_way(study: Study, candidates: list[Candidate]) -> dict[Framing, FramedStudy]:
    """The study as each model and baseline sees it."""
    if any(candidate.pretrained for candidate in candidates):
        require_references(study)
    framings = {}
    for framing in dict.fromkeys(
        [_CROPPED, _WHOLE, *(candidate.framing for candidate in candidates)]
    ):
        framed = frame_study(study, framing)
        framings[framing] = without_unused_colour(framed) if framing.crop else framed
        study = framed.study  # Without any pictures that were skipped.
    return framings
