"""Notice when training has gone wrong."""

import math

from logo_embed.errors import TrainingError
from logo_embed.training.checkpoints import History

_LEAST_SPREAD = 1e-3  # Of at most 1 for normalised embeddings. Healthy training stays far above it.
LEAST_SCALE = 2**-4  # Each overflow halves the loss scale. This low, scaling is not the cure.


class DivergenceError(TrainingError):
    """The same settings would fail in the same way, so there is nothing to resume."""


def check_step(logs: dict[str, float], step: int, steps: int) -> None:
    """Raise DivergenceError for a loss that is not finite. A skipped step's is never logged."""
    if not math.isfinite(logs["loss"]):
        raise DivergenceError(
            f"The loss became {logs['loss']} at step {step} of {steps}, so nothing was saved. "
            "Try --precision float32, or another --seed."
        )


def check_epoch(logs: dict[str, float], step: int, steps: int) -> None:
    """Raise DivergenceError if the epoch's embeddings all lay at one point."""
    if logs["spread"] < _LEAST_SPREAD:
        raise DivergenceError(
            f"The embeddings had collapsed to one point by step {step} of {steps}, so nothing was "
            "saved. Check that the drawings differ, or try another --seed."
        )


def overflowed(history: History, step: int) -> DivergenceError:
    """The failure to raise when skipping steps has not helped."""
    skipped = sum(logs["skipped"] for logs in history)
    return DivergenceError(
        f"Float16 overflowed in {skipped:.0f} of the first {step} steps, so nothing was saved. "
        "Try --precision mixed_bfloat16 or float32."
    )
