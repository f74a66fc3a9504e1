"""Three ways to grade that learn nothing, for the models to beat."""

import math
from dataclasses import replace

import numpy as np

from logo_embed.analysis.evaluation import Evaluation, evaluate_outcome
from logo_embed.arrays import map_chunks
from logo_embed.catalogue import PIXELS
from logo_embed.grades import Outcome, measure_ink
from logo_embed.pictures.framing import Framing
from logo_embed.study.framed import FramedStudy, frame_study

WHOLE = Framing(crop=False)  # How raw pixels see a picture, as in the paper.

_MOST_DRAWINGS = 4000


def grade_by_pixels(whole: FramedStudy) -> Outcome:
    """`whole` is framed by WHOLE."""
    return Outcome.by_distance(whole, _flatten(whole.pictures[:]), _flatten(whole.references))


def grade_by_gradients(framed: FramedStudy) -> Outcome:
    """By Dalal and Triggs's histograms of oriented gradients, on a grid of five by five cells."""
    from skimage.feature import hog

    def describe(pictures: np.ndarray) -> np.ndarray:
        cell = (pictures.shape[1] // 5,) * 2
        histograms = [
            hog(picture, pixels_per_cell=cell, cells_per_block=(2, 2), channel_axis=2)
            for picture in pictures.astype("float32")
        ]
        return _flatten(np.array(histograms))

    drawings = map_chunks(describe, framed.pictures)
    return Outcome.by_distance(framed, drawings, describe(framed.references))


def grade_by_ink(framed: FramedStudy) -> Outcome:
    """More ink is taken to be better."""
    drawn, true = map_chunks(measure_ink, framed.pictures), measure_ink(framed.references)
    return Outcome(drawings=drawn[:, None], references=true[:, None], likeness=drawn)


def evaluate_pixels(framed: FramedStudy, trained: np.ndarray) -> Evaluation:
    """Measure raw pixels on the split that `trained` marks.

    The search grows with the square of a study, so a large one is thinned to a few thousand.
    """
    rows = np.sort(np.random.default_rng(0).permutation(len(trained))[:_MOST_DRAWINGS])
    drawings = tuple(framed.study.drawings[row] for row in rows)
    whole = frame_study(replace(framed.study, drawings=drawings), WHOLE)
    return evaluate_outcome(PIXELS, whole, grade_by_pixels(whole), trained[rows])


def _flatten(pictures: np.ndarray) -> np.ndarray:
    """Each picture's values in a row of length 1."""
    flat = pictures.reshape(len(pictures), math.prod(pictures.shape[1:])).astype("float32")
    flat /= np.maximum(np.linalg.norm(flat, axis=1, keepdims=True), 1)
    return flat
