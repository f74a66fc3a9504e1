"""The training loop."""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import tensorflow as tf

from logo_embed.console import progress_bar
from logo_embed.errors import TrainingError
from logo_embed.objectives.mining import mine_triplets
from logo_embed.objectives.objective import Objective
from logo_embed.training.batches import Batches

History = list[dict[str, float]]

_LEAST_SPREAD = 1e-3  # Of at most 1 for normalised embeddings. Healthy training stays far above it.


class Loop:
    """`fit` without its seconds of tracing. The step is traced once, however often it is run."""

    def __init__(self, model: Objective) -> None:
        self.model = model
        self._take_step = tf.function(model.train_step, autograph=False)
        self._embed = tf.function(model.network, autograph=False)

    def run(self, batches: Batches, steps: int, task: str | None) -> History:
        """Train, under a progress bar if `task` names it, and give each epoch's mean logs.

        Raises TrainingError as soon as the loss is not finite, or an epoch's embeddings all lie at
        one point.
        """
        history: History = []
        # The next batch is drawn while this one trains.
        with ThreadPoolExecutor(1) as drawer, progress_bar(task, steps) as bar:
            for epoch, first in enumerate(range(0, steps, batches.steps_per_epoch)):
                order = batches.shuffle(epoch)
                if batches.recipe.batching == "mined":
                    order = _mine(self._embed, batches, epoch)
                last = min(first + batches.steps_per_epoch, steps) - 1
                self.model.reset_metrics()
                coming = drawer.submit(batches.draw, first, order)
                for step in range(first, last + 1):
                    batch = coming.result()
                    if step < last:
                        coming = drawer.submit(batches.draw, step + 1, order)
                    logs = {name: float(value) for name, value in self._take_step(batch).items()}
                    if not math.isfinite(logs["loss"]):
                        raise TrainingError(
                            f"The loss became {logs['loss']} at step {step + 1} of {steps}, so "
                            "nothing was saved. Try --precision float32, or another --seed."
                        )
                    bar.set_postfix_str(f"loss {logs['loss']:.3f}", refresh=False)
                    bar.update()
                if logs["spread"] < _LEAST_SPREAD:
                    raise TrainingError(
                        f"The embeddings had collapsed to one point by step {last + 1} of {steps}, "
                        "so nothing was saved. Check that the drawings differ, or try another "
                        "--seed."
                    )
                history.append(logs)
        return history


def _mine(embed: Callable[[np.ndarray], tf.Tensor], batches: Batches, epoch: int) -> np.ndarray:
    """The epoch's rows, in threes: anchor, positive, negative."""
    rows = batches.rows
    chunks = np.resize(rows, (math.ceil(len(rows) / batches.size), batches.size))
    embeddings = np.concatenate([embed(batches.pictures[chunk]) for chunk in chunks])[: len(rows)]
    anchors = np.searchsorted(rows, batches.shuffle(epoch)[::3])
    rng = np.random.default_rng([batches.seed, 2, epoch])
    chances = batches.chances(rows)
    triplets = mine_triplets(
        embeddings,
        batches.brands[rows],
        anchors,
        rng,
        margin=batches.recipe.margin,
        weights=None if chances is None else chances / chances.max(),
    )
    return rows[triplets.ravel()]
