import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from logo_embed.cli import options


@click.command()
@options.run
@options.study
@click.argument("pictures", nargs=-1, required=True, type=options.PATH)
@click.option("--top", default=5, help="How many brands, and how many drawings, to show.")
@options.as_json
def search(run: Path, pictures: tuple[Path, ...], as_json: bool, **settings: Any) -> None:
    """Find the brands and drawings nearest to pictures.

    Without --data, it finds only brands, which need no study.
    """
    from logo_embed import api
    from logo_embed.report.search_text import format_matches

    searched = api.search(run, pictures, **settings)
    text = json.dumps(asdict(searched), indent=2) if as_json else format_matches(searched)
    click.echo(click.format_filename(text))
