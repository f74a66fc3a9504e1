"""What is left of a logo in someone's memory, and how much each error costs it."""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.random import Generator

from logo_embed.simulated.alphabet import Word
from logo_embed.simulated.colours import PAINTS, WHITE, Colour, paints_like
from logo_embed.simulated.logos import LOGOS, Logo
from logo_embed.simulated.parts import Parts, bounds, mirror, names, recolour, shape, without
from logo_embed.simulated.paths import circle, rotation, spiral, star, trace

Errors = dict[str, float]
"""The errors made, each with its cost. A total of 0.7 halves a rating."""

_GUESS = 2.2  # The cost of anything that is not the logo, but for a lure.
_LURE = 1.4
_FRAMES = (circle(50, 50, 62), *trace("M-6 -4 L106 -4 106 104 -6 104 Z"))
_DOODLES = (
    circle(50, 50, 40),
    spiral(50, 50, 42, 4, turns=2.5),
    star(50, 50, 48),
    *trace("M12 20 L88 20 88 80 12 80 Z M50 10 L92 86 8 86 Z M5 60 Q25 10 50 50 75 90 95 40"),
)


@dataclass(frozen=True, kw_only=True)
class Planted:
    """What is truly wrong with a drawing. The errors are told only where it `drew` the logo."""

    drew: Literal["logo", "lure", "other_brand", "words", "other"]
    instead: str | None = None  # The name of the lure, or of the other brand.
    older: bool = False  # It shows the brand's older reference.
    mirrored: bool = False  # Its shapes are. A word only changes sides.
    # "close" has a paint that is second or third nearest, which may be called either.
    colours: Literal["right", "close", "wrong", "none"] | None = None
    missing: tuple[str, ...] = ()  # Names of shapes, or "word".
    lost_letter: bool = False
    other_case: bool = False  # Capitals for small letters, or the reverse.
    added: bool = False


@dataclass(frozen=True)
class Recollection:
    parts: Parts
    errors: Errors
    planted: Planted


def recall(
    brand: str, logo: Logo, rng: Generator, *, haze: float, slip: str | None = None
) -> Recollection:
    """Remember a logo through a `haze` from 0, which makes no errors, to 1, and with a `slip`."""
    match (slip or "").split(" ", 1):
        case ["name"]:
            name = Word(brand, _any_paint(rng)).parts
            return Recollection(name, {"guessed": _GUESS}, Planted(drew="words"))
        case ["lure", lure]:
            parts = _misremember(logo.lures[lure], rng, haze / 3, None).parts
            return Recollection(parts, {"lure": _LURE}, Planted(drew="lure", instead=lure))
        case ["brand", other]:
            parts = _misremember(LOGOS[other], rng, haze / 3, None).parts
            planted = Planted(drew="other_brand", instead=other)
            return Recollection(parts, {"guessed": _GUESS}, planted)
    if rng.random() < 0.2 * haze**3:
        parts = _guess(brand, rng)
        planted = Planted(drew="words" if names(parts) == ["word"] else "other")
        return Recollection(parts, {"guessed": _GUESS}, planted)
    return _misremember(logo, rng, haze, slip)


def _misremember(logo: Logo, rng: Generator, haze: float, slip: str | None) -> Recollection:
    errors: Errors = {}
    if logo.older and rng.random() < 0.45 * haze:
        logo, errors["older"] = logo.older, 0.15
    if logo.faces and (rng.random() < 0.4 * haze or slip == "mirrored"):
        # Nobody writes backwards: the word changes sides, and still reads from the left.
        word = logo.word and replace(logo.word, x=100 - logo.word.x)
        logo, errors["mirrored"] = replace(logo, shapes=mirror(logo.shapes), word=word), 0.25
    if logo.word:
        logo = replace(logo, word=_misspell(logo.word, rng, haze, errors))
    parts = _forget(logo.parts, rng, haze, errors, slip)
    parts = _embellish(parts, rng, haze, errors)
    if slip == "added":
        parts, errors["added"] = parts + logo.phantom, 0.2
    parts = _distort(parts, rng, haze, errors)
    painted = _repaint(parts, rng, haze, errors)
    # How many paints were nearer than the one that each of the logo's own colours was given.
    miss = max(
        paints_like(part.colour).index(drawn.colour)
        for part, drawn in zip(parts, painted, strict=True)
        if part.colour != WHITE and part.name in names(logo.parts)
    )
    planted = Planted(
        drew="logo",
        older="older" in errors,
        mirrored="mirrored" in errors,
        colours="wrong" if miss > 2 else "close" if miss else "right",
        missing=tuple(name for name in names(logo.parts) if name not in names(parts)),
        lost_letter="spelling" in errors and "word" in names(parts),
        other_case="case" in errors and "word" in names(parts),
        added="added" in errors,
    )
    return Recollection(painted, errors, planted)


