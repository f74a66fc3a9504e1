"""`compare`: the paper's whole experiment, and what it lacks."""

import itertools
from collections.abc import Iterable
from pathlib import Path
from typing import Unpack

from logo_embed.analysis.baselines import WHOLE, grade_by_gradients, grade_by_ink, grade_by_pixels
from logo_embed.catalogue import (
    PAPER_MODELS,
    PIXELS,
    RECIPES,
    check_seed,
    check_training,
    require_choice,
)
from logo_embed.errors import UsageError
from logo_embed.experiment.cache import RunCache
from logo_embed.experiment.plan import (
    MAX_DRAWINGS,
    MAX_RUNS,
    Settings,
    count_shared_steps,
    fit_holdout,
    frame_each_way,
    list_candidates,
    plan_rounds,
)
from logo_embed.experiment.results import Experiment, summarise_runs
from logo_embed.likeness.weights import find_weights
from logo_embed.pictures.framing import Framing
from logo_embed.process import start_tensorflow
from logo_embed.simulated.writing import study_folder
from logo_embed.study.framed import open_study
from logo_embed.study.outputs import check_results_folder
from logo_embed.study.problems import require_few_enough, require_references
from logo_embed.study.reading import PathLike, Reading, takes_reading
from logo_embed.study.splits import require_trainable


@takes_reading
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
    from logo_embed.report.compare_files import COMPARE_FILES, write_experiment

    require_choice("recipe", recipe, RECIPES)
    names = models.split(",") if isinstance(models, str) else models
    candidates = list_candidates(names, recipe, sampling, beta)
    check_seed(seed)
    check_training(epochs, holdout, precision)
    if not 1 <= runs <= MAX_RUNS:
        raise UsageError(f"The runs must be from 1 to {MAX_RUNS:,}, not {runs}.")

    folder, found = Path(out), None
    with study_folder(data) as root:
        study = open_study(root, **reading)
        check_results_folder(folder, study, COMPARE_FILES)
        require_few_enough(root, len(study.drawings), MAX_DRAWINGS, "`compare`")
        if any(candidate.spec.pretrained for candidate in candidates):
            require_references(study)
            found = find_weights(weights)
        framings = frame_each_way(study, candidates)
    cropped, whole = framings[Framing()], framings[WHOLE]
    framed = cropped if recipe == "tuned" else whole
    holdout = fit_holdout(framed, holdout)
    rounds = plan_rounds(framed, runs, holdout, seed)
    splits = [each.split for each in rounds]
    for candidate, split in itertools.product(candidates, splits):
        require_trainable(framed, split.trained, candidate.spec, candidate.recipe)

    start_tensorflow()
    from logo_embed.experiment.runner import train_candidates
    from logo_embed.networks.precision import choose_precision

    steps, precision = count_shared_steps(recipe, splits[0], epochs), choose_precision(precision)
    settings = Settings(
        recipe=recipe, runs=runs, holdout=holdout, seed=seed, steps=steps, precision=precision
    )
    cache = RunCache(folder, framed, settings, found)
    trained, failures = train_candidates(candidates, rounds, framings, settings, cache, found)
    baselines = {
        PIXELS: grade_by_pixels(whole),
        "hog": grade_by_gradients(cropped),
        "ink": grade_by_ink(cropped),
    }
    experiment = summarise_runs(framed, settings, splits, trained, baselines, failures)
    mapped = {each.name: trained[each.name][0] for each in candidates if each.name in trained}
    write_experiment(folder, experiment, cropped, splits[0], mapped | {PIXELS: baselines[PIXELS]})
    return experiment
