"""The training loop, the checks that notice when it has gone wrong, and the state that it keeps."""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import tensorflow as tf

from logo_embed.console import progress_bar
from logo_embed.errors import TrainingError
from logo_embed.networks.precision import TRUE_FLOAT32
from logo_embed.objectives.mining import mine_triplets
from logo_embed.objectives.objective import Batch, Logs, Objective
from logo_embed.training.batches import Batches
from logo_embed.training.checkpoints import Checkpoint, History, Progress
from logo_embed.training.devices import Devices
from logo_embed.training.signals import postponing_stops

_MINING_BAND = 0.2  # The paper's alpha, in squared distance. RankNet's own margin is not squared.

_LEAST_SPREAD = 1e-3  # Of at most 1 for normalised embeddings. Healthy training stays far above it.
_LEAST_SCALE = 2**-4  # Each overflow halves the loss scale. This low, scaling is not the cure.


class DivergenceError(TrainingError):
    """The same settings would fail in the same way, so there is nothing to resume."""


class Loop:
    """`fit` without its seconds of tracing. The step is traced once, however often it is run."""

    def __init__(self, model: Objective, devices: Devices) -> None:
        self.model, self.devices = model, devices
        step = model.train_step if devices.replicas == 1 else self._step_together
        self.take_step = tf.function(step, autograph=False, jit_compile=model.jit_compile or None)
        self._embed = tf.function(model.network, autograph=False)

    def run(
        self,
        batches: Batches,
        steps: int,
        task: str | None,
        start: Progress | None = None,
        checkpoint: Checkpoint | None = None,
    ) -> History:
        """Train, under a progress bar if `task` names it, and give each epoch's mean logs.

        It carries on from `start`, and tells `checkpoint` how far it is: now and then, on Ctrl-C
        and at the end. Raises DivergenceError as soon as training has gone wrong.
        """
        start = start or Progress()
        if start.step:
            write_state(self.model, start.state)
        history, order, coming = list(start.history), start.order, None
        with (
            TRUE_FLOAT32,
            postponing_stops() as stopping,
            ThreadPoolExecutor(1) as prefetcher,
            progress_bar(task, steps, done=start.step) as bar,
        ):
            for step in range(start.step, steps):
                epoch, place = divmod(step, batches.steps_per_epoch)
                if place == 0:
                    order = self._order(batches, epoch)
                    self.model.reset_metrics()
                batch = coming.result() if coming else batches.draw(step, order)
                done = step + 1
                ends_epoch = done == steps or done % batches.steps_per_epoch == 0
                # The next batch is drawn while this one trains.
                coming = None if ends_epoch else prefetcher.submit(batches.draw, done, order)
                logs = {name: float(value) for name, value in self.take_step(batch).items()}
                check_step(logs, done, steps)
                if self.model.scales_loss:
                    self._allow_for_skips([*history, logs], done)
                if ends_epoch and logs.get("skipped") == place + 1:
                    history.append({"skipped": logs["skipped"]})
                elif ends_epoch:
                    check_epoch(logs, done, steps)
                    history.append(logs)
                bar.set_postfix_str(f"loss {logs['loss']:.3f}", refresh=False)
                bar.update()
                stop = bool(stopping)
                if checkpoint and (stop or done == steps or checkpoint.due):
                    now = replace(start, step=done, history=history, order=order)
                    checkpoint.keep(replace(now, state=read_state(self.model)))
                if stop:
                    break
        return history

    def _step_together(self, batch: Batch) -> Logs:
        """Every machine draws the whole batch, and each replica takes its share."""
        strategy, replicas = self.devices.strategy, self.devices.replicas

        def cut(rows: tf.Tensor | None) -> tf.Tensor | None:
            if rows is None:
                return None
            place = tf.distribute.get_replica_context().replica_id_in_sync_group
            count = rows.shape[0]
            return rows[count * place // replicas : count * (place + 1) // replicas]

        def step() -> Logs:
            return self.model.train_step(tf.nest.map_structure(cut, batch))

        logs = strategy.run(tf.autograph.experimental.do_not_convert(step))
        return strategy.experimental_local_results(logs)[0]

    def _order(self, batches: Batches, epoch: int) -> np.ndarray:
        if batches.recipe.batching != "mined":
            return batches.shuffle(epoch)
        # Machines that round differently would each mine triplets of their own.
        mined = _mine(self._embed, batches, epoch).tobytes() if self.devices.first else b""
        return np.frombuffer(self.devices.broadcast(mined), batches.rows.dtype)

    def _allow_for_skips(self, history: History, done: int) -> None:
        optimiser = self.model.optimizer
        # It does not count skipped steps, so its learning rate would lag and never reach zero.
        optimiser.iterations.assign(done)
        if optimiser.dynamic_scale.numpy() < _LEAST_SCALE:
            raise overflowed(history, done)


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
        margin=_MINING_BAND,
        weights=None if chances is None else chances / chances.max(),
    )
    return rows[triplets.ravel()]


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


def read_state(model: Objective) -> bytes:
    """All that training changes: weights, random streams, logs and the optimiser's memory.

    Every replica holds the same, so a state moves freely between one device and several.
    """
    return b"".join(copies[0].numpy().tobytes() for copies in _list_variables(model))


def write_state(model: Objective, state: bytes) -> None:
    variables = _list_variables(model)
    sizes = [copies[0].shape.num_elements() * copies[0].dtype.size for copies in variables]
    if sum(sizes) != len(state):
        raise TrainingError(
            "The checkpoint was made with other libraries, and does not fit the network. "
            "Leave out --resume to start again."
        )
    parts = np.split(np.frombuffer(state, "uint8"), np.cumsum(sizes)[:-1])
    for copies, part in zip(variables, parts, strict=True):
        for copy in copies:
            copy.assign(part.view(copy.dtype.as_numpy_dtype).reshape(copy.shape))


def _list_variables(model: Objective) -> list[tuple[tf.Variable, ...]]:
    """Each variable's copies on this machine. Using them directly involves no other machine."""
    variables = [*model.variables, *model.metrics_variables, *model.optimizer.variables]
    return [model.distribute_strategy.experimental_local_results(v.value) for v in variables]
