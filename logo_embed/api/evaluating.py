"""`evaluate`: measure a saved model on a study."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from logo_embed.api.figures import Figures, measure_parts, own_likeness
from logo_embed.api.studies import PathLike, open_study
from logo_embed.grading.grader import Grader
from logo_embed.runs.version import TrainingDrawings, Version, read_version
from logo_embed.study.arrays import FramedStudy, frame_study
from logo_embed.study.framing import Framing
from logo_embed.study.names import fold

_BASELINE_DRAWINGS = 4000


@dataclass(frozen=True, kw_only=True)
class Evaluation:
    """A model's figures on the drawings that it trained on, and on other participants'."""

    model: str
    simulated: bool
    has_references: bool
    has_ratings: bool
    training: Figures
    held_out: Figures


def evaluate(
    run: PathLike, *, data: PathLike | None = None, ratings: PathLike | None = None
) -> Evaluation:
    """Measure a version, or a run's newest, on a study. Without `data`, on the built-in one."""
    version = read_version(Path(run))
    with open_study(data, ratings, version) as study:
        framed = frame_study(study, version.framing)
    return evaluate_version(version, framed, version.embed(framed.pictures))


def evaluate_version(version: Version, framed: FramedStudy, embeddings: np.ndarray) -> Evaluation:
    """Measure embeddings that a version gave, against the study's own references."""
    places = {fold(brand): place for place, brand in enumerate(framed.study.brands)}
    renumbered = np.array([places.get(fold(brand), -1) for brand in version.brands])
    known = replace(version.training, brands=renumbered[version.training.brands])
    references = version.embed(framed.references)
    evaluation = _evaluate(version.model, framed, embeddings, references, known)
    return replace(evaluation, simulated=evaluation.simulated or version.simulated)


def evaluate_pixels(framed: FramedStudy, trained: np.ndarray) -> Evaluation:
    """The raw-pixel baseline, on the same split.

    Its search grows with the square of a study, so a large one is thinned to a few thousand.
    """
    stride = -(-len(trained) // _BASELINE_DRAWINGS)
    raw = frame_study(
        replace(framed.study, drawings=framed.study.drawings[::stride]), Framing(crop=False)
    )
    embeddings, references = _flatten(raw.pictures), _flatten(raw.references)
    rows = trained[::stride]
    known = TrainingDrawings(
        hashes=raw.hashes[rows], embeddings=embeddings[rows], brands=raw.brands[rows]
    )
    return _evaluate("pixels", raw, embeddings, references, known)


def _evaluate(
    model: str,
    framed: FramedStudy,
    embeddings: np.ndarray,
    references: np.ndarray,
    known: TrainingDrawings,
) -> Evaluation:
    grader = Grader(references=references, brands=framed.reference_brands)
    likeness = own_likeness(framed, embeddings, grader if len(references) else None)
    training, held_out = measure_parts(framed, embeddings, likeness, known)
    return Evaluation(
        model=model,
        simulated=framed.study.simulated,
        has_references=likeness is not None,
        has_ratings=not np.isnan(framed.ratings).all(),
        training=training,
        held_out=held_out,
    )


def _flatten(pictures: np.ndarray) -> np.ndarray:
    flat = pictures.reshape(-1, np.prod(pictures.shape[1:])).astype("float32")
    flat /= np.maximum(np.linalg.norm(flat, axis=1, keepdims=True), 1)
    return flat
