"""`bin/train-ink NAME` trains one network from nothing, and replaces its file in the package."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np

from ink_networks.examples import make_stroke_examples, make_survey_examples
from logo_embed.console import progress_bar
from logo_embed.pictures.photos import NETWORKS
from logo_embed.process import start_tensorflow


class Recipe(NamedTuple):
    make_examples: Callable[[int], np.ndarray]
    scenes: int
    widths: tuple[int, ...]
    masks: int
    steps: int


RECIPES = {
    "survey": Recipe(make_survey_examples, 7600, (16, 24, 40, 56, 64), masks=2, steps=5000),
    "strokes": Recipe(make_stroke_examples, 1500, (16, 32, 48, 64), masks=1, steps=4500),
}


@click.command()
@click.argument("name", type=click.Choice(list(RECIPES)))
@click.option("--out", type=Path, default=NETWORKS, help="The folder to write NAME.tflite in.")
@click.option("--share", default=1.0, help="Of the scenes and the steps, for a quick try.")
def main(name: str, out: Path, share: float) -> None:
    """Train one of the networks that find ink. Each takes about 45 minutes on one core."""
    start_tensorflow()
    import keras

    from ink_networks.training import build_unet, convert, train

    recipe = RECIPES[name]
    seeds = progress_bar("Making up photos", round(recipe.scenes * share))
    examples = np.concatenate([recipe.make_examples(seed) for seed in seeds])
    keras.utils.set_random_seed(0)
    network = build_unet(examples.shape[3] - 2 * recipe.masks, recipe.widths, recipe.masks)
    train(network, examples, round(recipe.steps * share))
    (out / f"{name}.tflite").write_bytes(convert(network))


main()
