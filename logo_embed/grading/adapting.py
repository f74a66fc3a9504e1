"""Give a saved grader other references, without the drawings that it learnt from."""

from dataclasses import replace

import numpy as np

from logo_embed.catalogue import Level
from logo_embed.grading.examples import Examples
from logo_embed.grading.grader import Grader, LearntGrader, PartlyLearntGrader
from logo_embed.grading.learning import learn_grader

SAME_PICTURE = 0.97  # The least cosine between the `likeness` features of two files of one logo.


def adapt_grader(old: Grader, level: Level, references: np.ndarray, brands: np.ndarray) -> Grader:
    """A grader of these references, which embeds as the old one does.

    What `likeness` learnt about a picture stays with it, under any name. Any other picture gets
    what needs no learning.
    """
    if not isinstance(old, LearntGrader):
        return Grader(references=references, brands=brands)
    plain = replace(
        learn_grader(_without_drawings(references, brands), "nothing"),
        recognisers=old.recognisers,
        sketch=old.sketch,
        scale=old.scale,
    )
    if level == "nothing":
        return plain
    cosines = references @ old.references.T
    if isinstance(old, PartlyLearntGrader):
        cosines[:, ~old.learnt] = -1
    twins, learnt = cosines.argmax(axis=1), cosines.max(axis=1) > SAME_PICTURE
    kept = replace(
        plain,
        resemblance=np.where(learnt[:, None], old.resemblance[twins], plain.resemblance),
        templates=np.where(learnt[:, None], old.templates[twins], plain.templates),
        offsets=np.where(learnt, old.offsets[twins], plain.offsets),
    )
    if learnt.all():
        return kept
    return PartlyLearntGrader(**vars(kept), learnt=learnt, contrasts=plain.resemblance)


def _without_drawings(references: np.ndarray, brands: np.ndarray) -> Examples:
    return Examples(
        features=references[:0],
        cosines=np.empty((0, 0)),
        brands=brands[:0],
        groups=brands[:0],
        ratings=np.empty(0),
        ranked=False,
        references=references,
        reference_brands=brands,
    )
