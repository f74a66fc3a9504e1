"""An experiment's results in the words and cells that the page and the terminal share."""

import json
from dataclasses import asdict

from logo_embed.experiment.differences import Verdict
from logo_embed.experiment.replicates import FIGURES
from logo_embed.experiment.results import Experiment, Mean
from logo_embed.metrics.jackknife import Estimate
from logo_embed.report.evaluate_text import SIMULATED
from logo_embed.report.formatting import (
    format_estimate,
    format_number,
    format_p,
    format_table,
)
from logo_embed.study.names import count_of
from logo_embed.study.splits import SPLIT_PARTS

PART_NAMES = {"training": "training", "held_out": "held out"}


def format_experiment(experiment: Experiment) -> str:
    """Table 1, with intervals for the main part, and what became of each claim."""
    main = experiment.main_part
    beside = ["coarse, training", "fine, training"] if main == "held_out" else []
    named = [f"{figure}, {PART_NAMES[main]}" for figure in (*FIGURES, "memorability")]
    rows = [["model", *beside, *named, "seconds"]]
    for model in experiment.models:
        part, trained = getattr(model, main), (model.training.coarse, model.training.fine)
        ranked = part.ranking and part.ranking.tau is not None
        rows.append(
            [
                model.model,
                *(format_number(mean.value if mean else None) for mean in trained if beside),
                *(format_estimate(as_estimate(mean), 3) for mean in (part.coarse, part.fine)),
                f"{part.ranking.tau:z.2f} ({format_p(part.ranking.p)})" if ranked else "-",
                "-" if model.baseline else f"{model.seconds:.1f}",
            ]
        )
    blocks = [describe_design(experiment), format_table(rows, text_columns=1)]
    columns, claims = tabulate_findings(experiment)
    if claims:
        lines = [["claim", *columns], *([claim, *cells] for claim, cells in claims.items())]
        blocks.append(format_table(lines, text_columns=1))
    notes = [SIMULATED] if experiment.simulated else []
    return "\n\n".join(filter(None, [*blocks, "\n".join(notes + experiment.notes)]))


def format_experiment_json(experiment: Experiment) -> str:
    return json.dumps(asdict(experiment), indent=2)


def describe_design(experiment: Experiment) -> str:
    settings = experiment.settings
    split = "on every drawing"
    if experiment.main_part == "held_out":
        split = f"each with {100 * settings.holdout:.3g}% of the participants held out"
    return (
        f"Means of {count_of(settings.runs, 'run')} of {count_of(settings.steps, 'step')} "
        f"by the {settings.recipe} recipe, {split}."
    )


def tabulate_findings(experiment: Experiment) -> tuple[list[str], dict[str, list[Verdict | str]]]:
    """The headings of the figures that were judged, and each claim's verdict under each."""
    verdicts = {(f.claim, f.part, f.figure): f.verdict for f in experiment.findings}
    judged = {key[1:] for key in verdicts}
    columns = [
        (part, figure) for part in SPLIT_PARTS for figure in FIGURES if (part, figure) in judged
    ]
    return [f"{figure}, {PART_NAMES[part]}" for part, figure in columns], {
        claim: [verdicts.get((claim, *column), "-") for column in columns]
        for claim, _, _ in verdicts
    }


def as_estimate(mean: Mean | None) -> Estimate | None:
    return Estimate(mean.value, mean.low, mean.high) if mean else None
