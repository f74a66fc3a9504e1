"""`train`: fit a model on a study, measure it, and add it to a run."""

import logging
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Unpack

import numpy as np

from logo_embed.api.studies import PathLike, Reading, open_study, require_references
from logo_embed.catalogue import LEVELS, PRECISIONS, Level, check_seed, look_up, require_choice
from logo_embed.console import start_tensorflow
from logo_embed.errors import StudyError, UsageError
from logo_embed.grading.baseline import evaluate_pixels
from logo_embed.grading.evaluation import Evaluation
from logo_embed.runs.folders import prepare_run
from logo_embed.runs.pretrained import find_weights
from logo_embed.study.arrays import FramedStudy, frame_study, without_unused_colour
from logo_embed.study.framing import Framing
from logo_embed.study.splits import hold_out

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
    learn_from: Level | None = None,
    weights: PathLike | None = None,
    **reading: Unpack[Reading],
) -> Trained:
    """Train on a study, or on the built-in one, and add a version to `out` or runs/<model>.

    `holdout` is the share of participants kept out of training, to measure the model on.
    `learn_from` and `weights` are for the likeness model, as in `score`.
    """
    spec, method = look_up(model, recipe)
    require_choice("precision", precision, PRECISIONS)
    _check_numbers(seed, epochs, holdout)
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
        trained = _choose_training(framed, holdout, seed, needs_brands=spec.needs_brands)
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
            model, recipe, framed, trained, seed=seed, epochs=epochs, precision=precision
        )
    learnt = replace(learnt, record={"seed": seed, "holdout": holdout, **learnt.record})
    path, evaluation = save_version(run, model, learnt, framed, trained)
    return Trained(path=path, evaluation=evaluation, baseline=baseline)


def _check_numbers(seed: int, epochs: int | None, holdout: float) -> None:
    check_seed(seed)
    if epochs is not None and epochs < 1:
        raise UsageError(f"The epochs must be 1 or more, not {epochs}.")
    if not 0 <= holdout < 1:
        raise UsageError(f"The holdout is a share, from 0 up to but not 1, so not {holdout}.")


def _choose_training(
    framed: FramedStudy, holdout: float, seed: int, *, needs_brands: bool
) -> np.ndarray:
    """Mark the drawings to train on: not blank, and not a held-out participant's."""
    drawn, root = ~framed.blank, framed.study.root
    if drawn.sum() < 2:
        raise StudyError(f"{root}: training needs at least two drawings that are not blank.")
    if needs_brands and len(np.unique(framed.brands[drawn])) < 2:
        raise StudyError(
            f"{root}: this model learns by telling brands apart, and only one brand has drawings. "
            "Add another, or train likeness or the vae."
        )
    trained = drawn.copy()
    trained[drawn] = ~hold_out(framed.groups[drawn], framed.brands[drawn], holdout, seed)
    if holdout and (trained == drawn).all():
        _log.warning("There are too few participants to hold any out.")
    return trained
