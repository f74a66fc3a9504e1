from pathlib import Path

import click

from logo_embed.cli import options


@click.command()
@options.run
@click.argument("paths", nargs=-1, required=True, type=options.PATH)
@click.option("--out", required=True, type=options.PATH, help="An .npz or .csv file to write.")
def embed(run: Path, paths: tuple[Path, ...], out: Path) -> None:
    """Turn pictures, or whole folders of them, into embeddings."""
    from logo_embed import api

    embedded = api.embed(run, paths, out=out)
    count, size = embedded.embeddings.shape
    source = ", by a model of simulated drawings" if embedded.simulated else ""
    click.echo(f"Wrote {count:,} × {size:,} values to {click.format_filename(out)}{source}.")
