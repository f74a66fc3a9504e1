"""A study's scores in words: the terminal's summary, and the sentences that the page shares."""

import numpy as np

from logo_embed.analysis.agreement import Agreement
from logo_embed.analysis.correction import Correction
from logo_embed.analysis.groups import Contrast, GroupComparison
from logo_embed.analysis.scores import Summary
from logo_embed.grades import Grades
from logo_embed.metrics.prediction_powered import LEAST_PARTICIPANTS
from logo_embed.report.evaluate_text import RANKED
from logo_embed.report.formatting import (
    choose_digits,
    format_estimate,
    format_number,
    format_p,
    format_share,
    format_table,
)
from logo_embed.report.score_findings import (
    label_check,
    list_differences,
    list_headlines,
    name_group,
)
from logo_embed.report.score_scale import cut_intervals
from logo_embed.study.names import count_of, quote

MAX_BRANDS = 40
MAX_NAMED = 10
MAX_SENTENCES = 10

SIMULATED_GRADES = (
    "These results come from simulated drawings, or from a model that learnt from them. "
    "They say nothing about real people's memory."
)
_LEARNT_FROM = {
    "nothing": "The grades compare each drawing with the true logo, and learnt nothing else.",
    "brands": "The grades learnt from which brand each drawing was meant to be, not from ratings.",
    "ratings": "The grades learnt from people's ratings, and from each drawing's brand.",
    "ranks": "The grades learnt from each drawing's brand, and from its rank within that brand.",
}
NO_RANKING = (
    "The brands are not ranked. These grades order each brand's drawings, but are not on one scale "
    "from brand to brand. For a ranking, have a random sample of every brand's drawings rated, or "
    "use a grader that has learnt every brand."
)


def format_scores(scores: Summary) -> str:
    """The findings, the level and the notes, the ranking, the agreement, and any comparisons."""
    scores, grades = cut_intervals(scores), scores.grades
    digits = choose_digits(np.array(scores.scale))
    learning = f", learning from {grades.level}."
    if grades.unlearnt:
        learning = f". {describe_learning(grades)}"
    grading = [
        f"Graded {count_of(len(grades.likeness), 'drawing')} of "
        f"{count_of(len(scores.brands), 'brand')}{learning}",
        *list_notes(scores),
    ]
    parts = [
        [SIMULATED_GRADES] if grades.simulated else [],
        _format_findings(scores),
        grading,
        _format_ranking(scores, digits) if scores.ranks_brands else [NO_RANKING],
        _format_copying(scores),
        _format_agreement(scores),
        _format_checks(scores),
        *(_format_comparison(scores, comparison, digits) for comparison in scores.comparisons),
    ]
    return "\n\n".join("\n".join(lines) for lines in parts if lines)


def _format_findings(scores: Summary) -> list[str]:
    grades, lines = scores.grades, list_headlines(scores, MAX_SENTENCES, rest="errors.csv")
    judged = grades.trained_on is None and grades.framed.study.flat is None
    if scores.recall.absent and judged and not grades.on_ruler:
        lines.append("If they are flat artwork after all, --flat overrules that judgement.")
    return lines


def _format_comparison(scores: Summary, comparison: GroupComparison, digits: int) -> list[str]:
    differences = list_differences(comparison)
    lines = [
        f"By {quote(comparison.column)}: {describe_left_out(comparison)}".rstrip(),
        *(judge_contrast(scores, comparison, each, digits) for each in comparison.contrasts),
        *differences[:MAX_SENTENCES],
    ]
    if rest := differences[MAX_SENTENCES:]:
        lines.append(f"The rest, {count_of(len(rest), 'difference')}, are in group_errors.csv.")
    if not (differences or scores.recall.absent):
        lines.append("No finding is clearly more or less common than in the first group.")
    return lines


def _format_ranking(scores: Summary, digits: int) -> list[str]:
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
    if scores.correction:
        lines.append(describe_scale(scores.correction))
    return lines


