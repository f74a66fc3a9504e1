"""Take a job from wherever it stopped to one saved version. Importing this imports TensorFlow."""

import json
import logging
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np

from logo_embed.api.jobs import Job, hash_job, require_agreement
from logo_embed.api.resuming import Attempt, attempting
from logo_embed.api.saving import Learnt, save_version
from logo_embed.grading.evaluation import Evaluation, Figures
from logo_embed.runs.applying import evaluate_version
from logo_embed.runs.version import read_version
from logo_embed.study.arrays import FramedStudy
from logo_embed.training.checkpoints import Progress
from logo_embed.training.devices import Devices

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