def _guess(brand: str, rng: Generator) -> Parts:
    """With no picture in mind, people write the name or its initial, or doodle."""
    colour = _any_paint(rng)
    if rng.random() < 0.4:
        return Word(brand if rng.random() < 0.5 else brand[0].upper(), colour).parts
    doodle = shape("doodle", colour, _DOODLES[rng.integers(len(_DOODLES))], width=3)
    return doodle + (Word(brand[0].upper(), height=30).parts if rng.random() < 0.5 else ())


def _misspell(word: Word, rng: Generator, haze: float, errors: Errors) -> Word:
    text, height, slant = word.text, word.height, word.slant
    if rng.random() < 0.5 * haze:
        text = text.capitalize() if text.isupper() else text.upper()
        height *= 1 if word.text.isupper() else 0.8
        errors["case"] = 0.15
    if rng.random() < 0.15 * haze:
        lost = rng.integers(1, len(text))
        text, errors["spelling"] = text[:lost] + text[lost + 1 :], 0.15
    if rng.random() < 0.6 * haze:
        slant = rng.normal(0, 0.12)
        errors["slant"] = 0.3 * abs(slant - word.slant)
    return replace(word, text=text, height=height, slant=slant)


def _forget(parts: Parts, rng: Generator, haze: float, errors: Errors, slip: str | None) -> Parts:
    """Lose details, but never the chief thing: the first shape, or a word that outsizes it."""
    size = {name: _size(tuple(p for p in parts if p.name == name)) for name in names(parts)}
    first = parts[0].name
    chief = "word" if size.get("word", 0) > size[first] else first
    for name in size:
        if name != chief and (rng.random() < 0.45 * haze or slip == f"lost {name}"):
            parts = without(parts, name)
            errors[f"lost {name}"] = 0.08 + 0.3 * size[name] / size[chief]
    return parts


def _embellish(parts: Parts, rng: Generator, haze: float, errors: Errors) -> Parts:
    """Add something that many logos have, and this one has not."""
    if rng.random() >= 0.3 * haze:
        return parts
    errors["added"] = 0.2
    colour = parts[0].colour if rng.random() < 0.6 else _any_paint(rng)
    (left, top), (right, bottom) = bounds(parts)
    extras = (
        *_FRAMES,
        np.array([[left, bottom + 9], [right, bottom + 9]]),
        star(rng.uniform(left, right), top - 11, 10),
    )
    return parts + shape("extra", colour, extras[rng.integers(len(extras))], width=3)


def _distort(parts: Parts, rng: Generator, haze: float, errors: Errors) -> Parts:
    """Resize and move each feature, then stretch, lean, tilt and bend the whole."""
    stretch, lean, tilt, bend = rng.normal(0, haze, 4) * (0.2, 0.14, 0.12, 0.14)
    whole = np.array([[math.exp(stretch), 0], [lean, math.exp(-stretch)]]) @ rotation(tilt)
    moves, slips = {}, []
    for name in names(parts):
        low, high = bounds(tuple(part for part in parts if part.name == name))
        growth, shift = rng.normal(0, 0.15 * haze, 2), rng.normal(0, 3.5 * haze, 2)
        moves[name] = np.exp(growth), (low + high) / 2 * (1 - np.exp(growth)) + shift - 50
        slips.append(math.hypot(*growth) + math.hypot(*shift) / 50)
    errors["proportions"] = math.hypot(stretch, lean, tilt, bend) + 0.6 * sum(slips) / len(slips)

    distorted = []
    for part in parts:
        scale, offset = moves[part.name]
        points = (part.points * scale + offset) @ whole
        # One side comes out larger than the other, as when people run out of room.
        distorted.append(part.through(points * (1 + bend * np.tanh(points[:, :1] / 50)) + 50))
    return tuple(distorted)


def _repaint(parts: Parts, rng: Generator, haze: float, errors: Errors) -> Parts:
    """Match each colour to a paint: the closest, a near miss, or one that is plain wrong."""
    paints: dict[Colour, Colour] = {}
    for colour in dict.fromkeys(part.colour for part in parts if part.colour != WHITE):
        unused = [paint for paint in paints_like(colour) if paint not in paints.values()]
        luck = rng.random()
        choices = len(unused) if luck < 0.35 * haze else 3 if luck < 0.8 * haze else 1
        paints[colour] = unused[rng.integers(choices)]
    errors["colours"] = _colour_cost(paints)
    return recolour(parts, paints)


def _colour_cost(paints: dict[Colour, Colour]) -> float:
    """The cost of using these paints for these colours. The closest paint is free."""
    misses = [
        math.dist(colour, paint) - math.dist(colour, paints_like(colour)[0])
        for colour, paint in paints.items()
    ]
    return sum(misses) / len(misses) / 350


def _any_paint(rng: Generator) -> Colour:
    return PAINTS[rng.integers(len(PAINTS))]


def _size(parts: Parts) -> float:
    low, high = bounds(parts)
    return math.sqrt((high - low).prod())
