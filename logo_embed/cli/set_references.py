from pathlib import Path

import click

from logo_embed.cli import options
from logo_embed.study.names import count_of


@click.command()
@options.run
@click.argument("folder", metavar="DIR", type=options.PATH)
def set_references(run: Path, folder: Path) -> None:
    """Add a version that knows the logos in DIR, without training.

    DIR is laid out like a study's references, and takes the place of the known logos.
    """
    from logo_embed import api

    changed = api.set_references(run, folder)
    for label, brands in (("Added", changed.added), ("Removed", changed.removed)):
        if brands:
            click.echo(f"{label}: {', '.join(brands)}")
    source = " Its model learnt from simulated drawings." if changed.simulated else ""
    count = count_of(len(changed.brands), "brand")
    click.echo(f"Saved {click.format_filename(changed.path)}, which knows {count}.{source}")
