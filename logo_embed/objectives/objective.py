"""What every objective's model shares: a network, and one step down a loss."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple, Self

import keras
import tensorflow as tf

from logo_embed.catalogue import Recipe
from logo_embed.networks.replicas import add_up, count_replicas, gather

type Batch = tf.Tensor | tuple[Any, ...]  # Pictures, and their brand numbers or Labels.
Measured = tuple[tf.Tensor, tf.Tensor]  # A loss, and the embeddings that it came from.
Logs = dict[str, tf.Tensor]
Builder = Callable[..., keras.Model]  # One of `networks`, which takes the `size` of its output.

EMBEDDING_SIZE = 32


class Labels(NamedTuple):
    """Each picture's brand number, and its relevance: from 0 to 1 within a brand, or UNRATED."""

    brands: tf.Tensor
    relevance: tf.Tensor | None = None


class Objective(keras.Model):
    """Trains `network`, which may be any Keras model. Calling it gives embeddings.

    Compile it with an optimiser and no loss, then fit it on pictures and brand numbers. It logs
    the `loss`, and the `spread`, the embeddings' total variance, which a collapse takes to 0.
    With loss scaling, it also counts the steps that it `skipped` because they overflowed.
    """

    # Where loss scaling starts. From Keras's 2**15, a short run spends its first steps on halving.
    first_loss_scale = 2.0**13

    def __init__(self, network: keras.Model, **options: Any) -> None:
        super().__init__(**options)
        self.network = network
        self.mean_loss = keras.metrics.Mean(name="loss")
        self.mean_spread = keras.metrics.Mean(name="spread")
        self.skipped = keras.metrics.Sum(name="skipped")
        self.built = True

    @classmethod
    def from_recipe(cls, build: Builder, recipe: Recipe, *, brands: int, seed: int) -> Self:
        """The model that a row of the catalogue means, around the network that `build` makes."""
        raise NotImplementedError

    def networks_to_save(self) -> dict[str, keras.Model]:
        """What is worth keeping after training, by name. "model" gives the embeddings."""
        return {"model": self.network}

    def call(self, pictures: tf.Tensor, training: bool = False) -> tf.Tensor:
        return self.network(pictures, training=training)

    def measure(self, pictures: tf.Tensor, labels: Labels, *, training: bool) -> Measured:
        """The whole batch's loss, from all its labels and this replica's share of its pictures."""
        raise NotImplementedError

    def descend(self, batch: Batch) -> Logs:
        """Take one step of the optimiser."""
        statistics = self.non_trainable_weights if self.scales_loss else []
        before = [tf.identity(statistic.value) for statistic in statistics]
        with tf.GradientTape() as tape:
            loss, embeddings = self.measure(*_unpack(batch), training=True)
            loss += sum(self.losses)
            # In float16, small gradients vanish unless the loss is scaled up first.
            scaled = self.optimizer.scale_loss(loss)
            # Every replica has the whole loss, and the optimiser adds up their gradients.
            if count_replicas() > 1:
                scaled /= count_replicas()
        weights = self.trainable_weights
        gradients = tape.gradient(scaled, [w.value for w in weights])
        if not self.scales_loss:
            self.optimizer.apply(gradients, weights)
            return self._log(loss, embeddings)

        sound = _all_finite([loss, *gradients, *(statistic.value for statistic in statistics)])
        # The optimiser looks only at gradients, and only at one replica's. A NaN makes it skip.
        gradients = [g if g is None else tf.where(sound, g, math.nan) for g in gradients]
        self.optimizer.apply(gradients, weights)
        for statistic, earlier in zip(statistics, before, strict=True):
            statistic.assign(tf.where(sound, statistic.value, earlier))
        counted = tf.cast(sound, tf.float32)
        self.skipped.update_state(1 - counted)
        embeddings = tf.where(sound, embeddings, tf.zeros_like(embeddings))
        return self._log(tf.where(sound, loss, 0), embeddings, counted)

    def test_step(self, batch: Batch) -> Logs:
        loss, embeddings = self.measure(*_unpack(batch), training=False)
        return self._log(loss + sum(self.losses), embeddings)

    @property
    def metrics(self) -> list[keras.Metric]:
        return [self.mean_loss, self.mean_spread, *([self.skipped] if self.scales_loss else [])]

    @property
    def scales_loss(self) -> bool:
        return isinstance(getattr(self, "optimizer", None), keras.optimizers.LossScaleOptimizer)

    def _log(self, loss: tf.Tensor, embeddings: tf.Tensor, weight: tf.Tensor | None = None) -> Logs:
        self.mean_loss.update_state(loss, weight)
        variances = tf.math.reduce_variance(tf.cast(embeddings, tf.float32), axis=0)
        self.mean_spread.update_state(tf.reduce_sum(variances), weight)
        return {metric.name: metric.result() for metric in self.metrics}


def _unpack(batch: Batch) -> tuple[tf.Tensor, Labels]:
    pictures, labels, weights = keras.utils.unpack_x_y_sample_weight(batch)
    if weights is not None:
        raise ValueError("These objectives take no sample or class weights. Balance the batches.")
    parts = labels if isinstance(labels, tuple | list) else [labels]
    return pictures, Labels(*(part if part is None else gather(part) for part in parts))


def _all_finite(tensors: list[tf.Tensor | None]) -> tf.Tensor:
    """Whether they are, on every replica."""
    finite = [tf.reduce_all(tf.math.is_finite(each)) for each in tensors if each is not None]
    return tf.equal(add_up(1 - tf.cast(tf.reduce_all(finite), tf.float32)), 0)
