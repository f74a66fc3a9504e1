from pathlib import Path

import click

from logo_embed.cli import options


@click.command()
@click.argument("folder", type=options.PATH)
def example(folder: Path) -> None:
    """Write the built-in, simulated study, as a template."""
    from logo_embed import api

    study = api.example(folder)
    click.echo(
        f"Wrote {len(study.drawings):,} simulated drawings of {len(study.brands)} invented logos "
        f"to {click.format_filename(folder)}."
    )
