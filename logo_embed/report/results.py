"""Write a study's scores into a folder."""

from pathlib import Path

from logo_embed.errors import UsageError
from logo_embed.files import replacing
from logo_embed.grading.scores import Scores
from logo_embed.report.score_page import format_page
from logo_embed.report.tables import GROUPS_HEADER, format_brands, format_groups, format_likeness


def check_folder(folder: Path) -> None:
    """Raise UsageError if writing there would replace a file that is not an earlier result."""
    marks = {
        "likeness.csv": "file,brand,likeness,",
        "brands.csv": "brand,memorability,low,high,",
        "groups.csv": GROUPS_HEADER,
        "report.html": '<meta name="generator" content="logo-embed">',
    }
    for name, mark in marks.items():
        if (folder / name).exists() and not _is_ours(folder / name, mark):
            raise UsageError(f"{folder / name}: this holds something else. Give another --out.")


def write_results(scores: Scores, folder: Path) -> None:
    """Write likeness.csv, brands.csv, report.html and, with a comparison, groups.csv.

    Each is written whole or not at all. An earlier comparison's groups.csv is removed.
    """
    texts = {"likeness.csv": format_likeness(scores), "brands.csv": format_brands(scores)}
    if scores.comparison:
        texts["groups.csv"] = format_groups(scores.comparison, scores.grades.simulated)
    # A file name that is not UTF-8 keeps its bytes in the tables, so that it still finds its file.
    contents = {name: text.encode(errors="surrogateescape") for name, text in texts.items()}
    contents["report.html"] = format_page(scores).encode(errors="replace")
    for name, content in contents.items():
        with replacing(folder / name) as draft:
            draft.write_bytes(content)
    if not scores.comparison and _is_ours(folder / "groups.csv", GROUPS_HEADER):
        (folder / "groups.csv").unlink()


def _is_ours(path: Path, mark: str) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return mark.encode() in file.read(256)
