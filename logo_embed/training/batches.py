"""The batch for each step. It depends on the seed and the step alone, and its shape is fixed."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from logo_embed.arrays import LargeArray
from logo_embed.catalogue import Recipe
from logo_embed.objectives.distances import NO_BRAND, UNRATED
from logo_embed.objectives.objective import Labels
from logo_embed.training.augmentation import augment, erase

_PER_BRAND = 6  # The fewest pictures of a brand in a balanced batch that has it at all.


@dataclass(frozen=True, kw_only=True)
class Batches:
    """Draws batches from `rows` of the framed `pictures`, and from the references."""

    pictures: LargeArray
    brands: np.ndarray
    rows: np.ndarray
    references: np.ndarray
    reference_brands: np.ndarray
    colour: bool
    recipe: Recipe
    seed: int
    relevance: np.ndarray | None = None  # Of every picture, for sampling by relevance.

    @property
    def size(self) -> int:
        return self.recipe.batch_size

    @property
    def steps_per_epoch(self) -> int:
        return self.recipe.steps_per_epoch(len(self.rows))

    def chances(self, rows: np.ndarray) -> np.ndarray | None:
        """How likely each row is to be picked from among these. None if all are alike."""
        if self.relevance is None:
            return None
        # Weights run from 0.5 to 1.5: the ordering loss needs the worst drawings too.
        weights = 0.5 + np.where(self.relevance[rows] == UNRATED, 0.5, self.relevance[rows])
        return weights / weights.sum()

    def shuffle(self, epoch: int) -> np.ndarray:
        """The epoch's rows in a random order, cut or repeated to fill its batches."""
        rng, count = np.random.default_rng([self.seed, 0, epoch]), self.steps_per_epoch * self.size
        if self.relevance is not None:
            return rng.choice(self.rows, count, p=self.chances(self.rows))
        return np.resize(rng.permutation(self.rows), count)

    def draw(self, step: int, order: np.ndarray) -> tuple[np.ndarray, Labels]:
        """One step's pictures and labels. Unless batches are balanced, they follow `order`."""
        rng = np.random.default_rng([self.seed, 1, step])
        if self.recipe.batching == "balanced":
            rows = self._pick_balanced(rng)
        else:
            rows = order.reshape(-1, self.size)[step % self.steps_per_epoch]
        pictures, brands = self.pictures[rows], self.brands[rows]
        logos = self.recipe.references if len(self.references) else 0
        for slot in range(logos):
            versions = np.flatnonzero(self.reference_brands == brands[slot])
            pictures[slot] = self.references[rng.choice(versions)]
        if self.recipe.augment:
            pictures = self._redraw(pictures, brands, rng)
        if self.relevance is None:
            return pictures, Labels(brands)
        relevance = self.relevance[rows]
        # A true logo is as close as can be, and nobody rated what erasing has left.
        relevance[:logos], relevance[self.size - self.recipe.erased :] = 1, UNRATED
        return pictures, Labels(brands, relevance)

    def _pick_balanced(self, rng: np.random.Generator) -> np.ndarray:
        """The rows of as many brands as fit, in turn."""
        chosen = rng.permutation(list(self._by_brand))[: self.size // _PER_BRAND]
        rows = np.empty(self.size, int)
        for place, brand in enumerate(chosen):
            slots, own = rows[place :: len(chosen)], self._by_brand[brand]
            picked = rng.choice(own, min(len(slots), len(own)), replace=False, p=self.chances(own))
            slots[:] = np.resize(picked, len(slots))
        return rows

    def _redraw(
        self, pictures: np.ndarray, brands: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        """Warp every picture, and erase parts of the last few, which may lose their brand."""
        # A grey picture's three channels are the same, so only one needs the work.
        pictures = augment(pictures if self.colour else pictures[..., :1], rng, self.recipe.augment)
        if count := self.recipe.erased:
            pictures[-count:], left = erase(pictures[-count:], rng)
            # The more ink is gone, the likelier it is taught as no brand's. Networks otherwise
            # name a brand from one telling part, and grade that part as highly as the whole.
            brands[-count:][left < rng.uniform(0.55, 0.85, count)] = NO_BRAND
        return pictures if self.colour else np.stack([pictures[..., 0]] * 3, axis=3)

    @cached_property
    def _by_brand(self) -> dict[int, np.ndarray]:
        brands = self.brands[self.rows]
        return {brand: self.rows[brands == brand] for brand in np.unique(brands).tolist()}
