"""A study's scores as one page that opens offline."""

import numpy as np
from markupsafe import Markup

from logo_embed.grading.ranking import count_turnout
from logo_embed.grading.scores import Scores
from logo_embed.metrics.jackknife import Estimate
from logo_embed.report import exhibits, wording
from logo_embed.report.formatting import choose_digits
from logo_embed.report.pages import Axis, render
from logo_embed.report.sprites import Sprites


def format_page(scores: Scores) -> str:
    grades, framed = scores.grades, scores.grades.framed
    walls = exhibits.choose_walls(grades)
    mistakes, disputes = exhibits.choose_mistakes(grades), exhibits.choose_disputes(grades)

    sprites = Sprites()
    tiles: dict[int, Markup] = {}
    singled_out = [row for m in mistakes for row in m.examples]
    singled_out += [dispute.row for side in disputes for dispute in side]
    for rows in (np.array(singled_out, int), *walls.values()):
        tiles.update(zip(rows, sprites.add(framed.pictures[rows]), strict=True))
    logos: dict[str, list[tuple[str, Markup]]] = {brand: [] for brand in framed.study.brands}
    pictured = zip(framed.study.references, sprites.add(framed.references, 90), strict=True)
    for reference, tile in pictured:
        logos[reference.brand].append((reference.file, tile))

    def axis(estimates: list[Estimate]) -> Axis:
        return Axis.around(estimates, float(grades.likeness.min()), float(grades.likeness.max()))

    agreements = wording.label_agreements(scores)
    taus = [Estimate(0), *(row.tau for _, row in agreements if row.tau)]
    means = [score.memorability for score in scores.brands if score.memorability]
    groups = scores.comparison.groups if scores.comparison else ()
    recognised = np.bincount(framed.brands, grades.nearest_brand == framed.brands, len(walls))
    return render(
        "score.html",
        scores=scores,
        grades=grades,
        drawings=framed.study.drawings,
        wording=wording,
        digits=choose_digits(grades.likeness),
        turnout=count_turnout(grades, np.ones(len(framed.brands), bool)),
        rated=int(np.count_nonzero(~np.isnan(framed.ratings))),
        folded=len(np.unique(grades.folds)) > 1,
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
