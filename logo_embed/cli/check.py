from typing import Any

import click

from logo_embed.cli import options


@click.command()
@options.study
@click.option("--sheet", type=options.PATH, help="A PNG file, to draw what a model will see.")
@click.option(
    "--cleaned", type=options.PATH, help="A folder, to write each drawing as it is graded."
)
@options.as_json
def check(as_json: bool, **settings: Any) -> None:
    """List what a study holds, and all that is wrong with it."""
    from logo_embed import api
    from logo_embed.report.check_text import format_check, format_check_json

    checked = api.check(**settings)
    # A file's name need not be text that the terminal can take.
    text = format_check_json(checked) if as_json else format_check(checked)
    click.echo(click.format_filename(text))
    if not checked.ok:
        raise click.exceptions.Exit(1)
