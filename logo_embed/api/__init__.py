"""One function for each command. TensorFlow is imported only by those that train or save."""

from typing import TYPE_CHECKING

from logo_embed.lazy import import_on_use

if TYPE_CHECKING:
    from logo_embed.analysis.evaluation import Evaluation, Figures
    from logo_embed.api.checking import check
    from logo_embed.api.comparing import compare
    from logo_embed.api.embedding import embed
    from logo_embed.api.evaluating import evaluate
    from logo_embed.api.example_study import example
    from logo_embed.api.importing import import_files, import_sheet, import_table
    from logo_embed.api.pages import collect, rate
    from logo_embed.api.references import Referenced, set_references
    from logo_embed.api.scoring import score
    from logo_embed.api.searching import search
    from logo_embed.api.training import Trained, train
    from logo_embed.experiment.results import Experiment
    from logo_embed.importers.entries import Imported
    from logo_embed.report.notebook import Scores
    from logo_embed.runs.embedded import Embedded
    from logo_embed.runs.search import Searched
    from logo_embed.study.records import Checked
    from logo_embed.web.site import Site
else:
    __getattr__, __dir__ = import_on_use(__name__)

__all__ = [
    "Checked",
    "Embedded",
    "Evaluation",
    "Experiment",
    "Figures",
    "Imported",
    "Referenced",
    "Scores",
    "Searched",
    "Site",
    "Trained",
    "check",
    "collect",
    "compare",
    "embed",
    "evaluate",
    "example",
    "import_files",
    "import_sheet",
    "import_table",
    "rate",
    "score",
    "search",
    "set_references",
    "train",
]
