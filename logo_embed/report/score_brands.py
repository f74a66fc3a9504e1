"""What the page of `score` shows of each brand: its logo's maps, and its findings' drawings."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from markupsafe import Markup

from logo_embed.analysis.findings import Finding
from logo_embed.analysis.ranking import BrandScore
from logo_embed.analysis.scores import Summary
from logo_embed.recall.records import LETTERING, Part, Remembered
from logo_embed.report import logo_maps
from logo_embed.report.pages import Sprites
from logo_embed.report.score_findings import choose_findings, choose_rare
from logo_embed.report.score_samples import choose_evidence

_QUALITY = 85
_MOST_LURES = 2  # Beside a finding that counts them all.
_LEAST_PEAK = 0.25  # The map of additions is darkest at no lower a share, so that noise stays pale.


class Exhibit(NamedTuple):
    """A finding, with the drawings to show for it."""

    finding: Finding
    rows: np.ndarray
    subjects: dict[str, Markup]  # Pictures of the part, the lures or the other brand, by name.


@dataclass(frozen=True, kw_only=True)
class Portrait:
    """One version of a logo as it is remembered. Pictures are their HTML attributes."""

    place: int  # In `study.references`.
    logo: Markup
    remembered: Remembered
    average: Markup
    parts_map: Markup
    labels: list[logo_maps.Label]
    parts: list[tuple[Part, float | None]]  # With the share that kept each.
    additions_map: Markup
    peak: float  # The share at which that map is darkest.


@dataclass(frozen=True, kw_only=True)
class Profile:
    score: BrandScore
    portraits: list[Portrait]  # Empty where errors are not told.
    successes: list[Exhibit]  # Who drew the logo, and whose drawing was near perfect.
    errors: list[Exhibit]  # Above noise, strongest first.
    rare: list[Exhibit]
    wall: np.ndarray

    @property
    def rows(self) -> set[int]:
        """Every drawing that it shows."""
        exhibits = (*self.successes, *self.errors, *self.rare)
        return {row for rows in (self.wall, *(e.rows for e in exhibits)) for row in rows.tolist()}


def profile_brand(
    scores: Summary,
    score: BrandScore,
    wall: np.ndarray,
    logos: dict[str, dict[int, Markup]],
    sprites: Sprites,
) -> Profile:
    """`logos` has each brand's references, by their places. New pictures go into `sprites`."""
    findings, blank = scores.findings.by_brand[score.brand], scores.grades.framed.blank
    versions = logos[score.brand] if scores.recall.logos else {}
    portraits = [_portray(scores, *version, findings, sprites) for version in versions.items()]
    successes = [finding for finding in findings if finding.above_noise is None]
    errors, rare = choose_findings(findings), choose_rare(findings)
    lures = _add_lures(scores, findings, sprites)
    parts = _add_parts(scores, errors, list(versions), sprites)

    def illustrate(finding: Finding) -> dict[str, Markup]:
        match finding.kind, finding.part:
            case "lure", name:
                counted = [lure for lure in lures if name in (lure, None)]
                return {lure: lures[lure] for lure in counted[:_MOST_LURES]}
            case "missing", str(part) if part in parts:
                return {part: parts[part]}
            case "other_brand", str(brand):
                return {brand: next(iter(logos[brand].values()))}
        return {}

    listed = [*errors, *successes, *rare]
    evidence = choose_evidence(wall, [each.examples[~blank[each.examples]] for each in listed])
    exhibits = {
        each: Exhibit(each, rows, illustrate(each))
        for each, rows in zip(listed, evidence, strict=True)
    }
    return Profile(
        score=score,
        portraits=portraits,
        successes=[exhibits[each] for each in successes],
        errors=[exhibits[each] for each in errors],
        rare=[exhibits[each] for each in rare],
        wall=wall,
    )


def _add_lures(scores: Summary, findings: Sequence[Finding], sprites: Sprites) -> dict[str, Markup]:
    """The brand's lures that someone drew, by name, commonest first."""
    if scores.recall.lures is None:
        return {}
    study = scores.grades.framed.study
    places = {(lure.brand, lure.name): place for place, lure in enumerate(study.lures)}
    drawn = {
        each.part: places[each.brand, each.part]
        for each in sorted(findings, key=lambda each: -each.count)
        if each.kind == "lure" and each.brand and each.part and len(each.examples)
    }
    return dict(
        zip(drawn, sprites.add(scores.recall.lures[[*drawn.values()]], _QUALITY), strict=True)
    )


def _add_parts(
    scores: Summary, errors: Sequence[Finding], places: Sequence[int], sprites: Sprites
) -> dict[str, Markup]:
    """The parts that these findings say were left out, by name, each picked out on its logo."""
    names = {each.part for each in errors if each.kind == "missing"}
    pictures = {}
    for place in places:
        logo, reference = scores.recall.logos[place], scores.grades.framed.references[place]
        letters = [part for part in logo.parts if part.name in logo.letters]
        for name, parts in {LETTERING: letters, **{p.name: [p] for p in logo.parts}}.items():
            if name in names and parts:
                pictures[name] = logo_maps.pick_out(reference, parts)
    return dict(zip(pictures, sprites.add(np.array([*pictures.values()])), strict=True))


def _portray(
    scores: Summary, place: int, logo: Markup, findings: Sequence[Finding], sprites: Sprites
) -> Portrait:
    reference, remembered = scores.grades.framed.references[place], scores.recall.logos[place]
    kept = {each.part: 1 - each.share.value for each in findings if each.kind == "missing"}
    parts, peak = remembered.parts, max(float(remembered.additions.max()), _LEAST_PEAK)
    pictures = (
        remembered.average,
        logo_maps.paint_parts(reference, parts, [kept.get(part.name, np.nan) for part in parts]),
        logo_maps.paint_additions(remembered.surroundings, remembered.additions / peak),
    )
    average, parts_map, additions_map = sprites.add(np.array(pictures), _QUALITY)
    return Portrait(
        place=place,
        logo=logo,
        remembered=remembered,
        average=average,
        parts_map=parts_map,
        labels=logo_maps.place_labels(reference, parts),
        parts=[(part, kept.get(part.name)) for part in parts],
        additions_map=additions_map,
        peak=peak,
    )
