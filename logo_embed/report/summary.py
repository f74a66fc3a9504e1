"""A study's scores in brief, for a terminal."""

from logo_embed.grading.scores import Scores
from logo_embed.report import wording
from logo_embed.report.formatting import (
    choose_digits,
    format_estimate,
    format_number,
    format_table,
)
from logo_embed.study.names import count_of

MAX_BRANDS = 40


def format_scores(scores: Scores) -> str:
    """The level, the notes, the ranking, the agreement with raters, and any comparison."""
    grades = scores.grades
    digits = choose_digits(grades.likeness)
    opening = [
        *([wording.SIMULATED] if grades.simulated else []),
        f"Graded {count_of(len(grades.likeness), 'drawing')} of "
        f"{count_of(len(scores.brands), 'brand')}, learning from {grades.level}.",
        *wording.list_notes(scores),
    ]
    contrasts = scores.comparison.contrasts if scores.comparison else ()
    parts = [
        opening,
        _format_ranking(scores, digits) if grades.ranks_brands else [wording.NO_RANKING],
        _format_agreement(scores),
        [wording.judge_contrast(contrast, digits) for contrast in contrasts],
    ]
    return "\n\n".join("\n".join(lines) for lines in parts if lines)


def _format_ranking(scores: Scores, digits: int) -> list[str]:
    rows = [("", "brand", "memorability (95%)", "asked", "blank", "")]
    for score in scores.brands[:MAX_BRANDS]:
        counts = f"{score.turnout.asked:,}", f"{score.turnout.blank:,}"
        mark = "~" if score.lead and not score.lead.differs_from_zero else ""
        memorability = format_estimate(score.memorability, digits)
        rows.append((str(score.rank), score.brand, memorability, *counts, mark))
    lines = [line.rstrip() for line in format_table(rows, text_columns=2).splitlines()]
    if rest := scores.brands[MAX_BRANDS:]:
        lines.append(f"The rest, {count_of(len(rest), 'brand')}, are in brands.csv.")
    if any(row[-1] for row in rows):
        lines.append("~ cannot be told apart from the next brand.")
    return lines


def _format_agreement(scores: Scores) -> list[str]:
    rows = [("agreement with raters", "drawings", "tau (95%)", "r in brand", "r overall", "ICC")]
    for label, row in wording.label_agreements(scores):
        rest = (format_number(e.value if e else None, 2) for e in (row.r_within, row.r, row.icc))
        within, overall, icc = rest
        rows.append((label, f"{row.drawings:,}", format_estimate(row.tau), within, overall, icc))
    table = [format_table(rows, text_columns=1)] if rows[1:] else []
    return [*table, *filter(None, [wording.judge_grades(scores), wording.judge_ranking(scores)])]
