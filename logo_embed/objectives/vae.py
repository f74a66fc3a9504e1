"""The variational autoencoder's objective."""

from typing import Any, Self

import keras
import tensorflow as tf

from logo_embed.catalogue import Recipe
from logo_embed.networks.decoder import build_decoder
from logo_embed.networks.replicas import add_up, gather, own_rows
from logo_embed.objectives.objective import (
    EMBEDDING_SIZE,
    Batch,
    Builder,
    Labels,
    Logs,
    Measured,
    Objective,
)


class VariationalAutoencoder(Objective):
    """Learns to redraw pictures, with values from 0 to 255, through a few noisy numbers.

    `network` gives the latent means and then as many log-variances. `decoder` turns a latent
    vector into the logits of a picture. `beta` weighs the divergence from the prior. Calling the
    model gives the means, normalised.

    Fit it on pictures alone. Brands, if given, are ignored.
    """

    first_loss_scale = 2.0**6  # The loss is a sum over pixels, so its gradients are large.

    def __init__(
        self,
        network: keras.Model,
        decoder: keras.Model,
        *,
        beta: float = 1,
        seed: int = 0,
        **options: Any,
    ) -> None:
        super().__init__(network, **options)
        self.decoder, self.beta = decoder, beta
        self.noise = keras.random.SeedGenerator(seed)

    @classmethod
    def from_recipe(cls, build: Builder, recipe: Recipe, *, brands: int, seed: int) -> Self:
        encoder = build(size=2 * EMBEDDING_SIZE, normalise=False)
        return cls(encoder, build_decoder(size=EMBEDDING_SIZE), beta=recipe.beta, seed=seed)

    def networks_to_save(self) -> dict[str, keras.Model]:
        mean = self.network.output[:, : self.network.output.shape[1] // 2]
        embedding = keras.layers.UnitNormalization(dtype="float32", name="embedding")(mean)
        return {
            "model": keras.Model(self.network.input, embedding),
            "encoder": self.network,
            "decoder": self.decoder,
        }

    def encode(self, pictures: tf.Tensor, training: bool = False) -> list[tf.Tensor]:
        """The latent means and log-variances."""
        latent = tf.cast(self.network(pictures, training=training), tf.float32)
        return tf.split(latent, 2, axis=1)

    def call(self, pictures: tf.Tensor, training: bool = False) -> tf.Tensor:
        return tf.math.l2_normalize(self.encode(pictures, training)[0], axis=1)

    def reconstruct(self, pictures: tf.Tensor) -> tf.Tensor:
        """Redraw pictures from their latent means."""
        return 255 * tf.sigmoid(tf.cast(self.decoder(self.encode(pictures)[0]), tf.float32))

    def measure(self, pictures: tf.Tensor, labels: Labels, *, training: bool) -> Measured:
        mean, log_variance = self.encode(pictures, training)
        means = gather(mean)
        noise = own_rows(
            keras.random.normal(tf.shape(means), dtype="float32", seed=self.noise), mean
        )
        logits = self.decoder(mean + tf.exp(log_variance / 2) * noise, training=training)
        logits = tf.cast(logits, tf.float32)
        # Both terms are sums. With a mean over pixels the prior wins, and the input is ignored.
        error = tf.reduce_sum(tf.nn.softplus(logits) - logits * tf.cast(pictures, tf.float32) / 255)
        divergence = tf.reduce_sum(tf.square(mean) + tf.exp(log_variance) - log_variance - 1) / 2
        total = add_up(error + self.beta * divergence)
        return total / tf.cast(tf.shape(means)[0], tf.float32), means

    def train_step(self, batch: Batch) -> Logs:
        return self.descend(batch)
