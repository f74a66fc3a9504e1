"""`train`: fit a model on a study, measure it, and add it to a run."""

import logging
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Unpack

from logo_embed.analysis.evaluation import Evaluation
from logo_embed.analysis.pixels import evaluate_pixels
from logo_embed.api.studies import PathLike, open_study, require_references
from logo_embed.catalogue import LEVELS, Level, check_seed, check_training, look_up, require_choice
from logo_embed.console import start_tensorflow
from logo_embed.errors import UsageError
from logo_embed.likeness.weights import find_weights, hash_weights
from logo_embed.pictures.framing import Framing
from logo_embed.runs.numbering import prepare_run
from logo_embed.runs.version import require_few_enough
from logo_embed.study.framed import frame_study, without_unused_colour
from logo_embed.study.outputs import require_outside_study
from logo_embed.study.reading import Reading
from logo_embed.training.cluster import Cluster, read_cluster
from logo_embed.training.resuming import describe_job
from logo_embed.training.trainable import choose_training, require_trainable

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
    resume: bool = False,
    sampling: str = "brand",
    beta: float | None = None,
    learn_from: Level | None = None,
    weights: PathLike | None = None,
    **reading: Unpack[Reading],
) -> Trained:
    """Train on a study, or on the built-in one, and add a version to `out` or runs/<model>.

    `holdout` is the share of participants kept out of training, to measure the model on.
    `sampling` is for deeprank and ranknet, and `beta` for beta-vae. `learn_from` and `weights` are
    for the likeness model, as in `score`. `resume` carries on a training that was stopped.

    It uses every GPU, and every machine in TF_CONFIG. Only the first machine saves the version.
    """
    spec, method = look_up(model, recipe, sampling=sampling, beta=beta)
    check_seed(seed)
    check_training(epochs, holdout, precision)
    pretrained = spec.network == "pretrained"
    if learn_from is not None:
        require_choice("level", learn_from, LEVELS)
    if (learn_from or weights) and not pretrained:
        raise UsageError("--learn-from and --weights are only for the likeness model.")
    cluster = read_cluster()
    if spec.objective is None:
        _require_one_machine(model, precision, cluster)
    run = Path("runs", model) if out is None else Path(out)
    if not cluster or cluster.place == 0:
        prepare_run(run)
    with open_study(data, **reading) as study:
        require_outside_study(run, study.root)
        require_few_enough(model, len(study.drawings), study.root)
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

    found = find_weights(weights) if pretrained else None
    start_tensorflow()
    from logo_embed.exporting.saving import Learnt
    from logo_embed.networks.precision import choose_precision
    from logo_embed.training.devices import Devices, find_devices
    from logo_embed.training.pipeline import finish_job, learn_likeness, learn_network
    from logo_embed.training.resuming import Attempt

    devices = find_devices(cluster) if spec.objective else Devices.alone()
    precision = choose_precision(precision) if spec.objective else "float32"
    job = describe_job(
        framed,
        model=model,
        recipe=recipe,
        seed=seed,
        epochs=epochs,
        holdout=float(holdout),
        precision=precision,
        sampling=sampling,
        beta=method.beta if model == "beta-vae" else None,
        learn_from=learn_from,
        weights=hash_weights(found) or None,
    )

    def learn(attempt: Attempt) -> Learnt:
        if found:
            learnt = learn_likeness(framed, trained, seed=seed, asked=learn_from, weights=found)
        else:
            learnt = learn_network(
                model,
                method,
                framed,
                trained,
                seed=seed,
                epochs=epochs,
                precision=precision,
                devices=devices,
                attempt=attempt,
            )
        settings = {"recipe": recipe, **learnt.record["settings"]}
        record = {"seed": seed, "holdout": holdout, **learnt.record, "settings": settings}
        return replace(learnt, record=record)

    path, evaluation = finish_job(run, job, learn, framed, trained, devices=devices, resume=resume)
    return Trained(path=path, evaluation=evaluation, baseline=baseline)


def _require_one_machine(model: str, precision: str, cluster: Cluster | None) -> None:
    """For the models that take no training steps, and so have none to share or to speed up."""
    if cluster:
        raise UsageError(f"{model} has no steps for machines to share. Unset TF_CONFIG.")
    if precision not in ("auto", "float32"):
        _log.warning(f"{model} takes no training steps, so it stays in float32.")
