"""Decide what each drawing is of, and which of its logo's errors it makes."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from logo_embed.likeness.faults import FOUND, Faults, find_tolerances
from logo_embed.likeness.layouts import Logo
from logo_embed.likeness.pairs import find_logo
from logo_embed.recall.naming import Version
from logo_embed.recall.records import Attempt
from logo_embed.study.records import Colours

# It is the logo if its cost, with the price of colours halved, is under a + b · its place.
_PICTURE, _WORD = (0.35, 0.5), (0.2, 0.25)  # a and b. Any letters partly fit any others.
_MIRRORED_PLACE = 0.55  # What a mirror image is allowed, since the ruler counts it against it.
_MOST_DETAIL = 0.6
_BETTER, _MARGIN = 0.72, 0.15  # Another picture must have this share of the cost, and this less,
_LIKE, _VERY_LIKE = 0.45, 0.27  # and a misfit under this. Writing may need the second.
_OTHER_PLACE = 0.9  # On another brand's ruler.
_SCRIBBLED, _WRITTEN = 0.16, 0.75  # As `Sightings.writing` has them.
_WELL_DRAWN = 0.65  # The root of the place, up to 1, times the fidelity.


class Rival(NamedTuple):
    """A lure, or another brand's logo, and how badly a drawing fits it."""

    name: str
    misfit: float
    picture: np.ndarray


@dataclass(frozen=True, kw_only=True)
class Evidence:
    """What is known of one drawing, against the version of its logo that it keeps best."""

    version: Version
    faults: Faults
    place: float
    writing: float
    coloured: bool
    logo_coloured: bool | None  # None where colour is not graded.

    @property
    def written(self) -> bool:
        return self.writing > _WRITTEN

    @property
    def scribbled(self) -> bool:
        """A tangle has curves everywhere, and so fits anything a little."""
        return self.writing < _SCRIBBLED and self.place < 0.6 and self.faults.cost > 0.4

    @property
    def is_logo(self) -> bool:
        faults, (a, b) = self.faults, _WORD if self.written else _PICTURE
        place = max(self.place, _MIRRORED_PLACE * (faults.mirrored > FOUND))
        cost = _allow(faults.cost - faults.recolouring / 2, self.version.logo)
        return cost < a + b * min(place, 1.2) and not self.scribbled

    @property
    def well_drawn(self) -> bool:
        return np.clip(self.place, 0, 1) ** 0.5 * self.faults.fidelity > _WELL_DRAWN

    @property
    def colours(self) -> Colours | None:
        if self.logo_coloured is None:
            return None
        if self.logo_coloured and not self.coloured:
            return "none"
        return "wrong" if self.faults.colour > FOUND else "right"

    @property
    def may_be_lure(self) -> bool:
        """Whether to try its brand's lures: it fits the logo loosely enough for one to win."""
        loose = self.faults.cost > 1.5 * _MARGIN and self.faults.fidelity < 0.97
        return loose and not self.scribbled

    def may_be_brand(self, place: float) -> bool:
        """Whether to try the logo on whose ruler it has this place."""
        return not self.is_logo and place > max(_OTHER_PLACE, self.place)


def judge(evidence: Evidence, lure: Rival | None, brand: Rival | None) -> Attempt:
    """The verdict on a drawing, given the lure and the other brand that it fits best."""
    faults, version = evidence.faults, evidence.version
    missing = version.list_missing(faults)
    if lure and _prefers(evidence, lure, expected=True):
        return Attempt(drew="lure", instead=lure.name)
    if brand and _prefers(evidence, brand, expected=False):
        return Attempt(drew="other_brand", instead=brand.name)
    if evidence.written and not version.is_lettering():
        # The logo's own word in its own colours is the logo without its symbol.
        plain = not (evidence.coloured and evidence.colours == "right")
        if not evidence.is_logo or (plain and version.is_lettering(missing)):
            return Attempt(drew="words")
    if not evidence.is_logo:
        return Attempt(drew="other")
    symmetric = find_tolerances(version.logo).symmetric
    attempt = Attempt(
        drew="logo",
        version=version.place,
        mirrored=None if symmetric else faults.mirrored > FOUND,
        colours=evidence.colours,
        missing=missing,
        added=faults.added > FOUND,
    )
    errors = missing, attempt.mirrored, attempt.added, attempt.colours in ("wrong", "none")
    return replace(attempt, near_perfect=not any(errors) and bool(evidence.well_drawn))


def defer_to_grades(
    attempts: list[Attempt], likeness: np.ndarray, brands: np.ndarray
) -> list[Attempt]:
    """The attempts, less any claim that the grades of their brand speak against.

    Grades that were learnt from ratings can order drawings otherwise than their outlines do. No
    drawing of something else may reach the median of the near perfect, and none of those may then
    lie below one of something else.
    """
    perfect = np.array([bool(each.near_perfect) for each in attempts])
    wrong = np.array([each.drew not in ("logo", "nothing") for each in attempts])
    doubted = np.zeros_like(wrong)
    for brand in np.unique(brands[perfect]):
        own = brands == brand
        doubted |= own & wrong & (likeness >= np.median(likeness[own & perfect]))
        perfect &= ~own | (likeness > likeness.max(where=own & wrong & ~doubted, initial=-np.inf))
    return [
        Attempt(drew=None) if doubt else replace(each, near_perfect=bool(still))
        for each, still, doubt in zip(attempts, perfect, doubted, strict=True)
    ]


def _prefers(evidence: Evidence, rival: Rival, *, expected: bool) -> bool:
    cost = evidence.faults.cost
    if rival.misfit >= min(_BETTER * cost, cost - _MARGIN):
        return False
    logo = find_logo(rival.picture)
    # The name in black pen fits any picture that has the name in it, and any word fits any other
    # a little. So writing must fit closely, unless it is a word that people were expected to write.
    doubtful = evidence.written and not (expected and (evidence.coloured or logo.is_lettering()))
    return _allow(rival.misfit, logo) < (_VERY_LIKE if doubtful else _LIKE)


def _allow(cost: float, logo: Logo) -> float:
    """A cost, lowered for a logo that nobody would draw line for line."""
    return cost / (1 + min(find_tolerances(logo).detail, _MOST_DETAIL))
