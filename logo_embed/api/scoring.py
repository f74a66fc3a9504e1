"""`score`: grade every drawing, rank the brands, and write the evidence for both."""

from collections.abc import Sequence
from pathlib import Path
from typing import Unpack

from logo_embed.analysis.groups import check_columns
from logo_embed.analysis.planning import check_width
from logo_embed.analysis.scores import summarise
from logo_embed.catalogue import LEVELS, Level, check_seed, require_choice
from logo_embed.errors import UsageError
from logo_embed.likeness.cross_fitting import grade_study
from logo_embed.likeness.weights import find_weights
from logo_embed.recall.finding import find_recall
from logo_embed.report.notebook import Scores
from logo_embed.runs.applying import grade_with_version
from logo_embed.runs.version import read_version
from logo_embed.simulated.writing import study_folder
from logo_embed.study.framed import frame_study, open_study
from logo_embed.study.lures_and_parts import check_lures_and_parts
from logo_embed.study.outputs import check_results_folder
from logo_embed.study.problems import require_references
from logo_embed.study.reading import PathLike, Reading, takes_reading


@takes_reading
def score(
    *,
    data: PathLike | None = None,
    out: PathLike | None = None,
    run: PathLike | None = None,
    learn_from: Level | None = None,
    by: str | Sequence[str] | None = None,
    width: float | None = None,
    seed: int = 0,
    weights: PathLike | None = None,
    **reading: Unpack[Reading],
) -> Scores:
    """Grade a study and find what was misremembered. With `out`, write tables and a page there.

    It learns from as much as the study allows, up to `learn_from`, and never grades a drawing with
    what it learnt from that participant. With `run`, a saved model grades instead. `by` names an
    extra column whose groups to compare, or several. `width` is that of the ranking's intervals,
    on the raters' scale, for which to say how many more ratings it would take.
    """
    from logo_embed.report.score_files import SCORE_FILES, write_results

    check_seed(seed)
    check_width(width)
    if learn_from is not None:
        require_choice("level", learn_from, LEVELS)
    if run is not None and (learn_from or weights):
        raise UsageError("A saved model has done its learning: give --run alone, or leave it out.")
    if version := None if run is None else read_version(Path(run)):
        version.require_fit_for(data, reading.get("colour"))

    with study_folder(data) as root:
        study = open_study(root, **reading)
        require_references(study)
        check_lures_and_parts(study)
        if out is not None:
            check_results_folder(Path(out), study, SCORE_FILES)
        check_columns(study, by)
        if version:
            grades = grade_with_version(version, frame_study(study, version.framing))
        else:
            grades = grade_study(study, find_weights(weights), learn_from, seed)
        recall = find_recall(grades)
    scores = Scores(**vars(summarise(grades, recall, by=by, seed=seed, width=width)))
    if out is not None:
        write_results(scores, Path(out))
    return scores
