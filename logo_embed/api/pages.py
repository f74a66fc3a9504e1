"""`collect` and `rate`: serve a page, in the background, until what they give is closed."""

from pathlib import Path

from logo_embed.study.reading import PathLike, Reading
from logo_embed.study.tables.screening import Codes
from logo_embed.web.site import Site, open_site


def collect(
    *, data: PathLike, host: str = "127.0.0.1", port: int = 8000, missing: Codes | None = None
) -> Site:
    """Serve the page on which people draw. The study needs only its references."""
    from logo_embed.web.collecting import prepare_collecting

    reading = Reading(missing=missing)
    return open_site(Path(data), "collect", prepare_collecting, (host, port), reading)


def rate(
    *,
    data: PathLike,
    host: str = "127.0.0.1",
    port: int = 8001,
    missing: Codes | None = None,
    lower_is_better: bool = False,
    flat: bool | None = None,
) -> Site:
    """Serve the page on which people rate a fair sample of the drawings."""
    from logo_embed.web.rating import prepare_rating

    reading = Reading(missing=missing, lower_is_better=lower_is_better, flat=flat)
    return open_site(Path(data), "rate", prepare_rating, (host, port), reading)