def _format_agreement(scores: Summary) -> list[str]:
    rows = [("agreement with raters", "drawings", "tau (95%)", "r in brand", "r overall", "ICC")]
    for label, row in label_agreements(scores):
        rest = (format_number(e.value if e else None, 2) for e in (row.r_within, row.r, row.icc))
        within, overall, icc = rest
        rows.append((label, f"{row.drawings:,}", format_estimate(row.tau), within, overall, icc))
    table = [format_table(rows, text_columns=1)] if rows[1:] else []
    verdicts = judge_grades(scores), judge_ranking(scores), judge_raters(scores)
    return [*table, *filter(None, [*verdicts, describe_plan(scores)])]


def _format_copying(scores: Summary) -> list[str]:
    digits = choose_digits(scores.grades.likeness)
    rows = [("grades, not ratings", "copied", "from memory", "memory loss (95%)")]
    for each in scores.copying[:MAX_BRANDS]:
        copied, remembered = (
            format_number(m.value, digits) for m in (each.copied, each.remembered)
        )
        rows.append((each.brand, copied, remembered, format_estimate(each.loss, digits)))
    return [format_table(rows, text_columns=1), judge_copying(scores)] if rows[1:] else []


def _format_checks(scores: Summary) -> list[str]:
    rows = [("findings against raters", "answers", "agreed", "found, of theirs")]
    rows += [
        (
            label_check(c),
            f"{c.answers:,}",
            format_share(c.agreed.value),
            f"{c.found:,} of {c.marked:,}",
        )
        for c in scores.checks
    ]
    return [format_table(rows, text_columns=1)] if rows[1:] else []


def judge_copying(scores: Summary) -> str:
    losing = sum(each.loss.differs_from_zero and each.loss.value > 0 for each in scores.copying)
    if not losing:
        return "No logo was drawn clearly worse from memory than with it in view."
    verdict = (
        f"{losing:,} of {count_of(len(scores.copying), 'logo')} {'was' if losing == 1 else 'were'} "
        "drawn clearly worse from memory than in view."
    )
    if not (scores.copying[1:] and scores.grades.ranks_brands):
        return verdict
    return f"{verdict} The loss was largest for {scores.copying[-1].brand}."


def judge_raters(scores: Summary) -> str | None:
    """How well people agree with each other."""
    if not scores.validation.between_raters:
        return None
    count, icc = scores.validation.between_raters
    return (
        f"On the {count_of(count, 'drawing')} with more than one rating, raters agree with each "
        f"other at an intraclass correlation of {format_estimate(icc)}."
    )


def describe_plan(scores: Summary) -> str | None:
    """What more ratings would gain."""
    if not (plan := scores.plan):
        if scores.correction or scores.grades.framed.study.ranked:
            return None
        return (
            "`logo-embed rate` gets a fair sample rated. With ten ratings a brand, `score` can say "
            "how many more the intervals need."
        )
    start = f"The ranking's intervals are {plan.now:.2g} wide on average"
    if plan.more == 0:
        return f"{start}, which is within {plan.width:g}."
    if plan.more:
        more = count_of(plan.more, "more rating")
        return f"{start}. About {more} would bring them to {plan.width:g}."
    rest = f"Rating the other {plan.unrated:,} would bring them to about {plan.narrowest:.2g}. "
    return f"{start}. {rest * bool(plan.unrated)}To reach {plan.width:g} takes more participants."


def describe_learning(grades: Grades) -> str:
    if grades.unlearnt:
        return (
            "The model was trained beforehand, and never learnt "
            f"{count_of(len(grades.unlearnt), 'brand')} of this study."
        )
    return _LEARNT_FROM[grades.level]


def describe_left_out(comparison: GroupComparison) -> str:
    """A sentence on the attempts that are in no group, if there are any."""
    if not comparison.left_out:
        return ""
    lack = "no number" if comparison.banded else "no group"
    return f"This leaves out {count_of(comparison.left_out, 'attempt')} with {lack}."


def describe_scale(correction: Correction) -> str:
    """What the means of brands and groups are, where ratings correct them."""
    if not correction.unrated:
        return "The means are the raters' own, since every drawing is rated."
    source = "the grades, corrected by" if correction.uses_grades else "only"
    return (
        "The means are on the raters' scale. They estimate what raters would say of all the "
        f"drawings, from {source} the {correction.rated:,} that were rated."
    )


