"""The parts that findings speak of: those that `parts/` names, and the rest as they were found."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from logo_embed.likeness.faults import (
    FOUND,
    Faults,
    find_tolerances,
    measure_conspicuity,
    weigh_absence,
)
from logo_embed.likeness.layouts import Logo
from logo_embed.likeness.pairs import find_logo
from logo_embed.likeness.parts import find_owners
from logo_embed.likeness.regions import dilate
from logo_embed.recall.records import LETTERING, Part
from logo_embed.study.framed import FramedStudy
from logo_embed.study.lures_and_parts import NamedPart
from logo_embed.study.names import name_key

_MOSTLY, _SLIVER = 0.6, 0.1
_LARGELY, _PLAIN = 0.25, 0.9  # Evidences, at 0.87 and 1.3 of the measure that counts as found.


@dataclass(frozen=True, eq=False)
class Version:
    """A reference and its parts."""

    place: int  # In `study.references`.
    logo: Logo
    parts: tuple[Part, ...]
    sums: Mapping[str, set[str]]  # Named parts that are wholly made up of others, and those others.

    def list_missing(self, faults: Faults) -> tuple[str, ...]:
        """Names of parts. One letter that is lost from a named word is "a letter"."""
        lost = tuple(name for name in self._find_lost(faults) if name not in self.sums)
        return (*lost, *(name for name, others in self.sums.items() if others <= set(lost)))

    def _find_lost(self, faults: Faults) -> tuple[str, ...]:
        evidence = weigh_absence(faults.absence, self.logo, self._owners, self._conspicuity)
        if evidence.max() <= FOUND and faults.missing > FOUND:
            # Among the parts as they were found, one is gone, and the grade paid for it.
            logo = self.logo
            found = weigh_absence(
                faults.absence, logo, logo.owners, find_tolerances(logo).conspicuity
            )
            holder = np.bincount(self._owners[logo.owners == found.argmax()]).argmax()
            if evidence[holder] > _LARGELY:
                return (self.parts[holder].name,)
            if logo.letters[found.argmax()] and faults.missing > _PLAIN:
                return ("a letter",)
        return tuple(self.parts[place].name for place in np.flatnonzero(evidence > FOUND))

    def is_lettering(self, missing: Sequence[str] = ()) -> bool:
        """Whether it is only a row of letters, once these parts are gone."""
        gone = np.array([part.name in missing for part in self.parts])[self._owners]
        lost = np.bincount(
            self.logo.owners, gone * self.logo.outline.weights, len(self.logo.shares)
        )
        return self.logo.is_lettering(lost < self.logo.shares / 2)

    def list_letters(self) -> tuple[str, ...]:
        """The parts that make up the lettering beside a symbol, if they are several."""
        inside = self.logo.letters[self.logo.owners]
        votes = np.bincount(self._owners, inside - 0.5, len(self.parts))
        letters = tuple(self.parts[place].name for place in np.flatnonzero(votes > 0))
        taken = name_key(LETTERING) in {name_key(part.name) for part in self.parts}
        return letters if 2 < len(letters) < len(self.parts) and not taken else ()

    @cached_property
    def _owners(self) -> np.ndarray:
        numbers = np.max([part.mask * (1 + i) for i, part in enumerate(self.parts)], axis=0)
        return find_owners(self.logo.outline, numbers) - 1

    @cached_property
    def _conspicuity(self) -> np.ndarray:
        return measure_conspicuity(self.logo, self._owners)


def divide_references(framed: FramedStudy, named: Sequence[NamedPart]) -> list[Version]:
    """One for each of `study.references`."""
    versions = []
    for brand in np.unique(framed.reference_brands):
        places = np.flatnonzero(framed.reference_brands == brand).tolist()
        versions += _name_parts({at: find_logo(framed.references[at]) for at in places}, named)
    return sorted(versions, key=lambda version: version.place)


def _name_parts(logos: Mapping[int, Logo], named: Sequence[NamedPart]) -> list[Version]:
    """One brand's versions, by their places. The parts' numbers run on from one to the next."""
    taken = {name_key(part.name) for part in named if part.reference in logos}
    versions, number = [], 0
    for place, logo in logos.items():
        own, parts = [part for part in named if part.reference == place], []
        for name, mask in sorted(_divide(logo, own), key=lambda pair: _find_left(pair[1])):
            number += 1
            while not name and f"part {number}" in taken:
                number += 1
            parts.append(
                Part(number=number, name=name or f"part {number}", named=bool(name), mask=mask)
            )
        versions.append(Version(place, logo, tuple(parts), _find_sums(own, parts)))
    return versions


def _find_sums(named: Sequence[NamedPart], parts: Sequence[Part]) -> dict[str, set[str]]:
    masks, sums = {part.name: part.mask for part in parts}, {}
    for name, _, whole in named:
        others = {other for other, mask in masks.items() if (mask & whole).sum() > mask.sum() / 2}
        if masks[name].sum() < _SLIVER * whole.sum() and (others := others - {name}):
            sums[name] = others
    return sums


def _divide(logo: Logo, named: Sequence[NamedPart]) -> Iterator[tuple[str, np.ndarray]]:
    """Each part's name, if it has one, and its pixels. A smaller named part wins over a larger."""
    found = [logo.parts == 1 + place for place in range(logo.parts.max())]
    figures = [mask for mask in found if logo.outline.regions[mask].mean() < 0.5]
    masks = {part.name: part.mask for part in named}
    for name, mask in masks.items():
        # A white letter is given as a patch of its ground, which must have the letter in it.
        held = [each for each in figures if mask[dilate(each, 2) & ~each].mean() > _MOSTLY]
        masks[name] = np.any([mask, *held], axis=0)
    free = np.ones_like(logo.parts, bool)
    for name, mask in sorted(masks.items(), key=lambda pair: pair[1].sum()):
        yield name, mask & free
        free &= ~mask
    near = dilate(~free, 1)
    yield from (("", mask & free) for mask in found if near[mask].mean() < 0.85)


def _find_left(mask: np.ndarray) -> float:
    """The order of reading: from the left and, where that is alike, from the top."""
    return float((np.argwhere(mask) @ (0.1, 1)).min(initial=np.inf))
