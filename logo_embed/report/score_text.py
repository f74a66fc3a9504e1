"""A study's scores in words: the terminal's summary, and the sentences that the page shares."""

from logo_embed.analysis.agreement import Agreement
from logo_embed.analysis.groups import Contrast
from logo_embed.analysis.scores import Scores
from logo_embed.grades import Grades
from logo_embed.metrics.jackknife import MAX_BLOCKS
from logo_embed.report.evaluate_text import RANKED
from logo_embed.report.formatting import (
    choose_digits,
    format_estimate,
    format_number,
    format_p,
    format_table,
)
from logo_embed.study.names import count_of

MAX_BRANDS = 40

SIMULATED_GRADES = (
    "These grades come from simulated drawings, or from a model that learnt from them. "
    "They say nothing about real people's memory."
)
_LEARNT_FROM = {
    "nothing": "The grades compare each drawing with the true logo, and learnt nothing else.",
    "brands": "The grades learnt from which brand each drawing was meant to be, not from ratings.",
    "ratings": "The grades learnt from people's ratings, and from each drawing's brand.",
    "ranks": "The grades learnt from each drawing's brand, and from its rank within that brand.",
}
NO_RANKING = (
    "The brands are not ranked. A grader can order the drawings of a logo that it has not learnt, "
    "but its grades for different logos are then not on one scale. A ranking needs a grader that "
    "has learnt every logo, from brands or ratings, and enough participants to learn from."
)


