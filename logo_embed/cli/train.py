from typing import Any

import click

from logo_embed.catalogue import MODELS, PRECISIONS, RECIPES
from logo_embed.cli import options


@click.command()
@click.option("--model", required=True, type=click.Choice(list(MODELS), case_sensitive=False))
@options.study
@click.option("--out", type=options.PATH, help="The run to add to.  [default: runs/MODEL]")
@click.option("--recipe", default="tuned", type=click.Choice(RECIPES), help="Ours, or the paper's.")
@options.seed
@click.option("--epochs", type=int, help="Passes over the drawings.  [default: the recipe's]")
@click.option("--holdout", default=0.2, help="The share of participants to measure on, unseen.")
@click.option("--precision", default="auto", type=click.Choice(PRECISIONS), help="The arithmetic.")
@options.learn_from
@options.weights
def train(model: str, **settings: Any) -> None:
    """Train a model, measure it, and save it as a run's next version."""
    from logo_embed import api
    from logo_embed.report.text import format_evaluations

    trained = api.train(model, **settings)
    baselines = [] if model == "pixels" else [trained.baseline]
    click.echo(format_evaluations(trained.evaluation, *baselines))
    click.echo(f"\nSaved {click.format_filename(trained.path)}")
