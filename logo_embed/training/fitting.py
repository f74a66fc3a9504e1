"""Train one of the catalogue's networks on part of a study."""

import time
from dataclasses import dataclass, field

import keras
import numpy as np
import scipy

from logo_embed.catalogue import ModelSpec, Recipe
from logo_embed.networks.precision import building_in
from logo_embed.objectives.distances import UNRATED
from logo_embed.objectives.objective import Objective
from logo_embed.study.arrays import FramedStudy
from logo_embed.training.assembly import assemble, finished_networks
from logo_embed.training.batches import Batches
from logo_embed.training.loop import History, Loop

_TIMED_STEPS = 12


@dataclass
class Trainer:
    """Trains a network from scratch, on any split and as often as asked, tracing it only once."""

    spec: ModelSpec
    recipe: Recipe
    framed: FramedStudy
    steps: int = field(kw_only=True)
    precision: str = field(kw_only=True)
    _loop: Loop | None = None

    def fit(self, rows: np.ndarray, seed: int, task: str = "Training") -> History:
        """Train on `rows` of the drawings, in rising order. One seed gives one model."""
        return self._restart(seed).run(self._batches(rows, seed), self.steps, task)

    def warm_up(self, rows: np.ndarray) -> Loop:
        """Trace and compile the step now, so that no `fit` has to."""
        loop = self._restart(0)
        loop.run(self._batches(rows, 0), 1, None)
        return loop

    def estimate_seconds(self, rows: np.ndarray) -> float:
        """How long `fit` should take, going by a few steps."""
        loop, steps = self.warm_up(rows), min(self.steps - 1, _TIMED_STEPS) or 1
        start = time.perf_counter()
        loop.run(self._batches(rows, 0), steps, None)
        return (time.perf_counter() - start) * self.steps / steps

    @property
    def networks(self) -> dict[str, keras.Model]:
        """What the last `fit` trained, by name. "model" gives the embeddings."""
        assert self._loop
        return finished_networks(self._loop.model)

    def _restart(self, seed: int) -> Loop:
        brands = len(self.framed.study.brands)
        with building_in(self.precision):
            fresh = assemble(self.spec, self.recipe, brands=brands, steps=self.steps, seed=seed)
        if self._loop is None:
            self._loop = Loop(fresh)
        else:
            for variable, start in zip(_state(self._loop.model), _state(fresh), strict=True):
                variable.assign(start)
        return self._loop

    def _batches(self, rows: np.ndarray, seed: int) -> Batches:
        framed = self.framed
        return Batches(
            pictures=framed.pictures,
            brands=framed.brands,
            rows=rows,
            references=framed.references,
            reference_brands=framed.reference_brands,
            colour=framed.framing.colour,
            recipe=self.recipe,
            seed=seed,
            relevance=_rank_ratings(framed, rows) if self.recipe.relevance else None,
        )


def _state(model: Objective) -> list[keras.Variable]:
    """All that training changes: weights, random streams and the optimiser's memory."""
    return [*model.variables, *model.optimizer.variables]


def _rank_ratings(framed: FramedStudy, rows: np.ndarray) -> np.ndarray:
    """Each of these drawings' standing among them in its brand, from 0 to 1, on any scale."""
    relevance = np.full(len(framed.ratings), UNRATED, "float32")
    rated = rows[~np.isnan(framed.ratings[rows])]
    for brand in np.unique(framed.brands[rated]):
        own = rated[framed.brands[rated] == brand]
        relevance[own] = (scipy.stats.rankdata(framed.ratings[own]) - 0.5) / len(own)
    return relevance
