"""The `logo-embed` command. Each subcommand parses, calls the API and prints.

They import the API late: `--help` loads every one of them, and should answer at once.
"""

import io
import logging
import sys
import warnings
from typing import Any, cast

import click

from logo_embed.cli import (
    check,
    compare,
    embed,
    evaluate,
    example,
    importing,
    pages,
    score,
    search,
    set_references,
    train,
)
from logo_embed.errors import LogoEmbedError, UsageError


class _Commands(click.Group):
    """Turns the API's errors into one line and an exit status, once for all commands."""

    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except UsageError as error:
            raise click.UsageError(str(error)) from error
        except LogoEmbedError as error:
            raise click.ClickException(str(error)) from error
        except MemoryError as error:
            raise click.ClickException(
                "There is not enough memory. Free some, or give less."
            ) from error
        except UnicodeEncodeError as error:
            raise click.ClickException(
                f"The system's encoding, {error.encoding}, cannot hold {error.object!a}. "
                "Set PYTHONUTF8=1, and try again."
            ) from error
        except BrokenPipeError:
            raise
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(f"{place}{error.strerror or error}.") from error


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        click.echo(record.getMessage(), err=True)


@click.group(
    cls=_Commands,
    commands=[
        check.check,
        pages.collect,
        compare.compare,
        embed.embed,
        evaluate.evaluate,
        example.example,
        importing.importing,
        pages.rate,
        score.score,
        search.search,
        set_references.set_references,
        train.train,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
)
@click.version_option(package_name="logo-embed")
def main() -> None:
    """Grade drawings made from memory, and see how far to trust the grades."""
    # A file's name may not be valid text, or may be beyond what the terminal can show.
    cast(io.TextIOWrapper, sys.stdout).reconfigure(errors="replace")
    # They warn of damaged metadata, of sizes within our own limits, and of saving, which we don't.
    warnings.filterwarnings("ignore", module=r"PIL\.|openpyxl\.")
    log = logging.getLogger("logo_embed")
    log.handlers, log.propagate = [_Notes()], False
    log.setLevel(logging.INFO)
