"""`evaluate`: measure a saved model on a study."""

from pathlib import Path
from typing import Unpack

from logo_embed.analysis.evaluation import Evaluation
from logo_embed.runs.applying import evaluate_version
from logo_embed.runs.version import read_version, require_room
from logo_embed.simulated.writing import study_folder
from logo_embed.study.framed import frame_study, open_study
from logo_embed.study.reading import PathLike, Reading, takes_reading


@takes_reading
def evaluate(
    run: PathLike, *, data: PathLike | None = None, **reading: Unpack[Reading]
) -> Evaluation:
    """Measure a version, or a run's newest, on a study. Without `data`, on the built-in one."""
    version = read_version(Path(run))
    version.require_fit_for(data, reading.get("colour"))
    version.require_trained_as(reading.get("flat"))
    with study_folder(data) as root:
        study = open_study(root, **reading)
        require_room(version.model, len(study.drawings), root)
        framed = frame_study(study, version.framing)
        version.set_notes_aside(framed)
    return evaluate_version(version, framed, version.study_features(framed))
