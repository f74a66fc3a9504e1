"""DeepRank's objective."""

from typing import Any

import keras
import tensorflow as tf

from logo_embed.objectives.losses import given_triplet_loss, semi_hard_triplet_loss
from logo_embed.objectives.objective import Batch, Logs, Measured, Objective


class TripletModel(Objective):
    """Keeps each picture nearer to its own brand than to any other, by `margin`.

    It mines semi-hard triplets in each batch. With `mined`, the rows of a batch already run
    anchor, positive, negative.
    """

    def __init__(
        self, network: keras.Model, *, margin: float = 0.2, mined: bool = False, **options: Any
    ) -> None:
        super().__init__(network, **options)
        self.margin, self.mined = margin, mined

    def measure(self, pictures: tf.Tensor, brands: tf.Tensor, *, training: bool) -> Measured:
        embeddings = self.network(pictures, training=training)
        if self.mined:
            return given_triplet_loss(embeddings, margin=self.margin), embeddings
        return semi_hard_triplet_loss(embeddings, brands, margin=self.margin), embeddings

    def train_step(self, batch: Batch) -> Logs:
        return self.descend(batch)
