"""Which of a run's unfinished trainings to carry on, and which can be cleared away."""

import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from logo_embed.api.jobs import Job, hash_job, list_differences
from logo_embed.errors import RunError
from logo_embed.runs.folders import EXTRAS
from logo_embed.training.checkpoints import Checkpoint, Progress
from logo_embed.training.health import DivergenceError

_log = logging.getLogger(__name__)


@dataclass
class Attempt:
    """One call of `train`. It has only one checkpoint, so two calls can share a run."""

    run: Path
    job: Job
    checkpoint: Checkpoint
    progress: Progress

    def begin(self, *, resume: bool) -> Path | None:
        """Take up a checkpoint or start one. Gives the version if there is nothing left to do."""
        versions = _list_versions(self.run)
        unfinished = _sweep(self.run)
        if resume and self._take_up(unfinished):
            return None
        if resume and (same := [n for n in versions if versions[n] == hash_job(self.job)]):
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
def attempting(run: Path, job: Job) -> Iterator[Attempt]:
    """An attempt whose checkpoint outlives it only if there is something to resume."""
    attempt = Attempt(run, job, Checkpoint.new(run), Progress())
    try:
        yield attempt
        attempt.checkpoint.remove()
    except DivergenceError:
        attempt.checkpoint.remove()  # It would only fail again.
        raise
    finally:
        if step := attempt.checkpoint.step:
            attempt.checkpoint.release()
            _log.warning(f"Training is kept up to step {step:,}. Add --resume to carry on.")
        else:
            attempt.checkpoint.remove()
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
        if progress and hash_job(progress.job) not in _list_versions(run, progress.after).values():
            unfinished[checkpoint] = progress
        elif checkpoint.claim():
            checkpoint.remove()
    return unfinished


def _is_stopped(checkpoint: Checkpoint) -> bool:
    stopped = checkpoint.claim()
    checkpoint.release()
    return stopped


def _list_versions(run: Path, after: int = 0) -> dict[int, str | None]:
    """The hash of each later version's job, by the version's number."""
    jobs = {}
    for file in run.glob(f"[0-9]*/{EXTRAS}/run.json"):
        with suppress(OSError, ValueError, TypeError):
            if (number := int(file.parents[1].name)) > after:
                jobs[number] = dict(json.loads(file.read_bytes())).get("job_sha256")
    return jobs
