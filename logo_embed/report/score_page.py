"""A study's scores as one page that opens offline, and the choice of the drawings that it shows."""

from collections import Counter
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from markupsafe import Markup

from logo_embed.analysis.agreement import checkable
from logo_embed.analysis.ranking import count_turnout
from logo_embed.analysis.scores import Summary
from logo_embed.grades import Grades
from logo_embed.metrics.jackknife import Estimate
from logo_embed.metrics.scales import standings
from logo_embed.report import score_findings, score_text
from logo_embed.report.anonymity import Anonymiser
from logo_embed.report.formatting import choose_digits
from logo_embed.report.pages import Axis, Sprites, render_page

MAX_WALL = 150
MAX_ON_WALLS = 3000
MIN_WALL = 3
MAX_MISTAKES = 8
EXAMPLES = 4
MAX_DISPUTES = 6


class Mistake(NamedTuple):
    meant: str
    taken_for: str
    drawings: int
    out_of: int
    examples: np.ndarray


class Dispute(NamedTuple):
    """Standings run from 0 for a brand's worst rated drawing to 1 for its best."""

    row: int
    by_grade: float
    by_rating: float


def format_score_page(scores: Summary) -> str:
    grades, framed = scores.grades, scores.grades.framed
    anonymiser = Anonymiser(framed.study)
    numbered_groups = [anonymiser.hides(each.column) for each in scores.comparisons]
    scores = replace(scores, comparisons=tuple(map(anonymiser.rename_groups, scores.comparisons)))
    walls = choose_walls(grades)
    mistakes, disputes = choose_mistakes(grades), choose_disputes(grades)

    sprites = Sprites()
    tiles: dict[int, Markup] = {}
    singled_out = [row for m in mistakes for row in m.examples]
    singled_out += [dispute.row for side in disputes for dispute in side]
    for rows in (np.array(singled_out, int), *walls.values()):
        tiles.update(zip(rows, sprites.add(framed.pictures[rows]), strict=True))
    logos: dict[str, list[Markup]] = {brand: [] for brand in framed.study.brands}
    pictured = zip(framed.study.references, sprites.add(framed.references, 90), strict=True)
    for reference, tile in pictured:
        logos[reference.brand].append(tile)

    def axis(estimates: list[Estimate]) -> Axis:
        return Axis.around(estimates, *scores.scale)

    agreements = score_text.label_agreements(scores)
    taus = [Estimate(0), *(row.tau for _, row in agreements if row.tau)]
    means = [score.memorability for score in scores.brands if score.memorability]
    groups = [group for comparison in scores.comparisons for group in comparison.groups]
    recognised = np.bincount(framed.brands, grades.nearest_brand == framed.brands, len(walls))
    return render_page(
        "score.html",
        scores=scores,
        grades=grades,
        drawings=framed.study.drawings,
        wording=score_text,
        finding_wording=score_findings,
        notes=list(map(anonymiser.redact, score_text.list_notes(scores))),
        numbered_groups=numbered_groups,
        digits=choose_digits(np.array(scores.scale)),
        grade_digits=choose_digits(grades.likeness),
        turnout=count_turnout(grades, np.ones(len(framed.brands), bool)),
        cross_fitted=len(np.unique(grades.folds)) > 1,
        recognised=dict(zip(framed.study.brands, map(int, recognised), strict=True)),
        agreements=agreements,
        brand_axis=axis(means) if means else None,
        group_axis=axis([group.likeness for group in groups]) if groups else None,
        tau_axis=Axis.around(taus, -1, 1),
        walls=walls,
        mistakes=mistakes,
        disputes=disputes,
        tiles=tiles,
        logos=logos,
        sprites=sprites.css,
    )


def choose_walls(grades: Grades) -> dict[str, np.ndarray]:
    """Each brand's drawings from best to worst, evenly thinned where there are too many."""
    framed = grades.framed
    order = np.argsort(-grades.likeness, kind="stable")
    order = order[~framed.blank[order]]
    counts = np.bincount(framed.brands[order], minlength=len(framed.study.brands))
    fitting = (n for n in range(MAX_WALL, MIN_WALL, -1) if counts.clip(0, n).sum() <= MAX_ON_WALLS)
    limit, brands = next(fitting, MIN_WALL), framed.brands[order]
    return {name: _thin(order[brands == i], limit) for i, name in enumerate(framed.study.brands)}


def choose_mistakes(grades: Grades) -> list[Mistake]:
    """The commonest cases of one brand's drawings being nearest to another's logo."""
    names, meant, nearest = grades.framed.study.brands, grades.framed.brands, grades.nearest_brand
    wrong = (nearest >= 0) & (nearest != meant)
    pairs = Counter(zip(meant[wrong].tolist(), nearest[wrong].tolist(), strict=True))
    return [
        Mistake(
            meant=names[own],
            taken_for=names[other],
            drawings=count,
            out_of=int(np.count_nonzero((meant == own) & (nearest >= 0))),
            examples=_thin(np.flatnonzero((meant == own) & (nearest == other)), EXAMPLES),
        )
        for (own, other), count in pairs.most_common(MAX_MISTAKES)
    ]


def choose_disputes(grades: Grades) -> tuple[list[Dispute], list[Dispute]]:
    """The drawings that stand furthest above, and furthest below, where the raters put them."""
    framed = grades.framed
    disputes: list[Dispute] = []
    shown = checkable(grades) & ~framed.blank
    for brand in np.unique(framed.brands[shown]):
        rows = np.flatnonzero(shown & (framed.brands == brand))
        if len(rows) > 2 and np.ptp(framed.ratings[rows]) > 0:
            ours, theirs = (
                standings(values[rows], framed.brands[rows], ends=True)
                for values in (grades.likeness, framed.ratings)
            )
            disputes += map(Dispute, rows.tolist(), ours, theirs)
    disputes.sort(key=lambda d: d.by_rating - d.by_grade)
    over = [d for d in disputes[:MAX_DISPUTES] if d.by_grade - d.by_rating > 0.25]
    under = [d for d in disputes[::-1][:MAX_DISPUTES] if d.by_rating - d.by_grade > 0.25]
    return over, under


def _thin(rows: np.ndarray, limit: int) -> np.ndarray:
    return rows[np.linspace(0, len(rows) - 1, min(limit, len(rows))).round().astype(int)]
