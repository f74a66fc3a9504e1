"""What every objective's model shares: a network, and one step down a loss."""

from typing import Any, NamedTuple, TypeAlias

import keras
import tensorflow as tf

Batch: TypeAlias = tf.Tensor | tuple[Any, ...]  # Pictures, and their brand numbers or Labels.
Measured = tuple[tf.Tensor, tf.Tensor]  # A loss, and the embeddings that it came from.
Logs = dict[str, tf.Tensor]


class Labels(NamedTuple):
    """Each picture's brand number, and its relevance: from 0 to 1 within a brand, or UNRATED."""

    brands: tf.Tensor
    relevance: tf.Tensor | None = None


class Objective(keras.Model):
    """Trains `network`, which may be any Keras model. Calling it gives embeddings.

    Compile it with an optimiser and no loss, then fit it on pictures and brand numbers. It logs
    the `loss`, and the `spread`, the embeddings' total variance, which a collapse takes to 0.
    """

    def __init__(self, network: keras.Model, **options: Any) -> None:
        super().__init__(**options)
        self.network = network
        self.mean_loss = keras.metrics.Mean(name="loss")
        self.mean_spread = keras.metrics.Mean(name="spread")
        self.built = True

    def call(self, pictures: tf.Tensor, training: bool = False) -> tf.Tensor:
        return self.network(pictures, training=training)

    def measure(self, pictures: tf.Tensor, labels: Labels, *, training: bool) -> Measured:
        """The objective's loss on one batch."""
        raise NotImplementedError

    def descend(self, batch: Batch) -> Logs:
        """Take one step of the optimiser."""
        with tf.GradientTape() as tape:
            loss, embeddings = self.measure(*_unpack(batch), training=True)
            loss += sum(self.losses)
            # In float16, small gradients vanish unless the loss is scaled up first.
            scaled = self.optimizer.scale_loss(loss)
        weights = self.trainable_weights
        self.optimizer.apply(tape.gradient(scaled, [w.value for w in weights]), weights)
        return self._log(loss, embeddings)

    def test_step(self, batch: Batch) -> Logs:
        loss, embeddings = self.measure(*_unpack(batch), training=False)
        return self._log(loss + sum(self.losses), embeddings)

    @property
    def metrics(self) -> list[keras.Metric]:
        return [self.mean_loss, self.mean_spread]

    def _log(self, loss: tf.Tensor, embeddings: tf.Tensor) -> Logs:
        self.mean_loss.update_state(loss)
        variances = tf.math.reduce_variance(tf.cast(embeddings, tf.float32), axis=0)
        self.mean_spread.update_state(tf.reduce_sum(variances))
        return {metric.name: metric.result() for metric in self.metrics}


def _unpack(batch: Batch) -> tuple[tf.Tensor, Labels]:
    pictures, labels, weights = keras.utils.unpack_x_y_sample_weight(batch)
    if weights is not None:
        raise ValueError("These objectives take no sample or class weights. Balance the batches.")
    return pictures, Labels(*labels) if isinstance(labels, tuple | list) else Labels(labels)
