import signal
from typing import TYPE_CHECKING, Any

import click

from logo_embed.cli import options

if TYPE_CHECKING:
    from logo_embed.api import Site


@click.command()
@options.page(port=8000)
def collect(**settings: Any) -> None:
    """Serve a page on which people draw the study's logos from memory."""
    from logo_embed import api

    _serve(api.collect(**settings), "participants", settings)


@click.command()
@options.page(port=8001)
@options.lower_is_better
@options.flat
def rate(**settings: Any) -> None:
    """Serve a page on which people rate the study's drawings."""
    from logo_embed import api

    _serve(api.rate(**settings), "raters", settings)


def _serve(site: Site, people: str, settings: dict[str, Any]) -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    lines = [
        f"The link for {people}:\n  {site.link}",
        f"Your private link, for progress. Give it to nobody:\n  {site.private_link}",
    ]
    if site.other_links:
        lines.append("\n  ".join([f"If {people} cannot open theirs, try:", *site.other_links]))
    elif site.link.startswith(("http://127.", "http://[::1]")):
        lines.append("Only this computer can open them. For a classroom, add --host 0.0.0.0.")
    file = click.format_filename(settings["data"] / "study.toml")
    lines.append(f"{site.summary}\nTo change what is asked, edit {file} and start again.")
    with site:
        click.echo("\n\n".join([*lines, "Leave this running. Ctrl-C stops it."]))
        site.wait()
