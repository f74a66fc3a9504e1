"""`train`: fit a model on a study, measure it, and add it to a run."""

import logging
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Unpack

from logo_embed.api.studies import PathLike, Reading, open_study, require_references
from logo_embed.catalogue import LEVELS, Level, check_seed, check_training, look_up, require_choice
from logo_embed.console import start_tensorflow
from logo_embed.errors import UsageError
from logo_embed.grading.baseline import evaluate_pixels
from logo_embed.grading.evaluation import Evaluation
from logo_embed.runs.folders import prepare_run
from logo_embed.runs.pretrained import find_weights
from logo_embed.study.arrays import frame_study, without_unused_colour
from logo_embed.study.framing import Framing
from logo_embed.study.trainable import choose_training, require_trainable

_log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Trained:
    """Where the new version is, and its figures beside the raw pixels' on the same split."""

    path: Path
    evaluation: Evaluation
    baseline: Evaluation


def train(
    model: str,
    *,
    data: PathLike | None = None,
    out: PathLike | None = None,
    recipe: str = "tuned",
    seed: int = 0,
    epochs: int | None = None,
    holdout: float = 0.2,
    precision: str = "auto",
    sampling: str = "brand",
    beta: float | None = None,
    learn_from: Level | None = None,
    weights: PathLike | None = None,
    **reading: Unpack[Reading],
) -> Trained:
    """Train on a study, or on the built-in one, and add a version to `out` or runs/<model>.

    `holdout` is the share of participants kept out of training, to measure the model on.
    `sampling` is for deeprank and ranknet, and `beta` for beta-vae. `learn_from` and `weights` are
    for the likeness model, as in `score`.
    """
    spec, method = look_up(model, recipe, sampling=sampling, beta=beta)
    check_seed(seed)
    check_training(epochs, holdout, precision)
    pretrained = spec.network == "pretrained"
    if learn_from is not None:
        require_choice("level", learn_from, LEVELS)
    if (learn_from or weights) and not pretrained:
        raise UsageError("--learn-from and --weights are only for the likeness model.")
    run = Path("runs", model) if out is None else Path(out)
    prepare_run(run)
    with open_study(data, **reading) as study:
        if pretrained:
            require_references(study)
        framed = frame_study(study, Framing(side=method.side, crop=method.crop))
        trained = choose_training(framed, holdout, seed)
        require_trainable(framed, trained, spec, method)
        if holdout and (trained == ~framed.blank).all():
            _log.warning("There are too few participants to hold any out.")
        if method.crop:
            framed = without_unused_colour(framed)
        baseline = evaluate_pixels(framed, trained)

    start_tensorflow()
    from logo_embed.api.learning import learn_likeness, learn_network
    from logo_embed.api.saving import save_version

    if pretrained:
        found = find_weights(weights)
        learnt = learn_likeness(framed, trained, seed=seed, asked=learn_from, weights=found)
    else:
        learnt = learn_network(
            model, method, framed, trained, seed=seed, epochs=epochs, precision=precision
        )
    settings = {"recipe": recipe, **learnt.record["settings"]}
    record = {"seed": seed, "holdout": holdout, **learnt.record, "settings": settings}
    learnt = replace(learnt, record=record)
    path, evaluation = save_version(run, model, learnt, framed, trained)
    return Trained(path=path, evaluation=evaluation, baseline=baseline)
