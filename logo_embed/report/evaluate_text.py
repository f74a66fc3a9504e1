"""What `evaluate` and `train` measured, for a terminal or as JSON."""

import json
from collections.abc import Iterator
from dataclasses import asdict

from logo_embed.analysis.evaluation import Evaluation, Figures
from logo_embed.report.formatting import format_number, format_p, format_table

SIMULATED = "These figures come from simulated drawings, and say nothing about real ones."
RANKED = "The ratings are ranks within a brand, so they were never compared between brands."


def format_evaluations(evaluation: Evaluation, *baselines: Evaluation) -> str:
    """A row for the training and the held-out drawings of each model, and why any gap is there."""
    rows = [("model", "drawings", "count", "coarse", "fine", "memorability")]
    for each in (evaluation, *baselines):
        rows.append((each.model, "training", *_format_figures(each.training)))
        rows.append((each.model, "held out", *_format_figures(each.held_out)))
    parts = format_table(rows, text_columns=2), "\n".join(explain(evaluation))
    return "\n\n".join(filter(None, parts))


def format_evaluation_json(evaluation: Evaluation) -> str:
    """The figures, with the same notes as under the table."""
    return json.dumps(asdict(evaluation) | {"notes": explain(evaluation)}, indent=2)


def explain(evaluation: Evaluation) -> list[str]:
    """What the reader must know before trusting the figures, and why any is missing."""
    notes = [*([SIMULATED] if evaluation.simulated else []), *evaluation.notes]
    if evaluation.saw_ratings:
        notes.append("The model saw its training drawings' ratings, so trust only held-out fine.")
    return [*notes, *_explain_coarse(evaluation), *_explain_agreement(evaluation)]


def _format_figures(figures: Figures) -> tuple[str, str, str, str]:
    memorability = format_number(figures.memorability, 2)
    if (p := figures.memorability_p) is not None:
        memorability += f" ({format_p(p)})"
    coarse, fine = format_number(figures.coarse), format_number(figures.fine)
    return f"{figures.drawings:,}", coarse, fine, memorability


def _explain_coarse(evaluation: Evaluation) -> Iterator[str]:
    training, held_out = evaluation.training, evaluation.held_out
    if not training.drawings:
        yield "The model trained on none of these drawings."
    elif training.coarse is None:
        yield "Training coarse needs two of the drawings that the model trained on."
    if not held_out.drawings:
        yield "Nothing is held out, so these figures don't show how new drawings will fare."
    elif held_out.coarse is None:
        yield "The coarse coefficient needs drawings, not blanks, of brands that the model knows."
    if evaluation.one_brand:
        yield "The model trained on one brand, so coarse is 1 whatever it learnt."
    for name, part in _name_parts(evaluation):
        if part.coarse_sample:
            yield f"To save time, {name} coarse is that of {part.coarse_sample:,} random drawings."


def _explain_agreement(evaluation: Evaluation) -> Iterator[str]:
    if not evaluation.has_references:
        yield "Fine and memorability need the true logos, in a references folder."
        return
    if not evaluation.has_ratings:
        yield "Fine and memorability need people's ratings, in ratings.csv."
        return
    parts = _name_parts(evaluation)
    for name, part in parts:
        if brands := ", ".join(part.left_out_of_fine):
            yield f"Left out of {name} fine, as their ratings don't vary: {brands}."
    if evaluation.ranked:
        yield f"{RANKED} There is no memorability coefficient."
    elif any(part.drawings and part.memorability is None for _, part in parts):
        yield "Memorability needs three rated brands that differ in mean rating and mean grade."


def _name_parts(evaluation: Evaluation) -> list[tuple[str, Figures]]:
    return [("training", evaluation.training), ("held-out", evaluation.held_out)]
