"""Take a job from wherever it stopped to one saved version. Importing this imports TensorFlow."""

import json
import logging
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np

from logo_embed.analysis.evaluation import Evaluation, Figures
from logo_embed.arrays import LargeArray
from logo_embed.catalogue import MODELS, Level, Recipe
from logo_embed.exporting.saving import Learnt, save_version
from logo_embed.grades import Grader
from logo_embed.likeness.examples import choose_level, gather_examples
from logo_embed.likeness.features import extract_features
from logo_embed.likeness.learning import add_embedding, learn_grader
from logo_embed.likeness.weights import REPOSITORY
from logo_embed.litert import run_litert
from logo_embed.networks import build_pixels
from logo_embed.networks.portable import export, make_portable
from logo_embed.runs.applying import evaluate_version
from logo_embed.runs.version import read_version
from logo_embed.study.framed import FramedStudy
from logo_embed.training.checkpoints import Progress
from logo_embed.training.devices import Devices
from logo_embed.training.resuming import Attempt, Job, attempting, hash_job, require_agreement
from logo_embed.training.trainer import Trainer

Saved = tuple[Path, Evaluation]

_log = logging.getLogger(__name__)


def finish_job(
    run: Path,
    job: Job,
    learn: Callable[[Attempt], Learnt],
    framed: FramedStudy,
    trained: np.ndarray,
    *,
    devices: Devices,
    resume: bool,
) -> Saved:
    """Only the first machine touches the run, so the others need not share its disk."""

    def begin() -> Saved | None:
        if not (path := attempt.begin(resume=resume)):
            return None
        version = read_version(path)
        return path, evaluate_version(version, framed, version.study_features(framed))

    def save() -> Saved:
        record = {**learnt.record, "job_sha256": hash_job(job)}
        return save_version(run, job["--model"], replace(learnt, record=record), framed, trained)

    with devices.in_contact(), attempting(run, job) as attempt:
        require_agreement(job | {"--resume": resume or None}, devices)
        if saved := _on_first(devices, begin):
            return saved
        if devices.cluster:
            attempt.progress = Progress.from_bytes(devices.ask_first(attempt.progress.to_bytes))
        learnt = learn(attempt)
        saved = _on_first(devices, save)
    assert saved
    return saved


def _on_first(devices: Devices, work: Callable[[], Saved | None]) -> Saved | None:
    """Do the work on the first machine, and give its result on all."""
    if not devices.cluster:
        return work()

    def describe() -> bytes:
        saved = work()
        return json.dumps(saved and [str(saved[0]), asdict(saved[1])]).encode()

    if not (answer := json.loads(devices.ask_first(describe))):
        return None
    path, fields = answer
    if not devices.first:
        _log.info(f"The version is on the first machine, {devices.cluster.addresses[0]}.")
    parts = {part: Figures(**fields[part]) for part in ("training", "held_out")}
    return Path(path), Evaluation(**fields | parts | {"notes": tuple(fields["notes"])})


def learn_network(
    model: str,
    method: Recipe,
    framed: FramedStudy,
    trained: np.ndarray,
    *,
    seed: int,
    epochs: int | None,
    precision: str,
    devices: Devices,
    attempt: Attempt,
) -> Learnt:
    """Train one of the paper's networks. Its features come from the copy that `embed` uses."""
    spec, where = MODELS[model], devices.describe()
    _log.info(f"Training {model} on {_count(framed, trained)}, using {where} in {precision}.")
    rows = np.flatnonzero(trained)
    if spec.objective is None:
        networks, steps, history = {"model": build_pixels()}, 0, []
    else:
        steps = method.count_steps(len(rows), epochs)
        trainer = Trainer(spec, method, framed, steps=steps, precision=precision, devices=devices)
        checkpoint = attempt.checkpoint if devices.first else None
        history = trainer.fit(rows, seed, start=attempt.progress, checkpoint=checkpoint)
        networks = {name: make_portable(network) for name, network in trainer.networks.items()}
    exported, grader = export(networks.pop("model")), None
    if len(framed.references):
        references = run_litert(exported.litert, framed.references)
        grader = Grader(references=references, brands=framed.reference_brands)
    settings = {**asdict(method), "precision": precision, "epochs": len(history), "steps": steps}
    return Learnt(
        exported=exported,
        features=run_litert(exported.litert, framed.pictures),
        grader=grader,
        level="ratings" if method.relevance else "brands" if spec.needs_brands else "nothing",
        record={"settings": settings, "device": where, "history": history},
        other_networks=networks,
    )


def learn_likeness(
    framed: FramedStudy, trained: np.ndarray, *, seed: int, asked: Level | None, weights: Path
) -> Learnt:
    """Learn the grader that `score` learns for each fold, once."""
    exported, features, references = extract_features(framed, weights)
    grader, level = learn_likeness_grader(
        framed, features, references, trained, seed=seed, asked=asked
    )
    return Learnt(
        exported=exported,
        features=features,
        grader=grader,
        level=level,
        record={"settings": {"backbone": REPOSITORY}, "history": []},
    )


def learn_likeness_grader(
    framed: FramedStudy,
    features: LargeArray,
    references: np.ndarray,
    trained: np.ndarray,
    *,
    seed: int,
    asked: Level | None,
) -> tuple[Grader, Level]:
    """A grader that also embeds, and the most that the marked drawings let it learn from."""
    examples, _ = gather_examples(framed, features, references, trained, seed)
    level, notes = choose_level(examples, asked, examples.groups)
    _log.info(" ".join([*notes, f"Learning from {level}, with {_count(framed, trained)}."]))
    blanks = framed.blank & np.isin(framed.groups, examples.groups)
    grader = learn_grader(examples, level, framed.ratings[blanks])
    return add_embedding(grader, examples, level), level


def _count(framed: FramedStudy, trained: np.ndarray) -> str:
    kind = "simulated drawings" if framed.study.simulated else "drawings"
    tone = "" if framed.framing.colour else ", in grey as none has colour"
    return f"{trained.sum():,} of {len(trained):,} {kind}{tone}"
