"""Scores and reports, as a notebook shows them."""

import html
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from logo_embed.analysis.scores import Summary
from logo_embed.report import score_tables, score_text
from logo_embed.report.formatting import choose_digits, format_estimate
from logo_embed.report.frames import make_frame
from logo_embed.report.score_findings import list_headlines
from logo_embed.report.score_scale import cut_intervals
from logo_embed.study.names import count_of

if TYPE_CHECKING:
    import pandas as pd


class Scores(Summary):
    """What `score` gives. Each table is a new pandas frame with the columns of its CSV file."""

    @property
    def likeness_table(self) -> pd.DataFrame:
        extras = score_tables.name_extras(self.grades)
        return make_frame(score_tables.tabulate_likeness(self), extras)

    @property
    def brand_table(self) -> pd.DataFrame:
        return make_frame(score_tables.tabulate_brands(self))

    @property
    def recall_table(self) -> pd.DataFrame:
        return make_frame(score_tables.tabulate_recall(self))

    @property
    def error_table(self) -> pd.DataFrame:
        return make_frame(score_tables.tabulate_errors(self))

    @property
    def copy_table(self) -> pd.DataFrame | None:
        """None without copies."""
        return make_frame(score_tables.tabulate_copies(self)) if self.grades.copies else None

    @property
    def group_table(self) -> pd.DataFrame | None:
        """None without `by`."""
        return make_frame(score_tables.tabulate_groups(self)) if self.comparisons else None

    @property
    def group_error_table(self) -> pd.DataFrame | None:
        """None without `by`."""
        return make_frame(score_tables.tabulate_group_errors(self)) if self.comparisons else None

    def __repr__(self) -> str:
        drawings = "simulated drawing" if self.grades.simulated else "drawing"
        raised = sum(bool(finding.above_noise) for finding in self.findings.of_brands)
        return (
            f"<Scores: {count_of(len(self.grades.likeness), drawings)} of "
            f"{count_of(len(self.brands), 'brand')}, {count_of(raised, 'finding')} above noise>"
        )

    def _repr_html_(self) -> str:
        from logo_embed.report.pages import render_page

        return render_page(
            "notebook.html",
            scores=cut_intervals(self),
            wording=score_text,
            headlines=list_headlines(self, score_text.MAX_SENTENCES, rest="error_table"),
            digits=choose_digits(np.array(self.scale)),
            format_estimate=format_estimate,
        )


@dataclass(frozen=True)
class Page:
    """A report.html, which a notebook shows in a frame, so that their styles stay apart."""

    path: str | PathLike[str]

    def _repr_html_(self) -> str:
        page = Path(self.path).read_text(encoding="utf-8")
        # A framed page's own links would otherwise lead to the notebook's address.
        page = html.escape(page.replace("<head>", '<head><base href="about:srcdoc">', 1))
        return f'<iframe sandbox srcdoc="{page}" style="width:100%;height:45rem;border:0"></iframe>'
