"""The training loop."""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import tensorflow as tf

from logo_embed.console import progress_bar
from logo_embed.errors import TrainingError
from logo_embed.objectives.mining import mine_triplets
from logo_embed.objectives.objective import Logs, Objective
from logo_embed.training.batches import Batches

History = list[dict[str, float]]

_LEAST_SPREAD = 1e-3  # Of at most 1 for normalised embeddings. Healthy training stays far above it.


def count_steps(batches: Batches, epochs: int | None) -> int:
    """The steps in so many epochs, or in the recipe's own number, kept within its bounds."""
    if epochs is not None:
        return epochs * batches.steps_per_epoch
    return int(np.clip(batches.recipe.epochs * batches.steps_per_epoch, *batches.recipe.steps))


def run_steps(model: Objective, batches: Batches, steps: int) -> History:
    """Train, and give each epoch's mean loss and spread.

    This is `fit` without its seconds of tracing. Raises TrainingError as soon as the loss is not
    finite, or an epoch's embeddings all lie at one point.
    """

    @tf.function(autograph=False)
    def take_step(pictures: tf.Tensor, brands: tf.Tensor) -> Logs:
        return model.train_step((pictures, brands))

    embed = tf.function(model.network, autograph=False)
    history: History = []
    # The next batch is drawn while this one trains.
    with ThreadPoolExecutor(1) as drawer, progress_bar("Training", steps) as bar:
        for epoch, first in enumerate(range(0, steps, batches.steps_per_epoch)):
            order = batches.shuffle(epoch)
            if batches.recipe.sampling == "mined":
                order = _mine(embed, batches, epoch)
            last = min(first + batches.steps_per_epoch, steps) - 1
            model.reset_metrics()
            coming = drawer.submit(batches.draw, first, order)
            for step in range(first, last + 1):
                batch = coming.result()
                if step < last:
                    coming = drawer.submit(batches.draw, step + 1, order)
                logs = {name: float(value) for name, value in take_step(*batch).items()}
                if not math.isfinite(logs["loss"]):
                    raise TrainingError(
                        f"The loss became {logs['loss']} at step {step + 1} of {steps}, so nothing "
                        "was saved. Try --precision float32, or another --seed."
                    )
                bar.set_postfix_str(f"loss {logs['loss']:.3f}", refresh=False)
                bar.update()
            if logs["spread"] < _LEAST_SPREAD:
                raise TrainingError(
                    f"The embeddings had collapsed to one point by step {last + 1} of {steps}, so "
                    "nothing was saved. Check that the drawings differ, or try another --seed."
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
    margin = batches.recipe.margin
    return rows[
        mine_triplets(embeddings, batches.brands[rows], anchors, rng, margin=margin).ravel()
    ]
