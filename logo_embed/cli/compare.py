from pathlib import Path
from typing import Any

import click

from logo_embed.catalogue import PAPER_MODELS
from logo_embed.cli import options


@click.command()
@options.study
@click.option("--out", required=True, type=options.PATH, help="The folder for the results.")
@click.option("--models", default=",".join(PAPER_MODELS), metavar="A,B", help="What to train.")
@click.option("--runs", default=10, help="How often to train each, going through the folds.")
@options.training
@options.weights
@options.as_json
def compare(out: Path, as_json: bool, **settings: Any) -> None:
    """Repeat the paper's experiment, on unseen drawings too."""
    from logo_embed import api
    from logo_embed.report.compare_text import format_experiment, format_experiment_json

    experiment = api.compare(out=out, **settings)
    if as_json:
        click.echo(format_experiment_json(experiment))
    else:
        click.echo(format_experiment(experiment))
        click.echo(f"\nOpen {click.format_filename(out / 'report.html')}")
