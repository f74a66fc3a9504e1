"""How many people made each error in each logo, and which of those shares are more than noise."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple, get_args

import numpy as np

from logo_embed.metrics.jackknife import Estimate
from logo_embed.metrics.proportions import (
    Proportions,
    binomial_tail,
    count_proportions,
    wilson_interval,
)
from logo_embed.metrics.significance import correct_by_holm
from logo_embed.recall.records import LETTERING, NOISE, Recall
from logo_embed.study.framed import FramedStudy
from logo_embed.study.records import Drew, Study

Kind = Literal[Drew, "near_perfect", "mirrored", "wrong_colours", "no_colour", "missing", "added"]
# Those who were asked for the logo, those who drew it, or those who drew one of several versions.
Among = Literal["asked", "logo", "version"]

_NO_ERRORS = ("logo", "near_perfect")
_MOST = 0.7  # A drawing that lacks more of its letters has left out the lettering.
_LEVEL = 0.025  # One side of a 95% interval.


@dataclass(frozen=True, kw_only=True, eq=False)
class Tally:
    """The attempts that show one thing. Rows are places in `study.drawings`."""

    brand: str | None  # None for the whole study.
    kind: Kind
    part: str | None  # The name of a part, a lure or another brand. None for any.
    among: Among
    is_letter: bool = False  # Whether the part is one of those in LETTERING.
    rows: np.ndarray = field(repr=False)  # Those that show it.
    told: np.ndarray = field(repr=False)  # Those of which it can be told, `rows` among them.

    @property
    def count(self) -> int:
        return len(self.rows)

    @property
    def of(self) -> int:
        return len(self.told)


class Corrected(NamedTuple):
    """What raters' answers make of a tally."""

    share: float
    size: float  # That of a plain sample which would be as exact.
    answered: int  # Drawings.
    rows: np.ndarray  # Those that show it: by the raters where they answered, and else by us.


# From each tally, with the brands' tallies that it pools or else itself, to those it can correct.
Correct = Callable[[Sequence[tuple[Tally, Sequence[Tally]]]], Mapping[Tally, Corrected]]


@dataclass(frozen=True, kw_only=True, eq=False)
class Finding(Tally):
    """One row of errors.csv."""

    share: Estimate
    above_noise: bool | None  # None for `logo` and `near_perfect`, which are no errors.
    answered: int  # Drawings whose raters' answers correct the share. With none it is count / of.
    examples: np.ndarray = field(repr=False)  # As `Corrected.rows`.


@dataclass(frozen=True, kw_only=True)
class Findings:
    """What can be told of no attempt has no finding."""

    overall: dict[Kind, Finding]
    by_brand: dict[str, tuple[Finding, ...]] = field(repr=False)  # Those that anyone was asked for.

    @property
    def of_brands(self) -> list[Finding]:
        return [finding for findings in self.by_brand.values() for finding in findings]


def count_findings(
    framed: FramedStudy, recall: Recall, correct: Correct = lambda _: {}
) -> Findings:
    study, by_brand = framed.study, {}
    pooled: dict[Kind, list[Tally]] = defaultdict(list)
    for place in np.unique(framed.brands):
        brand, rows = study.brands[place], np.flatnonzero(framed.brands == place)
        by_brand[brand] = list(_tally_brand(study, recall, brand, rows))
        for tally in by_brand[brand]:
            if tally.part is None:
                pooled[tally.kind].append(tally)
    overall = {_pool(pooled[kind]): pooled[kind] for kind in get_args(Kind) if kind in pooled}
    alone = [(tally, [tally]) for tallies in by_brand.values() for tally in tallies]
    corrected = correct([*alone, *overall.items()])
    return Findings(
        overall={each.kind: each for each in _measure(list(overall), framed.groups, corrected)},
        by_brand={b: _measure(own, framed.groups, corrected) for b, own in by_brand.items()},
    )


def lacks_lettering(letters: Collection[str], missing: Collection[str]) -> bool:
    return len({*letters} & {*missing}) > _MOST * len(letters)


def count_by_group(
    tallies: Sequence[Tally], participants: np.ndarray, groups: np.ndarray, width: int
) -> Proportions:
    """Tallies×groups shares, for the groups of the study's attempts, numbered below `width`."""
    rows = np.concatenate([tally.told for tally in tallies])
    marked = np.concatenate([np.isin(tally.told, tally.rows) for tally in tallies])
    cells = width * np.repeat(np.arange(len(tallies)), [tally.of for tally in tallies])
    found = count_proportions(
        marked, cells + groups[rows], participants[rows], len(tallies) * width
    )
    return Proportions(*(values.reshape(-1, width) for values in found))