def format_scores(scores: Scores) -> str:
    """The level, the notes, the ranking, the agreement with raters, and any comparison."""
    grades = scores.grades
    digits = choose_digits(grades.likeness)
    learning = f", learning from {grades.level}."
    if grades.unlearnt:
        learning = f". {describe_learning(grades)}"
    opening = [
        *([SIMULATED_GRADES] if grades.simulated else []),
        f"Graded {count_of(len(grades.likeness), 'drawing')} of "
        f"{count_of(len(scores.brands), 'brand')}{learning}",
        *list_notes(scores),
    ]
    contrasts = scores.comparison.contrasts if scores.comparison else ()
    parts = [
        opening,
        _format_ranking(scores, digits) if grades.ranks_brands else [NO_RANKING],
        _format_agreement(scores),
        [judge_contrast(contrast, digits) for contrast in contrasts],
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
    for label, row in label_agreements(scores):
        rest = (format_number(e.value if e else None, 2) for e in (row.r_within, row.r, row.icc))
        within, overall, icc = rest
        rows.append((label, f"{row.drawings:,}", format_estimate(row.tau), within, overall, icc))
    table = [format_table(rows, text_columns=1)] if rows[1:] else []
    return [*table, *filter(None, [judge_grades(scores), judge_ranking(scores)])]


def describe_learning(grades: Grades) -> str:
    if grades.unlearnt:
        return (
            "The model was trained beforehand, and never learnt "
            f"{count_of(len(grades.unlearnt), 'brand')} of this study."
        )
    return _LEARNT_FROM[grades.level]


def list_notes(scores: Scores) -> list[str]:
    """What the reader must know before trusting any figure."""
    grades, study = scores.grades, scores.grades.framed.study
    notes = [*study.notes, *grades.notes]
    if study.ranked:
        notes.append(f"{RANKED} They neither set nor check the order of the brands.")
    if grades.trained_on is not None and (count := int(grades.trained_on.sum())):
        notes.append(
            f"The saved model was trained on {count:,} of these drawings, and may flatter them. "
            "They count towards every mean, but not towards the check against raters."
        )
    if count := sum(drawing.participant is None for drawing in study.drawings):
        notes.append(
            f"No participant is named for {count_of(count, 'drawing')}, so each counts as a "
            "different person's. If people drew several, the intervals may be too narrow."
        )
    if unasked := sorted(set(study.brands) - {score.brand for score in scores.brands}):
        notes.append(f"Left out for having a logo but no drawings: {', '.join(unasked)}.")
    return notes


def judge_grades(scores: Scores) -> str:
    """Whether the ratings give reason to trust the grades."""
    validation = scores.validation
    if validation.likeness is None or (tau := validation.likeness.tau) is None:
        return f"The grades are unchecked. {validation.unchecked}"
    if tau.low is None:
        return "There are too few participants, or too little variety, to say how far to trust it."
    if not tau.differs_from_zero:
        return "The grades' agreement with the raters cannot be told from chance."
    if tau.value < 0:
        return "The grades run against the ratings. Check that a higher rating means closer."
    start = "The grades agree with the raters better than chance"
    if validation.over_ink is None or not validation.over_ink.differs_from_zero:
        return f"{start}, but not clearly better than the amount of ink does."
    if validation.over_ink.value < 0:
        return f"{start}, but worse than the amount of ink does."
    return f"{start}, and better than the amount of ink does."


def judge_ranking(scores: Scores) -> str | None:
    """Whether the ratings bear out the order of the brands, where they could."""
    if scores.grades.framed.study.ranked or not scores.grades.ranks_brands:
        return None
    if scores.grades.level == "ratings" and len(scores.brands) > 1:
        return (
            "The grades were learnt from ratings, so the ranking's agreement with the brands' "
            "mean ratings would prove nothing, and is not given."
        )
    if (found := scores.validation.brands) is None:
        return None
    p = format_p(found.p)
    doubt = ", which could be chance" if found.p >= 0.05 else ""
    return f"The ranking and the brands' mean ratings agree at tau {found.tau:z.2f} ({p}){doubt}."


def judge_contrast(contrast: Contrast, digits: int) -> str:
    first, second, gap = f'"{contrast.group}"', f'"{contrast.baseline}"', contrast.difference
    if gap is None:
        return f"{first} and {second} share no brand, so they cannot be compared."
    verdict = "cannot be told apart from"
    if gap.differs_from_zero:
        verdict = "is graded higher than" if gap.value > 0 else "is graded lower than"
    return f"{first} {verdict} {second}: the difference is {format_estimate(gap, digits)}."


def label_agreements(scores: Scores) -> list[tuple[str, Agreement]]:
    """The rows of the table of agreement."""
    found, saved = scores.validation, scores.grades.trained_on is not None
    rows = [
        ("Likeness, unseen participants" if saved else "Likeness", found.likeness),
        ("Ink alone", found.ink),
        ("One rater against the others", found.one_rater),
        ("Likeness against those others", found.as_rater),
        ("Likeness, training drawings (not a check)", found.training),
    ]
    return [(label, row) for label, row in rows if row and (row.tau or row.r)]


def write_method_paragraph(scores: Scores) -> str:
    """A paragraph that can go into a paper."""
    grades, validation = scores.grades, scores.validation
    sentences = [SIMULATED_GRADES] if grades.simulated else []
    sentences.append(grades.method)
    if grades.framed.study.ranked:
        sentences.append(RANKED)
    if grades.ranks_brands:
        sentences.append(
            "A brand's memorability was the mean likeness of all attempts at it, with blank and "
            "missing drawings at the lowest grade. Brands were compared by differences paired "
            "within participants, without correction for multiple comparisons."
        )
    if scores.comparison:
        sentences.append(
            f'The groups of "{scores.comparison.column}" were compared by least squares, with a '
            "fixed effect for each brand."
        )
    if (ours := validation.likeness) and ours.tau and validation.ink:
        unseen = "" if grades.trained_on is None else " by participants unseen in training"
        sentences.append(
            f"On {count_of(ours.drawings, 'rated drawing')}{unseen}, Kendall's tau-b between "
            "likeness and mean rating, taken within each brand and then averaged, was "
            f"{format_estimate(ours.tau)}, against {format_estimate(validation.ink.tau)} for the "
            "amount of ink alone."
        )
        figures = {
            "Pearson's r within brands": ours.r_within,
            "Pearson's r over all brands": ours.r,
            "ICC(A,1), for absolute agreement between single measures,": ours.icc,
        }
        sentences += [f"{name} was {format_estimate(e)}." for name, e in figures.items() if e]
        if len(set(grades.folds.tolist())) > 1:
            sentences.append(
                "To avoid the bias of cross-fitting, agreement compared only drawings of one fold."
            )
    if grades.ranks_brands or scores.comparison or not validation.unchecked:
        named = any(drawing.participant for drawing in grades.framed.study.drawings)
        unit = "participant" if named else "drawing"
        if len(set(grades.framed.groups.tolist())) > MAX_BLOCKS:
            unit = f"of {MAX_BLOCKS} random blocks of {unit}s"
        sentences.append(
            f"Intervals are 95% Student's t intervals from a jackknife that left out each {unit} "
            "in turn, with the grades held fixed and with Fisher's z for correlations."
        )
    return " ".join(sentences)
