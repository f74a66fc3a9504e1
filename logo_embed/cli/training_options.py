"""The options that `train` and `compare` share."""

from collections.abc import Callable

import click

from logo_embed.catalogue import PRECISIONS, RECIPES, SAMPLINGS
from logo_embed.cli import options

_OPTIONS = (
    click.option(
        "--recipe", default="tuned", type=click.Choice(RECIPES), help="Ours, or the paper's."
    ),
    options.seed,
    click.option("--epochs", type=int, help="Passes over the drawings.  [default: the recipe's]"),
    click.option("--holdout", default=0.2, help="The share of participants to measure on, unseen."),
    click.option(
        "--precision",
        default="auto",
        type=click.Choice(PRECISIONS),
        help="The arithmetic of training steps. Auto goes by the device.",
    ),
    click.option(
        "--sampling",
        default="brand",
        type=click.Choice(SAMPLINGS),
        help="By relevance, deeprank and ranknet also learn from the training drawings' ratings.",
    ),
    click.option("--beta", type=float, help="The weight of beta-vae's prior.  [default: 4]"),
)


def training_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command
