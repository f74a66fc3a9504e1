"""Simulated people: their habits, their attempts, and the ratings that those earn."""

import math
from dataclasses import dataclass, replace

from numpy.random import Generator
from PIL import Image

from logo_embed.simulated.colours import BLACK
from logo_embed.simulated.hand import Fill, draw_by_hand
from logo_embed.simulated.logos import LOGOS
from logo_embed.simulated.memory import Errors, Planted, recall
from logo_embed.simulated.parts import Parts, names, recolour
from logo_embed.simulated.slips import choose_slip

_FILLS: tuple[Fill, ...] = ("solid", "scribble", "outline")
_FILL_COSTS: dict[Fill, float] = {"solid": 0, "scribble": 0.08, "outline": 0.25}
_RATER_NOISE = 0.7


@dataclass(frozen=True, kw_only=True)
class Participant:
    """What stays the same over one person's drawings. `memory` and `steadiness` run from 0 to 1."""

    memory: float
    steadiness: float
    pen: int
    fill: Fill
    span: float
    keeps_black_pen: bool


@dataclass(frozen=True)
class Attempt:
    """What someone sets out to draw."""

    parts: Parts
    fill: Fill
    errors: Errors
    planted: Planted


def recruit(rng: Generator) -> Participant:
    memory = rng.beta(2, 2)
    return Participant(
        memory=memory,
        # Those who take care over what they draw tend to take care over how.
        steadiness=0.4 * memory + 0.6 * rng.beta(2, 2),
        pen=int(rng.choice([2, 3, 4, 5, 7], p=[0.15, 0.3, 0.3, 0.17, 0.08])),
        fill=_FILLS[rng.choice(len(_FILLS), p=[0.45, 0.3, 0.25])],
        span=rng.uniform(0.52, 0.86),
        keeps_black_pen=rng.random() < 0.12 * (1 - memory),
    )


def attempt(participant: Participant, brand: str, rng: Generator, slips: Generator) -> Attempt:
    """Remember a brand's logo. With `slips` apart, a logo's slip changes only those who make it."""
    logo = LOGOS[brand]
    clarity = 0.6 * participant.memory + 0.5 * logo.familiarity + rng.normal(0, 0.12)
    haze = min(max(1.05 - clarity, 0.05), 1)
    recollection = recall(brand, logo, rng, haze=haze, slip=choose_slip(brand, slips, haze=haze))
    parts, errors, planted = recollection.parts, recollection.errors, recollection.planted

    fill = participant.fill if rng.random() < 0.8 else _FILLS[rng.integers(len(_FILLS))]
    if participant.keeps_black_pen:
        parts, fill = recolour(parts, {part.colour: BLACK for part in parts}), "outline"
        errors["colours"] = 0.45
        planted = replace(planted, colours=planted.colours and "none")
    filled = {part.name for part in parts if part.filled}
    errors["fill"] = _FILL_COSTS[fill] * len(filled) / len(names(parts))
    errors["wobble"] = 0.3 * (1 - participant.steadiness) ** 2
    return Attempt(parts, fill, errors, planted)


def draw(participant: Participant, attempted: Attempt, rng: Generator) -> Image.Image:
    return draw_by_hand(
        attempted.parts,
        rng,
        steadiness=participant.steadiness,
        pen=participant.pen,
        fill=attempted.fill,
        span=min(participant.span * rng.uniform(0.8, 1.2), 0.9),
    )


def rate(errors: Errors, rng: Generator) -> int:
    """A rater's judgement, from 1 to 10, of a drawing with these errors."""
    deserved = 0.5 + 10 * math.exp(-sum(errors.values()))
    return min(max(round(rng.normal(deserved, _RATER_NOISE)), 1), 10)
