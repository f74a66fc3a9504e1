import re
from pathlib import Path
from typing import Any

import click

from logo_embed.cli import options

_data = click.option(
    "--data", required=True, type=options.PATH, help="The study to add to, new or existing."
)


@click.group("import")
def importing() -> None:
    """Add drawings to a study, from an export, a folder or a contact sheet."""


@importing.command()
@click.argument("export", type=options.PATH)
@click.option("--picture-column", required=True, help="The column or field of base64 or data URLs.")
@click.option("--brand-column", required=True, help="The column that says what was to be drawn.")
@click.option("--participant-column", help="The column that says who drew it.")
@_data
def table(export: Path, **settings: Any) -> None:
    """Add pictures held in a CSV, JSON or JSON Lines file, or a folder or zip of them."""
    from logo_embed import api

    _show(api.import_table(export, **settings))


@importing.command()
@click.argument("folder", type=options.PATH)
@click.option("--pattern", required=True, help="Such as '{participant}_{trial}_{brand}'.")
@click.option("--brand", help="The brand of every picture, if their names have none.")
@click.option("--pages", help="Only these pages of each PDF or TIFF, such as 2-5 or odd.")
@click.option("--inside-box", is_flag=True, help="Keep only what is inside a form's printed box.")
@_data
def files(folder: Path, **settings: Any) -> None:
    """Add the pictures and scanned pages in a folder, a zip or one file."""
    from logo_embed import api

    _show(api.import_files(folder, **settings))


def _parse_crop(_context: click.Context, _option: object, text: str | None) -> object:
    if text is None:
        return None
    if not re.fullmatch(r"\s*\d{1,9}([,\s]+\d{1,9}){3}\s*", text):
        raise click.BadParameter("give four numbers of pixels, such as 0,120,1600,1900.")
    return tuple(map(int, re.findall(r"\d+", text)))


@importing.command()
@click.argument("picture", type=options.PATH)
@click.option("--rows", required=True, type=int, help="Counting a part-filled last row.")
@click.option("--columns", required=True, type=int, help="The number of cells in a full row.")
@click.option("--brand", required=True, help="The brand that the sheet shows.")
@click.option("--page", type=int, help="Which page of a PDF or TIFF is the sheet.")
@click.option(
    "--crop",
    metavar="LEFT,TOP,RIGHT,BOTTOM",
    callback=_parse_crop,
    help="Where the grid is, in pixels, to leave out a title.",
)
@click.option("--count", type=int, help="The number of drawings, if the last ones are blank.")
@click.option("--best-first", is_flag=True, help="The top left is the best, not the worst.")
@click.option("--continues", is_flag=True, help="It is the next page of the brand's ranking.")
@_data
def sheet(picture: Path, **settings: Any) -> None:
    """Cut a ranked contact sheet into drawings and ratings."""
    from logo_embed import api

    _show(api.import_sheet(picture, **settings))


def _show(imported: Any) -> None:
    from logo_embed.report.import_text import format_imported

    click.echo(click.format_filename(format_imported(imported)))
