"""Train one of the catalogue's networks on part of a study."""

import pkgutil
import time
from dataclasses import dataclass, field
from functools import partial

import keras
import numpy as np
import tensorflow as tf

from logo_embed.catalogue import ModelSpec, Recipe
from logo_embed.errors import TrainingError
from logo_embed.metrics.scales import standings
from logo_embed.networks.precision import building_in
from logo_embed.objectives.distances import UNRATED
from logo_embed.objectives.objective import Builder, Objective
from logo_embed.study.framed import FramedStudy
from logo_embed.training.batches import Batches
from logo_embed.training.checkpoints import Checkpoint, History, Progress
from logo_embed.training.devices import Devices, find_devices
from logo_embed.training.loop import Loop, overflowed, read_state, write_state
from logo_embed.training.muon import Muon

_TIMED_STEPS = 12

_WARM_UP = 0.08
_STEPS_TO_DOUBLE_SCALE = 200


@dataclass
class Trainer:
    """Trains a network from scratch, on any split and as often as asked, tracing it only once.

    By default it uses all of this machine's GPUs, and XLA if there is just one.
    """

    spec: ModelSpec
    recipe: Recipe
    framed: FramedStudy
    steps: int = field(kw_only=True)
    precision: str = field(kw_only=True)
    devices: Devices = field(default_factory=find_devices, kw_only=True)
    xla: bool | None = field(default=None, kw_only=True)
    _loop: Loop | None = None

    def fit(
        self,
        rows: np.ndarray,
        seed: int,
        task: str = "Training",
        *,
        start: Progress | None = None,
        checkpoint: Checkpoint | None = None,
    ) -> History:
        """Train on `rows` of the drawings, in rising order. One seed gives one model."""
        loop = self._restart(seed)
        history = loop.run(self._batches(rows, seed), self.steps, task, start, checkpoint)
        if not any("loss" in logs for logs in history):
            raise overflowed(history, self.steps)
        return history

    def warm_up(self, rows: np.ndarray) -> Loop:
        """Trace and compile the step now, so that no `fit` has to."""
        loop = self._restart(0)
        loop.run(self._batches(rows, 0), 1, None)
        return loop

    def estimate_seconds(self, rows: np.ndarray) -> float:
        """How long `fit` should take, going by a few steps."""
        loop, steps = self.warm_up(rows), min(self.steps - 1, _TIMED_STEPS) or 1
        start = time.perf_counter()
        loop.run(self._batches(rows, 0), steps, None)
        return (time.perf_counter() - start) * self.steps / steps

    @property
    def networks(self) -> dict[str, keras.Model]:
        """What the last `fit` trained, by name. "model" gives the embeddings."""
        assert self._loop
        model = self._loop.model
        if self.devices.replicas > 1:
            # A copy that knows of no other device.
            model = self._assemble(0)
            write_state(model, read_state(self._loop.model))
        return model.networks_to_save()

    def _restart(self, seed: int) -> Loop:
        if self._loop:
            write_state(self._loop.model, read_state(self._assemble(seed)))
            return self._loop
        if self.devices.replicas > self.recipe.batch_size:
            raise TrainingError(
                f"A batch of {self.recipe.batch_size} pictures cannot be shared among "
                f"{self.devices.replicas} devices. Use fewer."
            )
        with self.devices.strategy.scope():
            self._loop = Loop(self._assemble(seed), self.devices)
        return self._loop

    def _assemble(self, seed: int) -> Objective:
        brands = len(self.framed.study.brands)
        with building_in(self.precision):
            return assemble(
                self.spec,
                self.recipe,
                brands=brands,
                colour=self.framed.framing.colour,
                steps=self.steps,
                seed=seed,
                xla=self.xla,
            )

    def _batches(self, rows: np.ndarray, seed: int) -> Batches:
        framed = self.framed
        return Batches(
            pictures=framed.pictures,
            brands=framed.brands,
            rows=rows,
            references=framed.references,
            reference_brands=framed.reference_brands,
            colour=framed.framing.colour,
            recipe=self.recipe,
            seed=seed,
            relevance=_measure_relevance(framed, rows) if self.recipe.relevance else None,
        )


class WarmUpThenDecay(keras.optimizers.schedules.LearningRateSchedule):
    """Rises in a straight line to `peak`, then falls in one to zero at the last step."""

    def __init__(self, peak: float, steps: int) -> None:
        self.peak, self.steps = peak, steps

    def __call__(self, step: tf.Tensor) -> tf.Tensor:
        done = (tf.cast(step, tf.float32) + 0.5) / self.steps
        return self.peak * tf.minimum(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))


def assemble(
    spec: ModelSpec,
    recipe: Recipe,
    *,
    brands: int,
    steps: int,
    seed: int,
    colour: bool = True,
    xla: bool | None = None,
) -> Objective:
    """Build and compile a model, with weights that depend on the seed alone.

    Unless `xla` says, Keras chooses it for a single GPU, and not for several or for a CPU.
    """
    keras.utils.set_random_seed(seed)
    assert spec.objective
    objective = pkgutil.resolve_name(spec.objective.model)
    build = partial(find_builder(spec, recipe), colour=colour)
    model = objective.from_recipe(build, recipe, brands=brands, seed=seed)
    kind = Muon if recipe.optimiser == "muon" else keras.optimizers.Adam
    optimiser = kind(WarmUpThenDecay(recipe.rate, steps))
    if model.compute_dtype == "float16":
        scale = model.first_loss_scale
        optimiser = keras.optimizers.LossScaleOptimizer(optimiser, scale, _STEPS_TO_DOUBLE_SCALE)
    model.compile(optimiser, jit_compile="auto" if xla is None else xla)
    model.optimizer.build(model.trainable_weights)
    return model


def find_builder(spec: ModelSpec, recipe: Recipe) -> Builder:
    """What builds the model's network, with the recipe's dropout if that has any."""
    assert spec.network
    build = pkgutil.resolve_name(spec.network)
    return partial(build, dropout=recipe.dropout) if recipe.dropout else build


def _measure_relevance(framed: FramedStudy, rows: np.ndarray) -> np.ndarray:
    """Each of these drawings' standing among them in its brand, whatever the ratings' scale."""
    relevance = np.full(len(framed.ratings), np.nan, "float32")
    relevance[rows] = standings(framed.ratings[rows], framed.brands[rows])
    return np.nan_to_num(relevance, nan=UNRATED)
