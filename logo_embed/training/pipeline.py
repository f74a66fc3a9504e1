"""One training, from a framed study to a saved version. Importing this imports TensorFlow."""

import json
import logging
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import keras
import numpy as np

from logo_embed.analysis.evaluation import Evaluation, Figures
from logo_embed.arrays import LargeArray
from logo_embed.catalogue import Level
from logo_embed.exporting.saving import save_version
from logo_embed.grades import Grader
from logo_embed.likeness.learning import learn_from_study
from logo_embed.likeness.network import load_network
from logo_embed.likeness.observing import observe
from logo_embed.likeness.weights import REPOSITORY
from logo_embed.litert import run_litert
from logo_embed.networks.portable import Exported, export, make_portable
from logo_embed.networks.precision import choose_precision
from logo_embed.networks.replay import replay
from logo_embed.provenance import describe_software, digest
from logo_embed.runs.applying import evaluate_version
from logo_embed.runs.training_drawings import TrainingDrawings
from logo_embed.runs.version import HeldOut, Version, read_version
from logo_embed.study.framed import FramedStudy
from logo_embed.study.splits import SPLIT_PARTS
from logo_embed.training.checkpoints import Progress
from logo_embed.training.devices import Devices, find_devices
from logo_embed.training.resuming import (
    Job,
    TrainingCall,
    checkpointing,
    describe_job,
    require_agreement,
)
from logo_embed.training.settings import TrainingSettings
from logo_embed.training.trainer import Trainer, find_builder

_log = logging.getLogger(__name__)


class Saved(NamedTuple):
    path: Path
    evaluation: Evaluation


@dataclass(frozen=True, kw_only=True)
class _Learnt:
    """What learning made, with its features for all of the study's drawings."""

    exported: Exported
    features: LargeArray
    grader: Grader | None  # None without references.
    level: Level
    settings: Mapping[str, Any]  # These two go into the version's record.
    record: Mapping[str, Any]
    other_networks: Mapping[str, keras.Model] = field(default_factory=dict)


def train_and_save(
    run: Path,
    settings: TrainingSettings,
    framed: FramedStudy,
    trained: np.ndarray,
    weights_file: Path | None,
    *,
    resume: bool,
) -> Saved:
    """Learn from the marked drawings, carrying on if asked, and add the version to the run.

    Every machine of a cluster runs this. Only the first touches the run, so the others need not
    share its disk. `weights_file` is given for the likeness model alone.
    """
    spec, _ = settings.look_up()
    devices = find_devices(settings.cluster) if spec.objective else Devices.alone()
    precision = choose_precision(settings.precision) if spec.objective else "float32"
    settings = replace(settings, precision=precision)
    job, saved = describe_job(settings, framed, weights_file), None

    with devices.in_contact(), checkpointing(run, job) as call:
        require_agreement(job | {"--resume": resume or None}, devices)

        # With `resume`, take up a checkpoint, or stop here if this very job was saved already.
        with devices.sharing_failure():
            if devices.first and (path := call.begin(resume=resume)):
                version = read_version(path)
                saved = Saved(
                    path, evaluate_version(version, framed, version.study_features(framed))
                )
        if saved := _share(saved, devices):
            return saved
        call.progress = Progress.from_bytes(devices.broadcast(call.progress.to_bytes()))

        if weights_file:
            learnt = _learn_likeness(settings, framed, trained, weights_file)
        else:
            learnt = _learn_network(settings, framed, trained, devices, call)

        with devices.sharing_failure():
            if devices.first:
                version = _build_version(settings.model, learnt, framed, trained)
                evaluation = evaluate_version(version, framed, learnt.features)
                version = replace(version, record=_record(settings, job, learnt, evaluation))
                path = save_version(run, version, learnt.exported, learnt.other_networks)
                saved = Saved(path, evaluation)
        saved = _share(saved, devices)
    assert saved
    return saved


