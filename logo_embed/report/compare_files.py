"""Write an experiment's results into a folder."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict
from pathlib import Path

from logo_embed.catalogue import MODELS
from logo_embed.experiment.replicates import FIGURES
from logo_embed.experiment.results import Experiment, ModelFigures
from logo_embed.files import write_together
from logo_embed.grades import Outcome
from logo_embed.report.compare_page import format_compare_page
from logo_embed.report.compare_text import format_experiment_json
from logo_embed.report.formatting import format_csv
from logo_embed.study.framed import FramedStudy
from logo_embed.study.splits import SPLIT_PARTS, Split

# Each file that `compare` may write, with text that it has near its start.
COMPARE_FILES = {
    "models.csv": b"model,training_coarse,",
    "differences.csv": b"part,figure,ahead,behind,",
    "models.json": b'"simulated"',
    "report.html": b'<meta name="generator" content="logo-embed compare">',
}


def write_experiment(
    folder: Path,
    experiment: Experiment,
    framed: FramedStudy,
    split: Split,
    mapped: Mapping[str, Outcome],
) -> None:
    """Write all of the files or none. The page maps the outcomes in `mapped`, from that split."""
    models = (dict(_list_cells(model, experiment)) for model in experiment.models)
    texts = {
        "models.csv": format_csv(models, experiment.simulated),
        "differences.csv": format_csv(map(asdict, experiment.differences), experiment.simulated),
        "models.json": format_experiment_json(experiment) + "\n",
        "report.html": format_compare_page(experiment, framed, split, mapped),
    }
    contents = {name: text.encode(errors="replace") for name, text in texts.items() if text}
    write_together(folder, contents, stale=texts.keys() - contents.keys())


def _list_cells(model: ModelFigures, experiment: Experiment) -> Iterator[tuple[str, object]]:
    yield "model", model.model
    for part in SPLIT_PARTS:
        figures = getattr(model, part)
        for figure in FIGURES:
            mean = getattr(figures, figure)
            yield f"{part}_{figure}", mean and mean.value
            yield f"{part}_{figure}_low", mean and mean.low
            yield f"{part}_{figure}_high", mean and mean.high
        yield f"{part}_memorability", figures.ranking and figures.ranking.tau
        yield f"{part}_memorability_p", figures.ranking and figures.ranking.p
    yield "runs", experiment.settings.runs
    spec = MODELS.get(model.model)
    stepless = model.baseline or (spec and not spec.objective)
    yield "steps", 0 if stepless else experiment.settings.steps
    yield "seconds", model.seconds
    yield "saw_ratings", model.saw_ratings
