from pathlib import Path
from typing import Any

import click

from logo_embed.cli import options


@click.command()
@options.study
@click.option("--out", required=True, type=options.PATH, help="The folder for the results.")
@options.learn_from
@click.option("--run", type=options.PATH, help="Grade with a saved model instead of learning.")
@click.option(
    "--by",
    metavar="COLUMN",
    multiple=True,
    help="Compare the groups of an extra column in the table. Repeat it for others.",
)
@click.option(
    "--width",
    type=float,
    help="Say how many more ratings would bring the ranking's intervals to this width.  "
    "[default: a tenth of the scale]",
)
@options.seed
@options.weights
def score(out: Path, **settings: Any) -> None:
    """Grade every drawing, say what was misremembered, rank the brands, and write a report."""
    from logo_embed import api
    from logo_embed.report.score_text import format_scores

    click.echo(format_scores(api.score(out=out, **settings)))
    click.echo(f"\nOpen {click.format_filename(out / 'report.html')}")
