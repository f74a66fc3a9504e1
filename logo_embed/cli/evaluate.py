from pathlib import Path

import click

from logo_embed.cli import options


@click.command()
@options.run
@options.data
@options.ratings
@options.as_json
def evaluate(run: Path, data: Path | None, ratings: Path | None, as_json: bool) -> None:
    """Measure a run on training and on unseen drawings."""
    from logo_embed import api
    from logo_embed.report.text import format_evaluations, format_json

    evaluation = api.evaluate(run, data=data, ratings=ratings)
    click.echo(format_json(evaluation) if as_json else format_evaluations(evaluation))
