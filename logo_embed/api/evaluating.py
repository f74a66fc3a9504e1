"""`evaluate`: measure a saved model on a study."""

from pathlib import Path
from typing import Unpack

from logo_embed.analysis.evaluation import Evaluation
from logo_embed.api.studies import PathLike, open_study
from logo_embed.runs.applying import evaluate_version
from logo_embed.runs.version import read_version, require_few_enough
from logo_embed.study.framed import frame_study
from logo_embed.study.reading import Reading


def evaluate(
    run: PathLike, *, data: PathLike | None = None, **reading: Unpack[Reading]
) -> Evaluation:
    """Measure a version, or a run's newest, on a study. Without `data`, on the built-in one."""
    version = read_version(Path(run))
    with open_study(data, version, **reading) as study:
        require_few_enough(version.model, len(study.drawings), study.root)
        framed = frame_study(study, version.framing)
    return evaluate_version(version, framed, version.study_features(framed))
