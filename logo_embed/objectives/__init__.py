"""Losses and mining as plain functions, and one Keras model for each objective."""

from logo_embed.objectives.contrastive import ContrastiveModel
from logo_embed.objectives.losses import (
    band_triplet_loss,
    contrastive_loss,
    ordering_loss,
    semi_hard_triplet_loss,
)
from logo_embed.objectives.softmax import SoftmaxModel
from logo_embed.objectives.triplet import TripletModel
from logo_embed.objectives.vae import VariationalAutoencoder

__all__ = [
    "ContrastiveModel",
    "SoftmaxModel",
    "TripletModel",
    "VariationalAutoencoder",
    "band_triplet_loss",
    "contrastive_loss",
    "ordering_loss",
    "semi_hard_triplet_loss",
]
