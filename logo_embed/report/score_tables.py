"""The rows of each of `score`'s tables, for its CSV files and its frames alike."""

import re
from collections.abc import Iterator

import numpy as np

from logo_embed.analysis.columns import extra_columns
from logo_embed.analysis.copying import CopyScore
from logo_embed.analysis.findings import Finding
from logo_embed.analysis.group_findings import GroupShare
from logo_embed.analysis.ranking import Turnout
from logo_embed.analysis.scores import Summary
from logo_embed.grades import Grades
from logo_embed.metrics.jackknife import Estimate

Rows = Iterator[dict[str, object]]  # All have the same keys. None is a missing value.

_OWN_COLUMNS = re.compile(
    "file|brand|likeness|participant|rating|ink|blank|nearest_brand|nearest_version|fold"
    "|trained_on|simulated|drawing_number"
)
_R_KEYWORDS = re.compile("if|else|repeat|while|function|for|in|next|break")


def tabulate_likeness(scores: Summary) -> Rows:
    """One row for each drawing, and for each time that nothing was drawn."""
    grades, study = scores.grades, scores.grades.framed.study
    extras = name_extras(grades)
    # A place of -1, for none, finds the last entry.
    brands, versions = [*study.brands, None], [*(r.file for r in study.references), None]
    return (
        {
            "file": drawing.file,
            "brand": drawing.brand,
            "likeness": grades.likeness[row],
            "participant": drawing.participant,
            "rating": drawing.rating,
            **{name: drawing.extras.get(column) for name, column in extras.items()},
            "ink": grades.ink[row],
            "blank": grades.framed.blank[row],
            "nearest_brand": brands[grades.nearest_brand[row]],
            "nearest_version": versions[grades.nearest_version[row]],
            "fold": grades.folds[row],
            **({} if grades.trained_on is None else {"trained_on": grades.trained_on[row]}),
            **{name: None if np.isnan(v[row]) else v[row] for name, v in grades.parts.items()},
            **_mark_simulated(scores),
            "drawing_number": row + 1,  # What the page shows in place of the file.
        }
        for row, drawing in enumerate(study.drawings)
    )


def tabulate_copies(scores: Summary) -> Rows:
    """One row for each drawing that was made with the logo in view."""
    if copies := scores.grades.copies:
        for row, drawing in enumerate(copies.framed.study.drawings):
            yield {
                "file": drawing.file,
                "brand": drawing.brand,
                "participant": drawing.participant,
                "likeness": None if copies.framed.blank[row] else copies.likeness[row],
                **_mark_simulated(scores),
            }


def tabulate_brands(scores: Summary) -> Rows:
    copying = {score.brand: score for score in scores.copying}
    return (
        {
            "brand": score.brand,
            **_spread(score.memorability, "memorability", "low", "high"),
            "rank": score.rank,
            **_count(score.turnout),
            **_spread(score.lead, "lead", "lead_low", "lead_high"),
            "apart_from_next": score.lead.differs_from_zero if score.lead else None,
            "clearly_above": score.clearly_above,
            "rated": score.turnout.rated,
            "scale": _name_scale(scores) if scores.ranks_brands else None,
            "mean_likeness": score.mean_likeness,
            **(_set_beside_copies(copying.get(score.brand)) if copying else {}),
            **_mark_simulated(scores),
        }
        for score in scores.brands
    )


def tabulate_recall(scores: Summary) -> Rows:
    """The rows of `tabulate_likeness`, with what each attempt shows."""
    study = scores.grades.framed.study
    for row, (drawing, found) in enumerate(
        zip(study.drawings, scores.recall.attempts, strict=True)
    ):
        yield {
            "file": drawing.file,
            "brand": drawing.brand,
            "participant": drawing.participant,
            "drew": found.drew,
            "instead": found.instead,
            "mirrored": found.mirrored,
            "colours": found.colours,
            "missing": "; ".join(found.missing or ()) or None,
            "added": found.added,
            "near_perfect": found.near_perfect,
            "part_missing": None if found.missing is None else bool(found.missing),
            "reference": None if found.version is None else study.references[found.version].file,
            **_mark_simulated(scores),
            "drawing_number": row + 1,
        }


