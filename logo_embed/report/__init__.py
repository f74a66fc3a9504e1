"""Tables, figures and pages, from finished results."""

from logo_embed.report.experiment_text import format_experiment
from logo_embed.report.notebook import Page
from logo_embed.report.summary import format_scores
from logo_embed.report.text import format_evaluations

__all__ = ["Page", "format_evaluations", "format_experiment", "format_scores"]
