from pathlib import Path
from typing import Any

import click

from logo_embed.cli import options


@click.command()
@options.run
@options.study
@options.as_json
def evaluate(run: Path, as_json: bool, **settings: Any) -> None:
    """Measure a run on training and on unseen drawings."""
    from logo_embed import api
    from logo_embed.report.evaluate_text import format_evaluation_json, format_evaluations

    evaluation = api.evaluate(run, **settings)
    click.echo(format_evaluation_json(evaluation) if as_json else format_evaluations(evaluation))