def tabulate_errors(scores: Summary) -> Rows:
    """One row for each brand and finding."""
    for finding in scores.findings.of_brands:
        yield {
            **_name_finding(finding),
            **_share(finding),
            "above_noise": finding.above_noise,
            **({"answered": finding.answered} if scores.checks else {}),
            **_mark_simulated(scores),
        }


def tabulate_groups(scores: Summary) -> Rows:
    """One row for each group, with its difference from the first of its column."""
    for comparison in scores.comparisons:
        baseline = comparison.groups[0].group
        gaps = {c.group: c.difference for c in comparison.contrasts if c.baseline == baseline}
        for score in comparison.groups:
            yield {
                "column": comparison.column,
                "group": score.group,
                **_spread(score.likeness, "likeness", "low", "high"),
                **_count(score.turnout),
                **_differ(baseline, gaps.get(score.group)),
                "rated": score.turnout.rated,
                "scale": _name_scale(scores),
                **_mark_simulated(scores),
            }


def tabulate_group_errors(scores: Summary) -> Rows:
    """One row for each group and finding, over all brands and then within each."""
    for comparison in scores.comparisons:
        for score in comparison.groups:
            for share in score.findings:
                yield {
                    "column": comparison.column,
                    "group": score.group,
                    **_name_finding(share.finding),
                    **_share(share),
                    **_differ(comparison.groups[0].group, share.difference),
                    "clear": share.clear,
                    **_mark_simulated(scores),
                }


def _set_beside_copies(score: CopyScore | None) -> dict[str, float | None]:
    copied, loss = (score.copied, score.loss) if score else (None, None)
    return {
        "copies": score.copies if score else 0,
        **_spread(copied, "copied", "copied_low", "copied_high"),
        **_spread(loss, "memory_loss", "memory_loss_low", "memory_loss_high"),
    }


def _mark_simulated(scores: Summary) -> dict[str, bool]:
    return {"simulated": True} if scores.grades.simulated else {}


def _name_finding(finding: Finding) -> dict[str, str | None]:
    return {"brand": finding.brand, "finding": finding.kind, "part": finding.part}


def _share(found: Finding | GroupShare) -> dict[str, float | None]:
    return {"count": found.count, "of": found.of, **_spread(found.share, "share", "low", "high")}


def _differ(baseline: str, gap: Estimate | None) -> dict[str, object]:
    return {"baseline": baseline, **_spread(gap, "difference", "difference_low", "difference_high")}


def _name_scale(scores: Summary) -> str:
    return "rating" if scores.correction else "likeness"


def _spread(estimate: Estimate | None, *names: str) -> dict[str, float | None]:
    return dict(zip(names, estimate or (None, None, None), strict=True))


def _count(turnout: Turnout) -> dict[str, int]:
    return {name: getattr(turnout, name) for name in ("asked", "drew", "blank", "participants")}


def name_extras(grades: Grades) -> dict[str, str]:
    """From a name that R takes unquoted, and that no other column has, to the user's column."""
    columns, parts = extra_columns(grades.framed.study), grades.parts
    names: dict[str, str] = {}
    for column in columns:
        stem = re.sub(r"\W+", "_", column).strip("_") or "column"
        taken = stem in parts or _OWN_COLUMNS.fullmatch(stem) or _R_KEYWORDS.fullmatch(stem)
        if taken or not stem[0].isalpha():
            stem = f"extra_{stem}"
        name, copy = stem, 1
        while name in names or (name != column and name in columns):
            name = f"{stem}_{(copy := copy + 1)}"
        names[name] = column
    return names
