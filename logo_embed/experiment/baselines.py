"""Three ways to grade that learn nothing, for the models to beat."""

import numpy as np
from skimage.feature import hog

from logo_embed.analysis.pixels import flatten
from logo_embed.arrays import map_chunks
from logo_embed.experiment.cache import Outcome
from logo_embed.grades import measure_ink
from logo_embed.study.framed import FramedStudy


def measure_baselines(whole: FramedStudy, cropped: FramedStudy) -> dict[str, Outcome]:
    """Raw pixels see whole pictures, as in the paper. The others see them framed by their ink."""
    drawn, true = map_chunks(measure_ink, cropped.pictures), measure_ink(cropped.references)
    pixels = flatten(whole.pictures[:])
    return {
        "pixels": Outcome.by_distance(whole, pixels, flatten(whole.references)),
        "hog": Outcome.by_distance(
            cropped, map_chunks(_describe, cropped.pictures), _describe(cropped.references)
        ),
        "ink": Outcome(drawings=drawn[:, None], references=true[:, None], likeness=drawn),
    }


def _describe(pictures: np.ndarray) -> np.ndarray:
    """Dalal and Triggs's histograms of oriented gradients, on a grid of five by five cells."""
    cell = (pictures.shape[1] // 5,) * 2
    histograms = [
        hog(picture, pixels_per_cell=cell, cells_per_block=(2, 2), channel_axis=2)
        for picture in pictures.astype("float32")
    ]
    return flatten(np.array(histograms))
