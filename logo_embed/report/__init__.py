"""Tables, figures and pages, from finished results."""

from logo_embed.report.compare_text import format_experiment
from logo_embed.report.evaluate_text import format_evaluations
from logo_embed.report.notebook import Page
from logo_embed.report.score_text import format_scores

__all__ = ["Page", "format_evaluations", "format_experiment", "format_scores"]
