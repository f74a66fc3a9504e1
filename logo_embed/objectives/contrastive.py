"""RankNet's objective."""

from typing import Any

import keras
import tensorflow as tf

from logo_embed.objectives.losses import contrastive_loss, given_contrastive_loss
from logo_embed.objectives.objective import Batch, Logs, Measured, Objective


class ContrastiveModel(Objective):
    """Pulls a brand's pictures together, and pushes others out to `margin`, `push` times as hard.

    It takes every pair in a batch. With `mined`, the rows run anchor, positive, negative, and it
    takes the two pairs in each three.
    """

    def __init__(
        self,
        network: keras.Model,
        *,
        margin: float = 0.5,
        push: float = 10,
        mined: bool = False,
        **options: Any,
    ) -> None:
        super().__init__(network, **options)
        self.margin, self.push, self.mined = margin, push, mined

    def measure(self, pictures: tf.Tensor, brands: tf.Tensor, *, training: bool) -> Measured:
        embeddings = self.network(pictures, training=training)
        if self.mined:
            return given_contrastive_loss(embeddings, margin=self.margin), embeddings
        return contrastive_loss(embeddings, brands, margin=self.margin, push=self.push), embeddings

    def train_step(self, batch: Batch) -> Logs:
        return self.descend(batch)
