"""A study's scores as one page for the client, which opens offline."""

from collections import Counter
from dataclasses import replace
from pathlib import PurePosixPath

import numpy as np
from markupsafe import Markup

from logo_embed.analysis.groups import GroupComparison
from logo_embed.analysis.ranking import count_turnout
from logo_embed.analysis.scores import Summary
from logo_embed.metrics.jackknife import Estimate
from logo_embed.report import logo_maps, score_findings, score_samples, score_text
from logo_embed.report.anonymity import Anonymiser
from logo_embed.report.audience import for_client
from logo_embed.report.formatting import choose_digits
from logo_embed.report.pages import Axis, Sprites, render_page
from logo_embed.report.score_brands import Exhibit, profile_brand
from logo_embed.report.score_method import write_method_paragraph
from logo_embed.report.score_scale import cut_intervals
from logo_embed.study.framed import FramedStudy

MAX_HEADLINES = 8


def format_score_page(scores: Summary) -> str:
    framed = scores.grades.framed
    walls = score_samples.choose_walls(scores.grades, evidence=not scores.recall.absent)
    mistakes = score_samples.choose_mistakes(scores.grades)
    disputes = score_samples.choose_disputes(scores.grades)

    anonymiser = Anonymiser(framed.study)
    numbered_groups = [anonymiser.hides(each.column) for each in scores.comparisons]
    scores = replace(scores, comparisons=tuple(map(anonymiser.rename_groups, scores.comparisons)))
    scores = _undo_negation(cut_intervals(scores))
    grades, names = scores.grades, [*framed.study.brands, *(c.column for c in scores.comparisons)]
    notes = (for_client(anonymiser.redact(note), names) for note in score_text.list_notes(scores))

    sprites = Sprites()
    logos, drawn = _add_logos(framed, sprites), _count_versions(scores)
    profiles = [profile_brand(scores, s, walls[s.brand], logos, sprites) for s in scores.brands]
    shown = {row for profile in profiles for row in profile.rows}
    shown.update(row for mistake in mistakes for row in mistake.examples.tolist())
    shown.update(dispute.row for side in disputes for dispute in side)
    exhibits = {each.finding: each for profile in profiles for each in profile.errors}

    def axis(estimates: list[Estimate]) -> Axis | None:
        return Axis.around(estimates, *scores.scale) if estimates else None

    agreements = score_text.label_agreements(scores)
    taus = [Estimate(0), *(row.tau for _, row in agreements if row.tau)]
    tau = scores.validation.likeness and scores.validation.likeness.tau
    raised = score_findings.choose_findings(scores.findings.of_brands)
    return render_page(
        "score.html",
        scores=scores,
        grades=grades,
        drawings=framed.study.drawings,
        wording=score_text,
        method=write_method_paragraph(scores),
        finding_wording=score_findings,
        for_client=lambda text: for_client(text, names),
        notes=list(filter(None, notes)),
        numbered_groups=numbered_groups,
        sign=-1 if framed.study.negated else 1,
        digits=choose_digits(np.array(scores.scale)),
        grade_digits=choose_digits(grades.likeness),
        turnout=count_turnout(grades, np.ones(len(framed.brands), bool)),
        cross_fitted=len(np.unique(grades.folds)) > 1,
        nearest_own=int(np.count_nonzero(grades.nearest_brand == framed.brands)),
        agreements=agreements,
        confirmed=bool(tau and tau.differs_from_zero and tau.value > 0),
        brand_axis=axis([score.memorability for score in scores.brands if score.memorability]),
        group_axis=axis([group.likeness for each in scores.comparisons for group in each.groups]),
        loss_axis=Axis.around([Estimate(0), *(s.loss for s in scores.copying)], -np.inf, np.inf),
        tau_axis=Axis.around(taus, -1, 1),
        raised=raised,
        headlines=[exhibits[f] for f in score_findings.choose_headlines(raised, MAX_HEADLINES)],
        overall=[
            Exhibit(finding, score_samples.choose_among(finding.examples, shown), {})
            for finding in score_findings.choose_overall(scores.findings)
        ],
        profiles=profiles,
        anchors={score.brand: f"brand-{n}" for n, score in enumerate(scores.brands, 1)},
        maps=logo_maps,
        mistakes=mistakes,
        disputes=disputes,
        tiles=_add_drawings(framed, shown, sprites),
        logos={
            brand: [tiles[place] for place in sorted(tiles, key=lambda place: -drawn[place])]
            for brand, tiles in logos.items()
        },
        times_drawn=drawn,
        version_names=_name_versions(framed, anonymiser),
        sprites=sprites.css,
    )


