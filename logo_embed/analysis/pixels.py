"""The figures of raw pixels, for a trained model's to be read against."""

import math
from dataclasses import replace

import numpy as np

from logo_embed.analysis.evaluation import Evaluation, TrainingDrawings, evaluate_embeddings
from logo_embed.grades import Grader
from logo_embed.pictures.framing import Framing
from logo_embed.study.framed import FramedStudy, frame_study

_MOST_DRAWINGS = 4000


def evaluate_pixels(framed: FramedStudy, trained: np.ndarray) -> Evaluation:
    """Measure whole pictures at 50×50, on the split that `trained` marks.

    The search grows with the square of a study, so a large one is thinned to a few thousand.
    """
    rows = np.sort(np.random.default_rng(0).permutation(len(trained))[:_MOST_DRAWINGS])
    drawings = tuple(framed.study.drawings[row] for row in rows)
    raw = frame_study(replace(framed.study, drawings=drawings), Framing(crop=False))
    embeddings, likeness = flatten(raw.pictures[:]), None
    if len(raw.references):
        grader = Grader(references=flatten(raw.references), brands=raw.reference_brands)
        likeness = grader.grade_as(raw.brands, embeddings, raw.blank)
    known = TrainingDrawings.choose(raw, embeddings, trained[rows])
    return evaluate_embeddings("pixels", raw, embeddings, likeness, known)


def flatten(pictures: np.ndarray) -> np.ndarray:
    """Each picture's values in a row of length 1."""
    flat = pictures.reshape(len(pictures), math.prod(pictures.shape[1:])).astype("float32")
    flat /= np.maximum(np.linalg.norm(flat, axis=1, keepdims=True), 1)
    return flat
