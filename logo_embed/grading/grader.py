"""From embeddings to a grade for every brand, in NumPy or inside a served signature."""

from dataclasses import dataclass

import numpy as np

from logo_embed.study.paper import Array, Namespace


@dataclass(frozen=True, kw_only=True)
class Grader:
    """Grades by the cosine to each brand's nearest reference. A blank gets -1, the lowest.

    `references` is R×D embeddings, and `brands` numbers each one's brand, from 0 with no gap.
    """

    references: np.ndarray
    brands: np.ndarray

    def grade(self, embeddings: Array, blank: Array, xp: Namespace = np) -> Array:
        """The likeness of N embeddings to every brand, as N×brands."""
        versions = [np.flatnonzero(self.brands == brand) for brand in np.unique(self.brands)]
        # Repeating a brand's references up to the longest list changes no maximum.
        table = np.stack([np.resize(rows, max(map(len, versions))) for rows in versions])
        nearest = xp.max(xp.take(embeddings @ self.references.T, table, axis=1), axis=2)
        return xp.where(blank[:, None], np.float32(-1), nearest)