def _add_logos(framed: FramedStudy, sprites: Sprites) -> dict[str, dict[int, Markup]]:
    """Each brand's references, by their places."""
    logos: dict[str, dict[int, Markup]] = {brand: {} for brand in framed.study.brands}
    for place, tile in enumerate(sprites.add(framed.references, 90)):
        logos[framed.study.references[place].brand][place] = tile
    return logos


def _count_versions(scores: Summary) -> Counter[int | None]:
    """How many drawings are of each reference, by its place."""
    if scores.recall.absent:
        return Counter(scores.grades.nearest_version[~scores.grades.framed.blank].tolist())
    return Counter(each.version for each in scores.recall.attempts if each.drew == "logo")


def _name_versions(framed: FramedStudy, anonymiser: Anonymiser) -> list[str | None]:
    """Each reference's stem, unless it may name someone or its brand has another like it."""
    stems = [(each.brand, PurePosixPath(each.file).stem) for each in framed.study.references]
    counts = Counter(stems)
    return [
        None if counts[brand, stem] > 1 or anonymiser.may_name_someone(stem) else stem
        for brand, stem in stems
    ]


def _add_drawings(framed: FramedStudy, shown: set[int], sprites: Sprites) -> dict[int, Markup]:
    """Each drawing once, on its brand's sheet, which a browser decodes only when it is seen."""
    every, tiles = np.array(sorted(shown), int), dict[int, Markup]()
    for brand in np.unique(framed.brands[every]):
        rows = every[framed.brands[every] == brand]
        tiles.update(zip(rows.tolist(), sprites.add(framed.pictures[rows]), strict=True))
    return tiles


def _undo_negation(scores: Summary) -> Summary:
    """Where closer drawings were rated lower, turn each figure on that scale back again."""
    grades, correction = scores.grades, scores.correction
    if not grades.framed.study.negated or not (correction or grades.on_rating_scale):
        return scores
    if grades.on_rating_scale:
        grades = replace(grades, likeness=-grades.likeness)
        copying = (
            replace(each, copied=_negate(each.copied), remembered=_negate(each.remembered))
            for each in scores.copying
        )
        scores = replace(scores, copying=tuple(copying))
    if correction:
        blank = correction.blank_rating
        correction = replace(correction, ratings=-correction.ratings, blank_rating=blank and -blank)
    return replace(
        scores,
        grades=grades,
        correction=correction,
        brands=tuple(
            replace(score, memorability=score.memorability and _negate(score.memorability))
            for score in scores.brands
        ),
        comparisons=tuple(map(_negate_groups, scores.comparisons)),
    )


def _negate_groups(comparison: GroupComparison) -> GroupComparison:
    groups = (
        replace(g, likeness=_negate(g.likeness), by_brand={b: -m for b, m in g.by_brand.items()})
        for g in comparison.groups
    )
    contrasts = (
        replace(c, difference=c.difference and _negate(c.difference)) for c in comparison.contrasts
    )
    return replace(comparison, groups=tuple(groups), contrasts=tuple(contrasts))


def _negate(estimate: Estimate) -> Estimate:
    value, low, high = estimate
    return Estimate(-value, high and -high, low and -low)
