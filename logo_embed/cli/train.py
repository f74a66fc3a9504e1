from typing import Any

import click

from logo_embed.catalogue import MODELS
from logo_embed.cli import options


@click.command()
@click.option("--model", required=True, type=click.Choice(list(MODELS), case_sensitive=False))
@options.study
@click.option("--out", type=options.PATH, help="The run to add to.  [default: runs/MODEL]")
@options.training
@click.option("--resume", is_flag=True, help="Carry on this training from where it was stopped.")
@options.learn_from
@options.weights
def train(model: str, **settings: Any) -> None:
    """Train a model, measure it, and save it as a run's next version."""
    from logo_embed import api
    from logo_embed.report.evaluate_text import format_evaluations

    trained = api.train(model, **settings)
    baselines = [] if MODELS[model].baseline else [trained.baseline]
    click.echo(format_evaluations(trained.evaluation, *baselines))
    click.echo(f"\nSaved {click.format_filename(trained.path)}")
