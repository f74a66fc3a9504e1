"""An experiment as one page that opens offline."""

from collections.abc import Mapping

import numpy as np

from logo_embed.experiment import maps
from logo_embed.experiment.replicates import FIGURES
from logo_embed.experiment.results import Experiment
from logo_embed.grades import Outcome
from logo_embed.metrics.scales import rank_highest_first
from logo_embed.report import compare_text
from logo_embed.report.anonymity import Anonymiser
from logo_embed.report.evaluate_text import SIMULATED
from logo_embed.report.formatting import format_p
from logo_embed.report.pages import Axis, Sprites, render_page
from logo_embed.study.framed import FramedStudy
from logo_embed.study.splits import Split

_GOLDEN_ANGLE = 137.5  # Hues this far apart never come round to the same one.


def format_compare_page(
    experiment: Experiment, framed: FramedStudy, split: Split, mapped: Mapping[str, Outcome]
) -> str:
    main, sprites = experiment.main_part, Sprites()
    parts = {model.model: getattr(model, main) for model in experiment.models}
    charts = {}
    for figure in FIGURES:
        means = {name: getattr(part, figure) for name, part in parts.items()}
        estimates = {n: e for n, mean in means.items() if (e := compare_text.as_estimate(mean))}
        if estimates:
            ordered = sorted(estimates.items(), key=lambda pair: -pair[1].value)
            charts[figure] = Axis.around(estimates.values(), -1, 1), ordered

    rankings = {name: part.ranking for name, part in parts.items() if part.ranking}
    first = next(iter(rankings.values()), None)
    rated = _rank(first.ratings) if first else {}
    ranks = {name: _rank(ranking.memorability) for name, ranking in rankings.items()}

    rows, logos = maps.choose_pictures(framed)
    count = len(rows) + len(logos)
    layouts = {
        name: maps.lay_out(np.concatenate([outcome.drawings[rows], outcome.references[logos]]))
        for name, outcome in mapped.items()
        if count >= maps.FEWEST_PICTURES
    }
    names = framed.study.brands
    tiles = sprites.add(framed.pictures[rows], 75) + sprites.add(framed.references[logos], 90)
    brands = [names[b] for b in (*framed.brands[rows], *framed.reference_brands[logos])]
    kinds = ["unseen" if held else "seen" for held in split.held_out[rows]] + ["logo"] * len(logos)
    return render_page(
        "experiment.html",
        experiment=experiment,
        notes=list(map(Anonymiser(framed.study).redact, experiment.notes)),
        text=compare_text,
        format_p=format_p,
        simulated=SIMULATED,
        main=main,
        charts=charts,
        rankings=rankings,
        ranks=ranks,
        rated=rated,
        ranked_brands=list(rated | next(iter(ranks.values()), {})),
        layouts=layouts,
        grid=maps.size_grid(count),
        pictures=list(zip(tiles, brands, kinds, strict=True)),
        hues={name: round(place * _GOLDEN_ANGLE) % 360 for place, name in enumerate(names)},
        sprites=sprites.css,
    )


def _rank(values: Mapping[str, float]) -> dict[str, int]:
    """From the highest down. Equal values share a place."""
    places = rank_highest_first(np.array(list(values.values())))
    return dict(sorted(zip(values, places, strict=True), key=lambda pair: pair[1]))
