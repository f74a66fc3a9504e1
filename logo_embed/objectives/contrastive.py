"""RankNet's objective."""

from typing import Any, Self

import keras
import tensorflow as tf

from logo_embed.catalogue import Recipe
from logo_embed.networks.replicas import gather
from logo_embed.objectives.losses import contrastive_loss, given_contrastive_loss, ordering_loss
from logo_embed.objectives.objective import (
    EMBEDDING_SIZE,
    Batch,
    Builder,
    Labels,
    Logs,
    Measured,
    Objective,
)


class ContrastiveModel(Objective):
    """Pulls a brand's pictures together, and pushes others out to `margin`, `push` times as hard.

    It takes every pair in a batch. With `mined`, the rows run anchor, positive, negative, and it
    takes the two pairs in each three. Given relevance too, it orders each brand's pictures.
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

    @classmethod
    def from_recipe(cls, build: Builder, recipe: Recipe, *, brands: int, seed: int) -> Self:
        network = build(size=EMBEDDING_SIZE)
        return cls(network, margin=recipe.margin, mined=recipe.batching == "mined")

    def measure(self, pictures: tf.Tensor, labels: Labels, *, training: bool) -> Measured:
        embeddings = gather(self.network(pictures, training=training))
        if self.mined:
            loss = given_contrastive_loss(embeddings, margin=self.margin)
        else:
            loss = contrastive_loss(embeddings, labels.brands, margin=self.margin, push=self.push)
        if labels.relevance is not None:
            loss += ordering_loss(embeddings, *labels)
        return loss, embeddings

    def train_step(self, batch: Batch) -> Logs:
        return self.descend(batch)
