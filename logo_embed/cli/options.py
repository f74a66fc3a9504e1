"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path

import click

from logo_embed.catalogue import LEVELS, PRECISIONS, RECIPES, SAMPLINGS

Command = Callable[..., None]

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
lower_is_better = click.option(
    "--lower-is-better", is_flag=True, help="The lowest rating is the closest."
)
missing = click.option(
    "--missing",
    metavar="CODE",
    multiple=True,
    help="A rating that means no answer. Repeat it for others. With 'none', all are real.",
)
flat = click.option(
    "--flat/--no-flat",
    default=None,
    help="Whether the references are flat graphics, not photographs.  [default: as they look]",
)


def _stack(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    """Several options as one decorator."""

    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def page(port: int) -> Callable[[Command], Command]:
    """Those that `collect` and `rate` share."""
    return _stack(
        click.option("--data", required=True, type=PATH, help="A study, with its references/."),
        click.option(
            "--host", default="127.0.0.1", help="With 0.0.0.0, other computers can open the page."
        ),
        click.option("--port", default=port, help="With 0, a free one is picked."),
        missing,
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


# The API takes these by the same names.
study = _stack(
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
    lower_is_better,
    missing,
    click.option(
        "--skip-unreadable", is_flag=True, help="Go on without unreadable drawings, and list them."
    ),
    click.option(
        "--colour/--no-colour",
        default=None,
        help="Whether to grade colour.  [default: if people had colours to choose from]",
    ),
    flat,
)


# Those that `train` and `compare` share.
training = _stack(
    click.option(
        "--recipe", default="tuned", type=click.Choice(RECIPES), help="Ours, or the paper's."
    ),
    seed,
    click.option("--epochs", type=int, help="Passes over the drawings.  [default: the recipe's]"),
    click.option("--holdout", default=0.2, help="The share of participants to measure on, unseen."),
    click.option(
        "--precision",
        default="auto",
        type=click.Choice(PRECISIONS),
        help="The arithmetic of training steps. Auto goes by the device.",
    ),
    click.option(
        "--sampling",
        default="brand",
        type=click.Choice(SAMPLINGS),
        help="By relevance, deeprank and ranknet also learn from the training drawings' ratings.",
    ),
    click.option("--beta", type=float, help="The weight of beta-vae's prior.  [default: 4]"),
)
