"""Tables, figures and pages, from finished results."""

from typing import TYPE_CHECKING

from logo_embed.lazy import import_on_use

if TYPE_CHECKING:
    from logo_embed.report.compare_text import format_experiment
    from logo_embed.report.evaluate_text import format_evaluations
    from logo_embed.report.notebook import Page
    from logo_embed.report.score_text import format_scores
else:
    __getattr__, __dir__ = import_on_use(__name__)

__all__ = ["Page", "format_evaluations", "format_experiment", "format_scores"]
