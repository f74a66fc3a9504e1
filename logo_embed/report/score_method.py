"""The method behind a study's scores, in a paragraph that can go into a paper."""

from logo_embed.analysis.correction import Correction
from logo_embed.analysis.scores import Summary
from logo_embed.metrics.jackknife import MAX_BLOCKS
from logo_embed.metrics.prediction_powered import LEAST_PARTICIPANTS
from logo_embed.recall.records import NOISE
from logo_embed.report.evaluate_text import RANKED
from logo_embed.report.formatting import format_estimate
from logo_embed.report.score_text import SIMULATED_GRADES
from logo_embed.study.names import count_of


def write_method_paragraph(scores: Summary) -> str:
    grades, validation = scores.grades, scores.validation
    sentences = [SIMULATED_GRADES] if grades.simulated else []
    sentences.append(grades.method)
    if grades.framed.study.ranked:
        sentences.append(RANKED)
    if scores.correction:
        sentences += _describe_correction(scores.correction)
    elif grades.ranks_brands:
        sentences.append(
            "A brand's memorability was the mean likeness of all attempts at it, with blank and "
            "missing drawings at the worst grade."
        )
    if scores.ranks_brands:
        sentences.append(
            "Brands were compared by differences paired within participants, without correction "
            "for multiple comparisons."
        )
    if scores.copying:
        sentences.append(
            "A brand's memory loss was the mean likeness of copies made with the logo in view, "
            "less that of all attempts from memory. The model learnt from no copy."
        )
    for comparison in scores.comparisons:
        measure = "rating" if scores.correction else "likeness"
        groups = "Bands" if comparison.banded else "The groups"
        sentences.append(
            f'{groups} of "{comparison.column}" were compared in mean {measure} by '
            "least squares, with a fixed effect for each brand."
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
    if scores.ranks_brands or scores.comparisons or not validation.unchecked:
        named = any(drawing.participant for drawing in grades.framed.study.drawings)
        unit = "participant" if named else "drawing"
        if len(set(grades.framed.groups.tolist())) > MAX_BLOCKS:
            unit = f"of {MAX_BLOCKS} random blocks of {unit}s"
        estimated = scores.correction and scores.correction.unrated
        refitted = " but the regression fitted again," if estimated else ""
        sentences.append(
            f"Intervals are 95% Student's t intervals from a jackknife that left out each {unit} "
            f"in turn, with the grades held fixed{refitted} and with Fisher's z for correlations."
        )
    return " ".join(filter(None, [*sentences, *_describe_shares(scores)]))


def _describe_shares(scores: Summary) -> list[str]:
    sentences = [
        scores.recall.method,
        "Shares of drawings have 95% Wilson intervals, with the sample size divided by the design "
        "effect where one participant made several of them.",
    ]
    if any(finding.answered for finding in scores.findings.of_brands):
        sentences.append(
            "Where raters had answered about a sample of drawings, a share and its effective "
            "sample size were estimated by prediction-powered inference, from their answers and "
            "the model's findings. Groups' shares are the model's alone."
        )
    if not scores.recall.absent:
        sentences.append(
            f"An error was reported only if its share exceeded {NOISE:.0%}, the allowance for "
            "errors found in faithful drawings, by a one-sided binomial test at 0.025 with Holm's "
            "correction within each brand."
        )
    if scores.comparisons:
        sentences.append(
            "Each group's shares were compared with the first group's by Fisher's exact test on "
            "the effective sample sizes, with Newcombe's intervals and Benjamini and Hochberg's "
            "correction at 0.05. Shares over all brands were first adjusted for brand by least "
            "squares."
        )
    return sentences


def _describe_correction(correction: Correction) -> list[str]:
    sentences = ["A brand's memorability was the mean rating of all attempts at it."]
    if correction.blank_rating is not None:
        sentences.append(
            f"Blank and missing drawings with no rating counted as {correction.blank_rating:.4g}."
        )
    if correction.unrated:
        regression = "a regression of rating on brand"
        if correction.uses_grades:
            regression = (
                "prediction-powered inference with a fitted slope (Angelopoulos, Duchi and Zrnic, "
                "2023): a regression of rating on likeness and brand"
            )
        sentences.append(
            f"The ratings of {count_of(correction.unrated, 'unrated drawing')} were estimated from "
            f"{correction.rated:,} rated ones by {regression}, and on group where groups were "
            f"compared. A brand or group with rated drawings by fewer than {LEAST_PARTICIPANTS} "
            "participants was shrunk towards the others, and its interval widened."
        )
    return sentences
