"""`train`: fit a model on a study, measure it, and add it to a run."""

import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

from logo_embed.analysis.baselines import evaluate_pixels
from logo_embed.analysis.evaluation import Evaluation
from logo_embed.catalogue import Level
from logo_embed.likeness.notes import set_notes_aside
from logo_embed.likeness.weights import find_weights
from logo_embed.pictures.framing import Framing
from logo_embed.process import start_tensorflow
from logo_embed.runs.numbering import prepare_run
from logo_embed.runs.version import require_room
from logo_embed.simulated.writing import study_folder
from logo_embed.study.framed import frame_study, open_study, without_unused_colour
from logo_embed.study.outputs import require_outside_studies
from logo_embed.study.problems import require_references
from logo_embed.study.reading import PathLike, Reading, takes_reading
from logo_embed.study.splits import choose_training, require_trainable
from logo_embed.training.cluster import read_cluster
from logo_embed.training.settings import TrainingSettings

_log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Trained:
    """Where the new version is, and its figures beside the raw pixels' on the same split."""

    path: Path
    evaluation: Evaluation
    baseline: Evaluation


@takes_reading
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
    settings = TrainingSettings(
        model=model,
        recipe=recipe,
        seed=seed,
        epochs=epochs,
        holdout=holdout,
        precision=precision,
        sampling=sampling,
        beta=beta,
        learn_from=learn_from,
        weights=weights,
        cluster=read_cluster(),
    )
    spec, chosen = settings.look_up()
    run = Path("runs", model) if out is None else Path(out)
    if not settings.cluster or settings.cluster.place == 0:
        prepare_run(run)

    with study_folder(data) as root:
        study = open_study(root, **reading)
        require_outside_studies(run, root)
        require_room(model, len(study.drawings), root)
        if spec.pretrained:
            require_references(study)
        found = find_weights(weights) if spec.pretrained else None
        framed = frame_study(study, Framing(side=chosen.side, crop=chosen.crop))
        trained = choose_training(framed, holdout, seed)
        require_trainable(framed, trained, spec, chosen)
        if holdout and (trained == ~framed.blank).all():
            _log.warning("There are too few participants to hold any out.")
        framed = without_unused_colour(framed)
        if spec.pretrained:
            set_notes_aside(framed)
        baseline = evaluate_pixels(framed, trained)

    start_tensorflow()
    from logo_embed.training.pipeline import train_and_save

    path, evaluation = train_and_save(run, settings, framed, trained, found, resume=resume)
    return Trained(path=path, evaluation=evaluation, baseline=baseline)
