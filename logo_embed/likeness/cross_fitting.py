"""Grade a study so that no grader has met the drawing, its rating or its participant."""

from pathlib import Path

import numpy as np

from logo_embed.arrays import LargeArray, chunk_slices
from logo_embed.catalogue import LIKENESS, MODELS, Level
from logo_embed.console import progress_bar
from logo_embed.grades import Grades, describe_drawings
from logo_embed.likeness.examples import choose_level, gather_examples
from logo_embed.likeness.features import extract_features
from logo_embed.likeness.learning import describe_method, learn_grader
from logo_embed.pictures.framing import Framing
from logo_embed.study.framed import FramedStudy, frame_study, without_unused_colour
from logo_embed.study.records import Study
from logo_embed.study.splits import deal_groups

FOLDS = 10
# Agreement with raters counts pairs within a brand and a fold, so a fold needs several of each.
_LEAST_IN_A_FOLD = 4


def grade_study(study: Study, weights: Path, asked: Level | None, seed: int) -> Grades:
    """The whole method, from files to grades. It learns from all that it can, up to `asked`."""
    framed = without_unused_colour(frame_study(study, Framing(side=MODELS[LIKENESS].tuned.side)))
    features = extract_features(framed, weights)
    return cross_fit(framed, features.drawings, features.references, asked, seed)


def cross_fit(
    framed: FramedStudy,
    features: LargeArray,
    references: np.ndarray,
    asked: Level | None,
    seed: int,
) -> Grades:
    """Learn a grader for each fold of participants from the other folds, and grade the fold."""
    each_brand = len(features) // len(np.unique(framed.brands))
    count = np.clip(each_brand // _LEAST_IN_A_FOLD, 3, FOLDS)
    folds = deal_groups(framed.groups, framed.brands, seed) % count
    examples, rows = gather_examples(framed, features, references, ~framed.blank, seed)
    level, notes = choose_level(examples, asked, folds[rows])
    if level == "nothing":
        folds[:] = 0

    likeness, nearest = np.empty(len(features)), np.empty(len(features), int)
    for fold in progress_bar("Learning", np.unique(folds), delay=3):
        others = examples.take(np.flatnonzero(folds[rows] != fold))
        grader = learn_grader(others, level, framed.ratings[framed.blank & (folds != fold)])
        own = np.flatnonzero(folds == fold)
        for part in (own[each] for each in chunk_slices(len(own))):
            held = features[part]
            likeness[part] = grader.grade_as(framed.brands[part], held, framed.blank[part])
            nearest[part] = grader.resemble(held).argmax(axis=1)
    # Folds may differ on the lowest rating.
    likeness[framed.blank] = likeness.min()

    method = describe_method(level)
    if level != "nothing":
        method += (
            f" Participants were split into {len(np.unique(folds))} folds, and each fold was "
            "graded by a model that had learnt only from the others."
        )
    if not framed.framing.colour:
        notes.append("No drawing has colour, so colour was ignored.")
    return Grades(
        framed=framed,
        model=LIKENESS,
        level=level,
        simulated=framed.study.simulated,
        likeness=likeness,
        on_rating_scale=level == "ratings",
        folds=folds,
        trained_on=None,
        method=method,
        notes=tuple(notes),
        **describe_drawings(framed, features, references, nearest),
    )
