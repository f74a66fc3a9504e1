"""Write a study's scores into a folder."""

from collections.abc import Mapping
from pathlib import Path

from logo_embed.errors import UsageError
from logo_embed.files import require_outside_study, require_writable, write_together
from logo_embed.grading.scores import Scores
from logo_embed.report.score_page import format_page
from logo_embed.report.tables import GROUPS_HEADER, format_brands, format_groups, format_likeness

_MARKS = {
    "likeness.csv": "file,brand,likeness,",
    "brands.csv": "brand,memorability,low,high,",
    "groups.csv": GROUPS_HEADER,
    "report.html": '<meta name="generator" content="logo-embed">',
}


def check_folder(
    folder: Path, root: Path, table: Path | None, marks: Mapping[str, str] = _MARKS
) -> None:
    """Raise unless results can go there, and replace nothing but earlier ones.

    `root` is the study's folder, and `table` one that was given in place of its own. `marks`
    has each file's name, and text that an earlier result would have near its start.
    """
    require_writable(folder)
    for name, mark in marks.items():
        require_outside_study(folder / name, root, table)
        if (folder / name).exists() and not _is_ours(folder / name, mark):
            raise UsageError(f"{folder / name}: this holds something else. Give another --out.")


def write_results(scores: Scores, folder: Path) -> None:
    """Write likeness.csv, brands.csv, report.html and, with a comparison, groups.csv.

    All are written, or none. An earlier comparison's groups.csv is removed.
    """
    texts = {"likeness.csv": format_likeness(scores), "brands.csv": format_brands(scores)}
    if scores.comparison:
        texts["groups.csv"] = format_groups(scores.comparison, scores.grades.simulated)
    # A file name that is not UTF-8 keeps its bytes in the tables, so that it still finds its file.
    contents = {name: text.encode(errors="surrogateescape") for name, text in texts.items()}
    contents["report.html"] = format_page(scores).encode(errors="replace")
    stale = not scores.comparison and _is_ours(folder / "groups.csv", GROUPS_HEADER)
    write_together(folder, contents, ["groups.csv"] if stale else [])


def _is_ours(path: Path, mark: str) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return mark.encode() in file.read(256)
