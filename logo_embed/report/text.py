"""Results as plain text, for a terminal."""

import json
from dataclasses import asdict

from logo_embed.grading.evaluation import Evaluation, Figures
from logo_embed.report.formatting import format_number, format_table

SIMULATED = "These figures come from simulated drawings, and say nothing about real ones."


def format_evaluations(evaluation: Evaluation, *baselines: Evaluation) -> str:
    """A row for the training and the held-out drawings of each model, and why any gap is there."""
    rows = [("model", "drawings", "count", "coarse", "fine", "memorability")]
    for each in (evaluation, *baselines):
        rows.append((each.model, "training", *_format_figures(each.training)))
        rows.append((each.model, "held out", *_format_figures(each.held_out)))
    return "\n".join([format_table(rows, text_columns=2), *_explain(evaluation)])


def format_json(evaluation: Evaluation) -> str:
    return json.dumps(asdict(evaluation), indent=2)


def _format_figures(figures: Figures) -> tuple[str, str, str, str]:
    memorability = format_number(figures.memorability, 2)
    if (p := figures.memorability_p) is not None:
        memorability += " (p < 0.001)" if p < 0.001 else f" (p = {p:.3f})"
    coarse, fine = format_number(figures.coarse), format_number(figures.fine)
    return f"{figures.drawings:,}", coarse, fine, memorability


def _explain(evaluation: Evaluation) -> list[str]:
    notes = [SIMULATED] if evaluation.simulated else []
    if evaluation.saw_ratings:
        notes.append("The model saw its training drawings' ratings, so trust only held-out fine.")
    if not evaluation.held_out.drawings:
        notes.append("Nothing is held out, so these figures don't show how new drawings will fare.")
    elif evaluation.held_out.coarse is None:
        notes.append("The coarse coefficient needs drawings of brands that the model trained on.")
    if not evaluation.has_references:
        notes.append("Fine and memorability need the true logos, in a references folder.")
    elif not evaluation.has_ratings:
        notes.append("Fine and memorability need people's ratings, in ratings.csv.")
    else:
        for name, part in (("training", evaluation.training), ("held-out", evaluation.held_out)):
            if brands := ", ".join(part.left_out_of_fine):
                notes.append(f"Left out of {name} fine, as their ratings don't vary: {brands}.")
    return ["", *notes] if notes else []
