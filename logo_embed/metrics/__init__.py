"""Arrays in, figures out. Nothing here needs TensorFlow."""

from logo_embed.metrics.coarse import coarse_coefficient, nearest_neighbours
from logo_embed.metrics.fine import Fine, fine_coefficient
from logo_embed.metrics.memorability import Correlation, brand_means, memorability_coefficient

__all__ = [
    "Correlation",
    "Fine",
    "brand_means",
    "coarse_coefficient",
    "fine_coefficient",
    "memorability_coefficient",
    "nearest_neighbours",
]