def _learn_network(
    settings: TrainingSettings,
    framed: FramedStudy,
    trained: np.ndarray,
    devices: Devices,
    call: TrainingCall,
) -> _Learnt:
    """Train one of the paper's networks. Its features come from the copy that `embed` uses."""
    (spec, recipe), precision, where = settings.look_up(), settings.precision, devices.describe()
    _log.info(
        f"Training {settings.model} on {framed.describe(trained)}, using {where} in {precision}."
    )
    if spec.objective:
        rows = np.flatnonzero(trained)
        steps = recipe.count_steps(len(rows), settings.epochs)
        trainer = Trainer(spec, recipe, framed, steps=steps, precision=precision, devices=devices)
        checkpoint = call.checkpoint if devices.first else None
        history = trainer.fit(rows, settings.seed, start=call.progress, checkpoint=checkpoint)
        networks = {name: make_portable(network) for name, network in trainer.networks.items()}
    else:
        networks, steps, history = {"model": find_builder(spec, recipe)()}, 0, []
    exported, grader = export(networks.pop("model")), None
    if len(framed.references):
        references = run_litert(exported.litert, framed.references)[:]
        grader = Grader(references=references, brands=framed.reference_brands)
    return _Learnt(
        exported=exported,
        features=run_litert(exported.litert, framed.pictures),
        grader=grader,
        level="ratings" if recipe.relevance else "brands" if spec.needs_brands else "nothing",
        settings={**asdict(recipe), "precision": precision, "epochs": len(history), "steps": steps},
        record={"device": where, "history": history},
        other_networks=networks,
    )


def _learn_likeness(
    settings: TrainingSettings, framed: FramedStudy, trained: np.ndarray, weights_file: Path
) -> _Learnt:
    """Learn the grader that `score` learns for each fold, once."""
    # Exact, since a server has no 8-bit arithmetic to match the quick kind.
    litert = load_network(weights_file, framed.framing.side, exact=True)
    observed = observe(framed, litert)
    grader, level = learn_from_study(observed, trained, settings.learn_from, settings.seed)
    return _Learnt(
        exported=replay(litert),
        features=observed.features,
        grader=grader,
        level=level,
        settings={"backbone": REPOSITORY},
        record={"history": [], "flat": framed.study.flat},
    )


def _build_version(
    model: str, learnt: _Learnt, framed: FramedStudy, trained: np.ndarray
) -> Version:
    grader, names = learnt.grader, framed.study.brands
    embeddings = grader.embed_all(learnt.features) if grader else learnt.features[:]
    training = TrainingDrawings.choose(framed, embeddings, trained)
    if grader is None:
        # With no references, each brand's mean drawing stands in, so a server can name brands.
        places, brands = np.unique(training.brands, return_inverse=True)
        names, training = tuple(names[i] for i in places), replace(training, brands=brands)
        grader = Grader(references=training.average_by_brand(), brands=np.arange(len(names)))
    return Version(
        model=model,
        level=learnt.level,
        simulated=framed.study.simulated,
        brands=names,
        framing=framed.framing,
        litert=learnt.exported.litert,
        grader=grader,
        training=training,
        training_brands=names,
        held_out=HeldOut.choose(framed, learnt.features, trained, grader, names),
        record={},
    )


def _record(
    settings: TrainingSettings, job: Job, learnt: _Learnt, evaluation: Evaluation
) -> dict[str, Any]:
    """How a version came about, for its run.json."""
    return {
        "seed": settings.seed,
        "holdout": settings.holdout,
        "settings": {"recipe": settings.recipe, **learnt.settings},
        **learnt.record,
        "job_sha256": digest(job),
        "libraries": describe_software(),
        # The notes may name files, which a version never does.
        "figures": asdict(replace(evaluation, notes=())),
    }


def _share(saved: Saved | None, devices: Devices) -> Saved | None:
    """What the first machine has, on every machine."""
    message = json.dumps(saved and [str(saved.path), asdict(saved.evaluation)])
    answer = json.loads(devices.broadcast(message.encode()))
    if devices.first or not answer:
        return saved
    assert devices.cluster
    _log.info(f"The version is on the first machine, {devices.cluster.addresses[0]}.")
    path, fields = answer
    parts = {part: Figures(**fields[part]) for part in SPLIT_PARTS}
    return Saved(Path(path), Evaluation(**fields | parts | {"notes": tuple(fields["notes"])}))
