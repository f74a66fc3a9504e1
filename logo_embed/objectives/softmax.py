"""The objective of ConvNet and VisNet."""

from typing import Any, Self

import keras
import tensorflow as tf

from logo_embed.catalogue import Recipe
from logo_embed.networks.replicas import gather
from logo_embed.objectives.objective import (
    EMBEDDING_SIZE,
    Batch,
    Builder,
    Labels,
    Logs,
    Measured,
    Objective,
)


class SoftmaxModel(Objective):
    """Names each picture's brand from its embedding, by cross-entropy.

    With a `scale`, the logits are that many times the cosines to one direction for each brand.
    Without, they are an ordinary dense layer's. A picture of brand -1 should favour none.
    """

    def __init__(
        self,
        network: keras.Model,
        brands: int,
        *,
        scale: float | None = 10,
        smoothing: float = 0.1,
        **options: Any,
    ) -> None:
        super().__init__(network, **options)
        self.brands, self.scale, self.smoothing = brands, scale, smoothing
        self.classifier = keras.layers.Dense(brands, use_bias=scale is None, dtype="float32")
        self.classifier.build(network.output_shape)

    @classmethod
    def from_recipe(cls, build: Builder, recipe: Recipe, *, brands: int, seed: int) -> Self:
        network = build(size=EMBEDDING_SIZE)
        return cls(network, brands, scale=recipe.scale, smoothing=recipe.smoothing)

    def measure(self, pictures: tf.Tensor, labels: Labels, *, training: bool) -> Measured:
        embeddings = gather(self.network(pictures, training=training))
        logits = self.classifier(embeddings)
        if self.scale is not None:
            logits *= self.scale / tf.norm(self.classifier.kernel.value, axis=0)
        targets = tf.one_hot(tf.reshape(tf.cast(labels.brands, tf.int32), [-1]), self.brands)
        targets *= 1 - self.smoothing
        targets += (1 - tf.reduce_sum(targets, axis=1, keepdims=True)) / self.brands
        surprise = -tf.reduce_sum(targets * tf.nn.log_softmax(logits), axis=1)
        return tf.reduce_mean(surprise), embeddings

    def train_step(self, batch: Batch) -> Logs:
        return self.descend(batch)
