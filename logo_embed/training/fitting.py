"""Train one of the catalogue's networks on part of a study."""

from dataclasses import dataclass

import keras
import numpy as np

from logo_embed import networks
from logo_embed.catalogue import ModelSpec, Recipe
from logo_embed.networks.precision import building_in
from logo_embed.study.arrays import FramedStudy
from logo_embed.training.assembly import assemble, finished_networks
from logo_embed.training.batches import Batches
from logo_embed.training.loop import History, count_steps, run_steps


@dataclass(frozen=True)
class Fitted:
    """Trained networks by name, of which "model" gives the embeddings, and how training went."""

    networks: dict[str, keras.Model]
    steps: int
    history: History


def fit_network(
    spec: ModelSpec,
    recipe: Recipe,
    framed: FramedStudy,
    rows: np.ndarray,
    *,
    seed: int,
    precision: str,
    epochs: int | None = None,
) -> Fitted:
    """Train on `rows` of the drawings, in rising order. The same seed gives the same weights."""
    if spec.objective is None:
        return Fitted({"model": networks.build_pixels()}, 0, [])
    batches = Batches(
        pictures=framed.pictures,
        brands=framed.brands,
        rows=rows,
        references=framed.references,
        reference_brands=framed.reference_brands,
        colour=framed.framing.colour,
        recipe=recipe,
        seed=seed,
    )
    steps = count_steps(batches, epochs)
    with building_in(precision):
        model = assemble(spec, recipe, brands=len(framed.study.brands), steps=steps, seed=seed)
    history = run_steps(model, batches, steps)
    return Fitted(finished_networks(model), steps, history)
