"""The batch for each step. It depends on the seed and the step alone, and its shape is fixed."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from logo_embed.catalogue import Recipe
from logo_embed.objectives.distances import NO_BRAND
from logo_embed.training.augmentation import augment, erase

_PER_BRAND = 6  # The fewest pictures of a brand in a balanced batch that has it at all.


@dataclass(frozen=True, kw_only=True)
class Batches:
    """Draws batches from `rows` of the framed `pictures`, and from the references."""

    pictures: np.ndarray
    brands: np.ndarray
    rows: np.ndarray
    references: np.ndarray
    reference_brands: np.ndarray
    colour: bool
    recipe: Recipe
    seed: int

    @property
    def size(self) -> int:
        """The pictures in a batch. Mined ones come in threes."""
        return self.recipe.batch // 3 * 3 if self.recipe.sampling == "mined" else self.recipe.batch

    @property
    def steps_per_epoch(self) -> int:
        return max(1, round(len(self.rows) / self.size))

    def shuffle(self, epoch: int) -> np.ndarray:
        """The epoch's rows in a random order, cut or repeated to fill its batches."""
        order = np.random.default_rng([self.seed, 0, epoch]).permutation(self.rows)
        return np.resize(order, self.steps_per_epoch * self.size)

    def draw(self, step: int, order: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """One step's pictures and brands. Unless batches are balanced, they follow `order`."""
        rng = np.random.default_rng([self.seed, 1, step])
        if self.recipe.sampling == "balanced":
            pictures, brands = self._draw_balanced(rng)
        else:
            rows = order.reshape(-1, self.size)[step % self.steps_per_epoch]
            pictures, brands = self.pictures[rows], self.brands[rows]
        if not self.recipe.augment:
            return pictures, brands
        # A grey picture's three channels are the same, so only one needs the work.
        pictures = augment(pictures if self.colour else pictures[..., :1], rng, self.recipe.augment)
        if count := self.recipe.erased:
            pictures[-count:], left = erase(pictures[-count:], rng)
            # The more ink is gone, the likelier it is taught as no brand's. Networks otherwise
            # name a brand from one telling part, and grade that part as highly as the whole.
            brands[-count:][left < rng.uniform(0.55, 0.85, count)] = NO_BRAND
        return pictures if self.colour else np.stack([pictures[..., 0]] * 3, axis=3), brands

    def _draw_balanced(self, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """As many brands as fit, equally often. The first few pictures are references."""
        chosen = rng.permutation(list(self._by_brand))[: self.size // _PER_BRAND]
        brands, rows = np.resize(chosen, self.size), np.empty(self.size, int)
        for place, brand in enumerate(chosen):
            slots, own = rows[place :: len(chosen)], self._by_brand[brand]
            picked = rng.choice(own, min(len(slots), len(own)), replace=False)
            slots[:] = np.resize(picked, len(slots))
        pictures = self.pictures[rows]
        if len(self.references):
            for slot in range(self.recipe.references):
                versions = np.flatnonzero(self.reference_brands == brands[slot])
                pictures[slot] = self.references[rng.choice(versions)]
        return pictures, brands

    @cached_property
    def _by_brand(self) -> dict[int, np.ndarray]:
        brands = self.brands[self.rows]
        return {brand: self.rows[brands == brand] for brand in np.unique(brands).tolist()}
