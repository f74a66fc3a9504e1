"""Write a study's scores into a folder: tidy CSV for R or a spreadsheet, and the page."""

import re
from collections.abc import Collection
from pathlib import Path

import numpy as np

from logo_embed.analysis.columns import extra_columns
from logo_embed.analysis.groups import GroupComparison
from logo_embed.analysis.ranking import Turnout
from logo_embed.analysis.scores import Scores
from logo_embed.files import write_together
from logo_embed.metrics.jackknife import Estimate
from logo_embed.report.formatting import format_csv
from logo_embed.report.score_page import format_score_page
from logo_embed.study.outputs import is_earlier_output

# Each file that `score` may write, with text that it has near its start.
SCORE_FILES = {
    "likeness.csv": b"file,brand,likeness,",
    "brands.csv": b"brand,memorability,low,high,",
    "groups.csv": b"column,group,likeness,low,high,",
    "report.html": b'<meta name="generator" content="logo-embed">',
}


_OWN_COLUMNS = re.compile(
    "file|brand|likeness|participant|rating|ink|blank|nearest_brand|nearest_version|fold"
    "|trained_on|simulated|drawing_number"
)
_R_KEYWORDS = re.compile("if|else|repeat|while|function|for|in|next|break")


def write_results(scores: Scores, folder: Path) -> None:
    """Write likeness.csv, brands.csv, report.html and, with a comparison, groups.csv.

    All are written, or none. An earlier comparison's groups.csv is removed.
    """
    texts = {"likeness.csv": format_likeness(scores), "brands.csv": format_brands(scores)}
    if scores.comparison:
        texts["groups.csv"] = format_groups(scores, scores.comparison)
    # A file name that is not UTF-8 keeps its bytes in the tables, so that it still finds its file.
    contents = {name: text.encode(errors="surrogateescape") for name, text in texts.items()}
    contents["report.html"] = format_score_page(scores).encode(errors="replace")
    unwritten = SCORE_FILES.keys() - contents.keys()
    stale = [name for name in unwritten if is_earlier_output(folder / name, SCORE_FILES[name])]
    write_together(folder, contents, stale)


def format_likeness(scores: Scores) -> str:
    """One row for each drawing, and for each time that nothing was drawn."""
    grades, study = scores.grades, scores.grades.framed.study
    extras = _name_extras(extra_columns(study), grades.parts)
    # A place of -1, for none, finds the last entry.
    brands, versions = [*study.brands, None], [*(r.file for r in study.references), None]
    rows = (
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
            **({"simulated": True} if grades.simulated else {}),
            "drawing_number": row + 1,  # What the page shows in place of the file.
        }
        for row, drawing in enumerate(study.drawings)
    )
    return format_csv(rows, simulated=False)


def format_brands(scores: Scores) -> str:
    rows = (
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
        }
        for score in scores.brands
    )
    return format_csv(rows, scores.grades.simulated)


def format_groups(scores: Scores, comparison: GroupComparison) -> str:
    """One row for each group, with its difference from the first."""
    baseline = comparison.groups[0].group
    gaps = {c.group: c.difference for c in comparison.contrasts if c.baseline == baseline}
    rows = (
        {
            "column": comparison.column,
            "group": score.group,
            **_spread(score.likeness, "likeness", "low", "high"),
            **_count(score.turnout),
            "baseline": baseline,
            **_spread(gaps.get(score.group), "difference", "difference_low", "difference_high"),
            "rated": score.turnout.rated,
            "scale": _name_scale(scores),
        }
        for score in comparison.groups
    )
    return format_csv(rows, scores.grades.simulated)


def _name_scale(scores: Scores) -> str:
    return "rating" if scores.correction else "likeness"


def _spread(estimate: Estimate | None, *names: str) -> dict[str, float | None]:
    return dict(zip(names, estimate or (None, None, None), strict=True))


def _count(turnout: Turnout) -> dict[str, int]:
    return {name: getattr(turnout, name) for name in ("asked", "drew", "blank", "participants")}


def _name_extras(columns: list[str], parts: Collection[str]) -> dict[str, str]:
    """From a name that R takes unquoted, and that no other column has, to the user's column."""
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