def list_notes(scores: Summary) -> list[str]:
    """What the reader must know before trusting any figure."""
    grades, study = scores.grades, scores.grades.framed.study
    notes = [*study.notes, *grades.notes]
    if study.ranked:
        notes.append(f"{RANKED} They neither set nor check the order of the brands.")
    if scores.uncorrected:
        notes.append(f"The ratings do not correct the means: {scores.uncorrected}")
    if scores.answers_unused:
        notes.append(f"Raters' answers do not correct the findings: {scores.answers_unused}")
    if grades.copies:
        notes += grades.copies.framed.study.notes
    if grades.trained_on is not None and (count := int(grades.trained_on.sum())):
        notes.append(
            f"The saved model was trained on {count:,} of these drawings, and may flatter them. "
            "They count towards every mean, but not towards the check against raters."
        )
    if scores.correction and scores.correction.unrated:
        notes += _note_correction(scores, scores.correction)
    if count := sum(drawing.participant is None for drawing in study.drawings):
        notes.append(
            f"No participant is named for {count_of(count, 'drawing')}, so each counts as a "
            "different person's. If people drew several, the intervals may be too narrow."
        )
    if unasked := sorted(set(study.brands) - {score.brand for score in scores.brands}):
        notes.append(f"Left out for having a logo but no drawings: {', '.join(unasked)}.")
    return notes


def _note_correction(scores: Summary, correction: Correction) -> list[str]:
    notes = []
    if not correction.uses_grades:
        notes.append(
            "The saved model learnt these ratings, so they cannot show its errors, and the means "
            "rest on the ratings alone. To draw on the grades too, use `score` without --run."
        )
    turnouts = [(score.brand, score.turnout) for score in scores.brands]
    for comparison in scores.comparisons:
        turnouts += [(f'the group "{s.group}"', s.turnout) for s in comparison.groups]
    if few := [name for name, t in turnouts if t.rated < min(LEAST_PARTICIPANTS, t.drew)]:
        listed = ", ".join(few[:MAX_NAMED])
        if rest := few[MAX_NAMED:]:
            listed += f" and {len(rest):,} more"
        notes.append(
            f"Fewer than {LEAST_PARTICIPANTS} drawings are rated for {listed}. Such a mean leans "
            "on how the others were rated, and has a wide interval."
        )
    return notes


def judge_grades(scores: Summary) -> str:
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


def judge_ranking(scores: Summary) -> str | None:
    """Whether the ratings bear out the order in which the grades put the brands."""
    if scores.grades.framed.study.ranked or not scores.grades.ranks_brands:
        return None
    rated = not np.isnan(scores.grades.framed.ratings).all()
    if rated and scores.grades.level == "ratings" and len(scores.brands) > 1:
        return (
            "The grades were learnt from ratings, so the agreement of brands' mean grades with "
            "their mean ratings would prove nothing, and is not given."
        )
    if (found := scores.validation.brands) is None:
        return None
    p = format_p(found.p)
    doubt = ", which could be chance" if found.p >= 0.05 else ""
    ranking = "The ranking by grades alone" if scores.correction else "The ranking"
    return f"{ranking} and the brands' mean ratings agree at tau {found.tau:z.2f} ({p}){doubt}."


def judge_contrast(
    scores: Summary, comparison: GroupComparison, contrast: Contrast, digits: int
) -> str:
    first, second = (name_group(comparison, name) for name in (contrast.group, contrast.baseline))
    gap = contrast.difference
    if gap is None:
        return f"{first} and {second} share no brand, so they cannot be compared."
    verdict = "cannot be told apart from"
    if gap.differs_from_zero:
        verb = "is graded"
        if scores.correction:
            verb = "would be rated" if scores.correction.unrated else "is rated"
        verdict = f"{verb} {'higher' if gap.value > 0 else 'lower'} than"
    return f"{first} {verdict} {second}: the difference is {format_estimate(gap, digits)}."


def label_agreements(scores: Summary) -> list[tuple[str, Agreement]]:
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
