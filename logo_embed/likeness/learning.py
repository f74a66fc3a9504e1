"""The `likeness` method. `score` runs it once for each fold, and `train` once for all."""

import logging
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from logo_embed.catalogue import Level
from logo_embed.grades import Grader, same_logos
from logo_embed.likeness.examples import STRAY, Examples, choose_level, gather_examples
from logo_embed.likeness.features import Features
from logo_embed.likeness.grader import LearntGrader, PartlyLearntGrader
from logo_embed.likeness.regressions import (
    calibrate,
    contrast_references,
    correct_order,
    learn_to_recognise,
)
from logo_embed.study.framed import FramedStudy

_log = logging.getLogger(__name__)


_UNRELATED = 0.5  # About what a reference's template gives a picture that is nothing like it.
# Grades are best from a smoother fit than the one that best tells brands apart.
_GRADING_PENALTY = 0.4
_EMBEDDING_PENALTY = 0.12
_SKETCH_SIZE = 96
_SKETCH_WEIGHT = 0.15


def learn_from_study(
    framed: FramedStudy, features: Features, trained: np.ndarray, asked: Level | None, seed: int
) -> tuple[LearntGrader, Level]:
    """A grader that also embeds, and the most that the marked drawings let it learn from."""
    examples, _ = gather_examples(framed, features.drawings, features.references, trained, seed)
    level, notes = choose_level(examples, asked, examples.groups)
    _log.info(" ".join([*notes, f"Learning from {level}, with {framed.describe(trained)}."]))
    blanks = framed.blank & np.isin(framed.groups, examples.groups)
    grader = learn_grader(examples, level, framed.ratings[blanks])
    return _add_embedding(grader, examples, level), level


def learn_grader(
    examples: Examples, level: Level, blank_ratings: Iterable[float] = ()
) -> LearntGrader:
    """Learn from the references, and from as much more as `level` allows.

    What raters gave to blanks counts only towards the bottom of the scale, and not even that if
    it lies so far below as to be a code for "missing".
    """
    logos = examples.reference_logos
    contrasts = contrast_references(examples)
    resemblance, low, high = contrasts, 0.0, 1.0
    # Either way the logo itself comes to about 1, and an unrelated picture to about 0.
    gain, offsets = 1 / (1.2 - _UNRELATED), np.zeros(len(logos))
    if level != "nothing":
        learnt, extra, unseen = learn_to_recognise(examples, _GRADING_PENALTY)
        resemblance, offsets = contrasts + learnt[logos], extra[logos]
        gain = 1 / (2.2 - _UNRELATED)

    if level == "ratings":
        slope, corrections, levels = calibrate(examples, unseen + examples.match(contrasts))
        low, high = np.nanmin(examples.ratings), np.nanmax(examples.ratings)
        low = min([low, *(each for each in blank_ratings if each > low - STRAY * (high - low))])
        templates = (slope * resemblance + corrections[logos]) / (high - low)
        offsets = (slope * offsets + levels[logos] - low) / (high - low)
    else:
        templates, offsets = gain * resemblance, gain * (offsets - _UNRELATED)
    if level == "ranks":
        corrections, levels = correct_order(examples, unseen + examples.match(contrasts))
        templates, offsets = templates + gain * corrections[logos], offsets + gain * levels[logos]

    return LearntGrader(
        references=examples.references,
        brands=examples.reference_brands,
        recognisers=contrasts[:0],
        sketch=contrasts[:0],
        resemblance=resemblance.astype("float32"),
        templates=templates.astype("float32"),
        offsets=offsets.astype("float32"),
        scale=np.array([low, high], "float32"),
    )


def _add_embedding(grader: LearntGrader, examples: Examples, level: Level) -> LearntGrader:
    """The grader with what it needs to embed, which grading a fold can do without."""
    shape = _SKETCH_SIZE, examples.references.shape[1]
    sketch = np.random.default_rng(0).normal(0, _SKETCH_WEIGHT / _SKETCH_SIZE**0.5, shape)
    grader = replace(grader, sketch=sketch.astype("float32"))
    if level == "nothing":
        return grader
    return replace(grader, recognisers=learn_to_recognise(examples, _EMBEDDING_PENALTY).templates)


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
    if level == "ranks":
        sentences.append(
            "A second ridge regression, on that sum and the same features, then corrected the "
            "order of each brand's drawings towards their ranks, and left the brand's level as it "
            "was."
        )
    return " ".join(sentences)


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
    same = same_logos(references, old.references)
    if isinstance(old, PartlyLearntGrader):
        same &= old.learnt
    twins = np.where(same, references @ old.references.T, -1).argmax(axis=1)
    learnt = same.max(axis=1)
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
