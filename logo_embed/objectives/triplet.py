"""DeepRank's objective."""

from typing import Any, Self

import keras
import tensorflow as tf

from logo_embed.catalogue import Recipe
from logo_embed.networks.replicas import gather
from logo_embed.objectives.losses import band_triplet_loss, given_triplet_loss, ordering_loss
from logo_embed.objectives.objective import (
    EMBEDDING_SIZE,
    Batch,
    Builder,
    Labels,
    Logs,
    Measured,
    Objective,
)


class TripletModel(Objective):
    """Keeps each picture nearer to its own brand than to any other, by `margin`.

    It mines semi-hard triplets in each batch. With `mined`, the rows of a batch already run
    anchor, positive, negative. Given relevance too, it orders the pictures within each brand.
    """

    def __init__(
        self, network: keras.Model, *, margin: float = 0.2, mined: bool = False, **options: Any
    ) -> None:
        super().__init__(network, **options)
        self.margin, self.mined = margin, mined

    @classmethod
    def from_recipe(cls, build: Builder, recipe: Recipe, *, brands: int, seed: int) -> Self:
        network = build(size=EMBEDDING_SIZE)
        return cls(network, margin=recipe.margin, mined=recipe.batching == "mined")

    def measure(self, pictures: tf.Tensor, labels: Labels, *, training: bool) -> Measured:
        embeddings = gather(self.network(pictures, training=training))
        if self.mined:
            loss = given_triplet_loss(embeddings, margin=self.margin)
        else:
            loss = band_triplet_loss(embeddings, labels.brands, margin=self.margin)
        if labels.relevance is not None:
            loss += ordering_loss(embeddings, *labels)
        return loss, embeddings

    def train_step(self, batch: Batch) -> Logs:
        return self.descend(batch)
