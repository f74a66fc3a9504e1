"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path

import click

from logo_embed.catalogue import LEVELS

PATH = click.Path(path_type=Path, readable=False)

run = click.option("--run", required=True, type=PATH, help="A run, or one of its versions.")
seed = click.option("--seed", default=0, help="The same seed gives the same result.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON instead of a table.")
learn_from = click.option(
    "--learn-from",
    type=click.Choice(LEVELS),
    help="The most that the likeness model may learn from.  [default: all that the study allows]",
)
weights = click.option(
    "--weights", type=PATH, help="A folder of pretrained weights, in place of the download."
)


def _parse_columns(
    _: click.Context, __: click.Parameter, pairs: tuple[str, ...]
) -> dict[str, list[str]]:
    columns: dict[str, list[str]] = {}
    for pair in pairs:
        ours, _sign, theirs = pair.partition("=")
        if not theirs.strip():
            raise click.BadParameter(f'write "{pair}" as OURS=THEIRS, such as rating=score.')
        columns.setdefault(ours, []).append(theirs)
    return columns


_STUDY = (
    click.option("--data", type=PATH, help="A study. Without it, the simulated one."),
    click.option("--ratings", type=PATH, help="A table to use in place of ratings.csv."),
    click.option(
        "--column",
        "columns",
        metavar="OURS=THEIRS",
        multiple=True,
        callback=_parse_columns,
        help="The table's name for one of our columns. 'rating=rater*' takes one column a rater.",
    ),
    click.option("--lower-is-better", is_flag=True, help="The lowest rating is the closest."),
    click.option(
        "--skip-unreadable", is_flag=True, help="Go on without unreadable drawings, and list them."
    ),
)


def study(command: Callable[..., None]) -> Callable[..., None]:
    """Add --data and the options for reading it, which the API takes by the same names."""
    for option in reversed(_STUDY):
        command = option(command)
    return command
