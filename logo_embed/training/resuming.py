"""What makes two trainings the same job, and which unfinished one to carry on or clear away."""

import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from logo_embed.errors import RunError, TrainingError
from logo_embed.likeness.weights import digest_weights
from logo_embed.provenance import describe_code, digest
from logo_embed.runs.version import list_jobs
from logo_embed.study.framed import FramedStudy
from logo_embed.training.checkpoints import Checkpoint, Progress
from logo_embed.training.devices import Devices
from logo_embed.training.loop import DivergenceError
from logo_embed.training.settings import TrainingSettings

Job = dict[
    str, Any
]  # Settings by the names that users know, and a digest of each part of the study.

_log = logging.getLogger(__name__)


def describe_job(settings: TrainingSettings, framed: FramedStudy, weights: Path | None) -> Job:
    """It goes by what the study and the weights hold, so they may move."""
    spec, recipe = settings.look_up()
    values = vars(settings) | {
        "holdout": float(settings.holdout),
        "beta": recipe.beta if spec.takes_beta else None,
        "weights": digest_weights(weights)[:16] if weights else None,
        "flat": framed.study.flat if weights else None,
    }
    options = {f"--{n.replace('_', '-')}": v for n, v in values.items() if n != "cluster"}
    return {**options, "logo-embed": describe_code(), "study": framed.digest_parts()}


def list_differences(one: Job, other: Job, wording: str) -> list[str]:
    """`wording` has places for a setting's two values, as in "was {} and is now {}"."""
    found = [
        f"{name} {wording.format(*map(_show, (one.get(name), other[name])))}"
        for name in other
        if name != "study" and one.get(name) != other[name]
    ]
    parts = [part for part, value in other["study"].items() if one["study"].get(part) != value]
    # Only the first is named, since one more drawing changes the brands and ratings too.
    return found + [f"the study's {part} differ" for part in parts[:1]]


def require_agreement(job: Job, devices: Devices) -> None:
    """Raise TrainingError on every machine, unless all were given the same job."""
    if not devices.cluster:
        return
    own = job | {
        "the number of GPUs": len(tf.config.get_visible_devices("GPU")),
        "TensorFlow": tf.__version__,
        "Keras": keras.__version__,
        "NumPy": np.__version__,
    }
    first, *others = map(json.loads, devices.exchange(json.dumps(own).encode()))
    leader, *addresses = devices.cluster.addresses
    for address, other in zip(addresses, others, strict=True):
        if found := list_differences(first, other, "is {} on one and {} on the other"):
            raise TrainingError(
                f"{leader} and {address} cannot train together: {'; '.join(found)}. "
                "Give every machine the same study and the same command."
            )


def _show(value: object) -> str:
    return "left out" if value is None else str(value)


@dataclass
class TrainingCall:
    """One call of `train`. It has only one checkpoint, so two calls can share a run."""

    run: Path
    job: Job
    checkpoint: Checkpoint
    progress: Progress

    def begin(self, *, resume: bool) -> Path | None:
        """Take up a checkpoint or start one. Gives the version if there is nothing left to do."""
        versions = list_jobs(self.run)
        unfinished = _sweep(self.run)
        if resume and self._take_up(unfinished):
            return None
        if resume and (same := [n for n in versions if versions[n] == digest(self.job)]):
            version = self.run / str(max(same))
            _log.info(f"There is nothing to resume: this training finished, as {version}.")
            return version
        stopped = {each: progress for each, progress in unfinished.items() if _is_stopped(each)}
        if resume:
            self._refuse(list(stopped.values()))
            _log.info(f"{self.run}: there is nothing to resume, so training starts afresh.")
        for checkpoint, progress in stopped.items():
            if not progress.step and checkpoint.claim():
                checkpoint.remove()
                continue
            fate = (
                "Add --resume to carry it on. It is kept until this one is saved."
                if progress.job == self.job
                else "It is kept: repeat its command with --resume, or delete that folder."
            )
            _log.warning(
                f"{checkpoint.folder}: an earlier training stopped after step {progress.step:,}. "
                + fate
            )
        self.progress = Progress(job=self.job, after=max(versions, default=0))
        self.checkpoint.keep(self.progress)
        return None

    def _take_up(self, unfinished: dict[Checkpoint, Progress]) -> bool:
        same = [each for each in unfinished if unfinished[each].job == self.job]
        for checkpoint in sorted(same, key=lambda each: -each.step):
            if checkpoint.claim():
                self.checkpoint, self.progress = checkpoint, unfinished[checkpoint]
                _log.info(f"Resuming after step {self.progress.step:,}.")
                return True
        if same:
            raise RunError(
                f"{self.run}: this training is still going on in another process. "
                "Wait for it, or stop it and then resume."
            )
        return False

    def _refuse(self, stopped: list[Progress]) -> None:
        changes = [list_differences(p.job, self.job, "was {} and is now {}") for p in stopped]
        if changes:
            fewest = min(changes, key=len)
            raise RunError(
                f"{self.run}: the unfinished training cannot be resumed, because "
                f"{'; '.join(fewest)}. Put that back, or leave out --resume to "
                "start afresh."
            )


@contextmanager
def checkpointing(run: Path, job: Job) -> Iterator[TrainingCall]:
    """A call whose checkpoint outlives it only if there is something to resume."""
    call = TrainingCall(run, job, Checkpoint.new(run), Progress())
    try:
        yield call
        call.checkpoint.remove()
    except DivergenceError:
        call.checkpoint.remove()  # It would only fail again.
        raise
    finally:
        if step := call.checkpoint.step:
            call.checkpoint.release()
            _log.warning(f"Training is kept up to step {step:,}. Add --resume to carry on.")
        else:
            call.checkpoint.remove()
    _sweep(run, quiet=True)


def _sweep(run: Path, *, quiet: bool = False) -> dict[Checkpoint, Progress]:
    """Remove the checkpoints that hold nothing, or whose job was saved since. Gives the rest."""
    unfinished = {}
    for checkpoint in Checkpoint.find(run):
        try:
            progress = checkpoint.read()
        except RunError as error:
            if not quiet:
                _log.warning(str(error))
            continue
        if progress and not _was_saved(progress, run):
            unfinished[checkpoint] = progress
        elif checkpoint.claim():
            checkpoint.remove()
    return unfinished


def _was_saved(progress: Progress, run: Path) -> bool:
    """Whether a version of its job has been added since it began."""
    return any(
        n > progress.after and job == digest(progress.job) for n, job in list_jobs(run).items()
    )


def _is_stopped(checkpoint: Checkpoint) -> bool:
    stopped = checkpoint.claim()
    checkpoint.release()
    return stopped
