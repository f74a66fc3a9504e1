"""The errors that one logo invites, and that many people therefore share."""

from numpy.random import Generator

from logo_embed.simulated.logos import LOGOS

_ANY_LOGO = 0.02  # The share who write only the name, and the share who draw another brand's logo.


def choose_slip(brand: str, rng: Generator, *, haze: float) -> str | None:
    """One of the logo's `slips`, "name", "brand <another>" or nothing. A clear memory has none."""
    shares = {**LOGOS[brand].slips, "name": _ANY_LOGO}
    # The brand before it, which every study that has this one has too.
    if place := list(LOGOS).index(brand):
        shares[f"brand {list(LOGOS)[place - 1]}"] = _ANY_LOGO
    luck = rng.random()
    for slip, share in shares.items():
        if (luck := luck - share * min(4 * haze, 1)) < 0:
            return slip
    return None
