"""Write a study's scores into a folder: tidy CSV for R or a spreadsheet, and the page."""

from pathlib import Path

from logo_embed.analysis.scores import Summary
from logo_embed.files import write_together
from logo_embed.report import score_tables
from logo_embed.report.formatting import format_csv
from logo_embed.report.score_page import format_score_page
from logo_embed.study.outputs import is_earlier_output

# Each table's file, with text that it has near its start, and its rows.
_TABLES = {
    "likeness.csv": (b"file,brand,likeness,", score_tables.tabulate_likeness),
    "brands.csv": (b"brand,memorability,low,high,", score_tables.tabulate_brands),
    "recall.csv": (b"file,brand,participant,drew,instead,", score_tables.tabulate_recall),
    "errors.csv": (b"brand,finding,part,count,of,", score_tables.tabulate_errors),
    "copy_likeness.csv": (b"file,brand,participant,likeness", score_tables.tabulate_copies),
    "groups.csv": (b"column,group,likeness,low,high,", score_tables.tabulate_groups),
    "group_errors.csv": (b"column,group,brand,finding,part,", score_tables.tabulate_group_errors),
}
# Each file that `score` may write, with that text.
SCORE_FILES = {name: mark for name, (mark, _) in _TABLES.items()} | {
    "report.html": b'<meta name="generator" content="logo-embed">'
}


def write_results(scores: Summary, folder: Path) -> None:
    """Write the page and each table that has rows: all of them, or none.

    An earlier comparison's tables are removed.
    """
    # A file name that is not UTF-8 keeps its bytes in the tables, so that it still finds its file.
    contents = {
        name: text.encode(errors="surrogateescape") for name, text in format_tables(scores).items()
    }
    contents["report.html"] = format_score_page(scores).encode(errors="replace")
    unwritten = SCORE_FILES.keys() - contents.keys()
    stale = [name for name in unwritten if is_earlier_output(folder / name, SCORE_FILES[name])]
    write_together(folder, contents, stale)


def format_tables(scores: Summary) -> dict[str, str]:
    """The text of each table that has rows, by its file's name."""
    return {
        name: text
        for name, (_, tabulate) in _TABLES.items()
        if (text := format_csv(tabulate(scores), simulated=False))
    }
