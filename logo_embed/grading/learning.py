"""The `likeness` method. `score` runs it once for each fold, and `train` once for all."""

import numpy as np

from logo_embed.catalogue import Level
from logo_embed.grading.calibration import calibrate
from logo_embed.grading.examples import Examples
from logo_embed.grading.grader import LearntGrader
from logo_embed.grading.resemblance import contrast_references, learn_to_recognise

_UNRELATED = 0.5  # About what a reference's template gives a picture that is nothing like it.
_SKETCH_SIZE = 96
_SKETCH_WEIGHT = 0.15


def learn_grader(examples: Examples, level: Level) -> LearntGrader:
    """Learn from the references, and from as much more as `level` allows."""
    logos = examples.reference_logos
    contrasts = contrast_references(examples)
    recognisers = np.zeros((0, contrasts.shape[1]), "float32")
    resemblance, low, high = contrasts, 0.0, 1.0
    # Either way the logo itself comes to about 1, and an unrelated picture to about 0.
    gain, offsets = 1 / (1.2 - _UNRELATED), np.zeros(len(logos))
    if level != "nothing":
        recognisers, extra, unseen = learn_to_recognise(examples)
        resemblance, offsets = contrasts + recognisers[logos], extra[logos]
        gain = 1 / (2.2 - _UNRELATED)

    if level == "ratings":
        own = examples.brands[:, None] == examples.reference_brands
        unseen += np.where(own, examples.features @ contrasts.T, -np.inf).max(axis=1)
        slope, corrections, levels = calibrate(examples, unseen)
        low, high = np.nanmin(examples.ratings), np.nanmax(examples.ratings)
        templates = (slope * resemblance + corrections[logos]) / (high - low)
        offsets = (slope * offsets + levels[logos] - low) / (high - low)
    else:
        templates, offsets = gain * resemblance, gain * (offsets - _UNRELATED)

    sketch = np.random.default_rng(0).standard_normal((_SKETCH_SIZE, contrasts.shape[1]), "float32")
    return LearntGrader(
        references=examples.references,
        brands=examples.reference_brands,
        recognisers=recognisers,
        sketch=sketch * np.float32(_SKETCH_WEIGHT / _SKETCH_SIZE**0.5),
        resemblance=resemblance.astype("float32"),
        templates=templates.astype("float32"),
        offsets=offsets.astype("float32"),
        scale=np.array([low, high], "float32"),
    )


def describe_method(level: Level) -> str:
    """The method, in sentences for a paper."""
    sentences = [
        "Drawings were graded with logo-embed's likeness model. Each picture was cropped to its "
        "ink and described by the middle layers of a ResNet-50 pretrained on ImageNet, with "
        "histograms of its edges' directions and, where drawings had colour, of its hues. A "
        "drawing was compared with the nearest version of its logo by cosine, discounting what "
        "that logo shares with the other logos most like it."
    ]
    if level != "nothing":
        sentences.append(
            "To this was added the output of a ridge regression that had learnt, from drawings and "
            "references, which logo a picture was meant to be."
        )
    if level == "ratings":
        sentences.append(
            "A second ridge regression, on that sum and the same features, then predicted the "
            "drawing's mean rating."
        )
    return " ".join(sentences)