def _tally_brand(study: Study, recall: Recall, brand: str, rows: np.ndarray) -> Iterator[Tally]:
    attempts = {row: recall.attempts[row] for row in rows.tolist()}

    def tally(
        kind: Kind, among: Among, answers: Mapping[int, bool | None], part: str | None = None
    ) -> Iterator[Tally]:
        if told := [row for row, answer in answers.items() if answer is not None]:
            shown = np.array([row for row in told if answers[row]], int)
            yield Tally(
                brand=brand, kind=kind, part=part, among=among, rows=shown, told=np.array(told)
            )

    known = {row: attempt for row, attempt in attempts.items() if attempt.drew}
    # The blanks alone are no sample of what the others drew.
    if recall.absent or {a.drew for a in attempts.values()} == {"nothing", None}:
        known = {}
    names: dict[str, list[str]] = defaultdict(list)
    names["lure"] = [lure.name for lure in study.lures if lure.brand == brand]
    for drew, name in sorted({(a.drew or "", a.instead) for a in known.values() if a.instead}):
        names[drew].append(name)
    for kind in get_args(Drew):
        asked = attempts if kind == "nothing" else known
        yield from tally(kind, "asked", {row: a.drew == kind for row, a in asked.items()})
        for name in dict.fromkeys(names[kind]):
            drawn = {row: (a.drew, a.instead) == (kind, name) for row, a in asked.items()}
            yield from tally(kind, "asked", drawn, name)

    logos = {row: attempt for row, attempt in known.items() if attempt.drew == "logo"}
    if not logos or any(attempt.near_perfect is not None for attempt in logos.values()):
        perfect = {row: a.drew == "logo" and a.near_perfect for row, a in known.items()}
        yield from tally("near_perfect", "asked", perfect)
    yield from tally("mirrored", "logo", {row: a.mirrored for row, a in logos.items()})
    colours = {row: a.colours for row, a in logos.items() if a.colours}
    yield from tally("wrong_colours", "logo", {row: c == "wrong" for row, c in colours.items()})
    yield from tally("no_colour", "logo", {row: c == "none" for row, c in colours.items()})
    missing = {row: a.missing for row, a in logos.items() if a.missing is not None}
    yield from tally("missing", "logo", {row: bool(parts) for row, parts in missing.items()})
    versions = {logos[row].version for row in missing}
    among: Among = "version" if len(versions) > 1 else "logo"
    for version in sorted(v for v in versions if v is not None):
        judged = [row for row in missing if logos[row].version == version]
        logo = recall.logos[version]
        for part in logo.parts:
            lost = {row: part.name in missing[row] for row in judged}
            for each in tally("missing", among, lost, part.name):
                yield replace(each, is_letter=part.name in logo.letters)
        if logo.letters:
            lost = {row: lacks_lettering(logo.letters, missing[row]) for row in judged}
            yield from tally("missing", among, lost, LETTERING)
    yield from tally("added", "logo", {row: a.added for row, a in logos.items()})


def _pool(tallies: Sequence[Tally]) -> Tally:
    return Tally(
        brand=None,
        kind=tallies[0].kind,
        part=None,
        among=tallies[0].among,
        rows=np.concatenate([tally.rows for tally in tallies]),
        told=np.concatenate([tally.told for tally in tallies]),
    )


def _measure(
    tallies: Sequence[Tally], participants: np.ndarray, corrected: Mapping[Tally, Corrected]
) -> tuple[Finding, ...]:
    """One family of tests: a brand's, or the whole study's.

    An error is above noise if its interval is, and if so many would seldom be raised at the rate
    NOISE, by the binomial tail with Holm's correction. A blank is never raised in error.
    """
    found = count_by_group(tallies, participants, np.zeros_like(participants), 1)
    shares, sizes = found.shares[:, 0], found.sizes[:, 0]
    for place, tally in enumerate(tallies):
        if tally in corrected:
            shares[place], sizes[place] = corrected[tally][:2]
    lows, highs = wilson_interval(shares, sizes)
    tested = np.array([tally.kind not in (*_NO_ERRORS, "nothing") for tally in tallies])
    chances = np.ones(len(tallies))
    chances[tested] = correct_by_holm(binomial_tail(shares, sizes, NOISE)[tested].tolist())

    def judge(place: int, tally: Tally) -> bool | None:
        if tested[place]:
            return bool(lows[place] > NOISE and chances[place] <= _LEVEL)
        return None if tally.kind in _NO_ERRORS else tally.count > 0

    return tuple(
        Finding(
            **vars(tally),
            share=Estimate(float(shares[place]), float(lows[place]), float(highs[place])),
            above_noise=judge(place, tally),
            answered=corrected[tally].answered if tally in corrected else 0,
            examples=corrected.get(tally, tally).rows,
        )
        for place, tally in enumerate(tallies)
    )
