"""How far a training has come, kept in a hidden folder of its own in the run."""

import io
import json
import logging
import shutil
import time
import uuid
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np
from filelock import FileLock
from tqdm import tqdm

from logo_embed.errors import RunError
from logo_embed.files import read_arrays, write_durably

History = list[dict[str, float]]

_log = logging.getLogger(__name__)

_FILE = "progress.npz"
_SECONDS_APART = 5.0
_WORK_PER_WRITE = 50  # On a slow disk they come seldom enough to take a fiftieth of the time.


@dataclass(frozen=True, kw_only=True)
class Progress:
    """All that is needed to carry on from a step. Batches follow from the seed and the step."""

    job: dict[str, Any] = field(default_factory=dict)  # What is being trained, and on what.
    after: int = 0  # The run's newest version when it began.
    step: int = 0  # How many are done.
    history: History = field(default_factory=list)
    # The epoch's rows. Mined ones came from weights that have changed since.
    order: np.ndarray = field(default_factory=lambda: np.empty(0, int))
    state: bytes = b""

    def to_bytes(self) -> bytes:
        described = {name: getattr(self, name) for name in ("job", "after", "step", "history")}
        stream, state = io.BytesIO(), np.frombuffer(self.state, "uint8")
        np.savez(stream, described=json.dumps(described).encode(), order=self.order, state=state)
        return stream.getvalue()

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        arrays = read_arrays(io.BytesIO(content))
        described = json.loads(arrays["described"].item())
        return cls(**described, order=arrays["order"], state=arrays["state"].tobytes())


class Checkpoint:
    """One training's folder. Its lock says that the training is alive, and a kill frees it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.step = 0  # That of the progress on disk.
        self._lock = FileLock(folder.with_suffix(".lock"), blocking=False)
        self._due = 0.0
        self._failing = False

    @classmethod
    def new(cls, run: Path) -> Self:
        """One that is not on disk until it keeps something."""
        return cls(run / f".checkpoint-{uuid.uuid4().hex}")

    @classmethod
    def find(cls, run: Path) -> list[Self]:
        return [cls(folder) for folder in sorted(run.glob(f".checkpoint-{'[0-9a-f]' * 32}"))]

    @property
    def due(self) -> bool:
        return time.monotonic() >= self._due

    def claim(self) -> bool:
        """Take the lock, unless a live training has it."""
        with suppress(TimeoutError):
            self._lock.acquire()
        return self._lock.is_locked

    def release(self) -> None:
        self._lock.release(force=True)

    def read(self) -> Progress | None:
        """None if nothing was ever kept. Raises RunError if the file is damaged."""
        try:
            progress = Progress.from_bytes((self.folder / _FILE).read_bytes())
        except FileNotFoundError:
            return None
        except (OSError, ValueError, LookupError, TypeError) as error:
            raise RunError(
                f"{self.folder}: the checkpoint is damaged, and cannot be resumed. Delete it."
            ) from error
        self.step = progress.step
        return progress

    def keep(self, progress: Progress) -> None:
        """Replace the last progress, whole or not at all. A failure is no reason to stop."""
        start, draft = time.monotonic(), self.folder / "draft"
        try:
            self._lock.acquire()
            self.folder.mkdir(exist_ok=True)
            write_durably(draft, progress.to_bytes())
            draft.replace(self.folder / _FILE)
            self.step, self._failing = progress.step, False
        except OSError as error:
            with suppress(OSError):
                draft.unlink()
            if not self._failing:
                with tqdm.external_write_mode():
                    _log.warning(
                        f"{self.folder.parent}: a checkpoint could not be written "
                        f"({error.strerror or error}). Training goes on; mend that before it ends."
                    )
            self._failing = True
        end = time.monotonic()
        self._due = end + max(_SECONDS_APART, _WORK_PER_WRITE * (end - start))

    def remove(self) -> None:
        """Only for one whose lock is held, or that never reached the disk."""
        shutil.rmtree(self.folder, ignore_errors=True)
        self.step = 0
        with suppress(OSError):
            self.folder.with_suffix(".lock").unlink()
        self.release()
