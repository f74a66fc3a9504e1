"""Grade a study so that no grader has met the drawing, its rating or its participant."""

from pathlib import Path

import numpy as np

from logo_embed.arrays import chunk_slices
from logo_embed.catalogue import LIKENESS, LIKENESS_SIDE, Level
from logo_embed.console import progress_bar
from logo_embed.grades import Copies, Grades, describe_drawings
from logo_embed.likeness.examples import choose_level, gather_examples
from logo_embed.likeness.grader import LearntGrader, name_parts
from logo_embed.likeness.learning import learn_grader
from logo_embed.likeness.network import load_network
from logo_embed.likeness.notes import set_notes_aside
from logo_embed.likeness.observing import Observed, observe, observe_beside
from logo_embed.likeness.sighting import sight_drawings
from logo_embed.likeness.wording import describe_method, note_references, note_set_aside
from logo_embed.pictures.framing import Framing
from logo_embed.study.colour import describe_colour
from logo_embed.study.framed import FramedStudy, frame_study, require_copies, without_unused_colour
from logo_embed.study.records import Study
from logo_embed.study.splits import deal_groups

FOLDS = 10
# Agreement with raters counts pairs within a brand and a fold, so a fold needs several of each.
_LEAST_IN_A_FOLD = 4


def grade_study(study: Study, weights: Path, asked: Level | None, seed: int) -> Grades:
    """The whole method, from files to grades. It learns from all that it can, up to `asked`."""
    framed = without_unused_colour(frame_study(study, Framing(side=LIKENESS_SIDE)))
    noted = set_notes_aside(framed)
    if copies := require_copies(framed):
        set_notes_aside(copies)
    observed = observe(framed, load_network(weights, framed.framing.side, exact=False))
    copied = observe_beside(observed, copies) if copies else None
    return cross_fit(observed, noted, asked, seed, copied)


def cross_fit(
    observed: Observed,
    noted: np.ndarray,
    asked: Level | None,
    seed: int,
    copies: Observed | None = None,
) -> Grades:
    """Learn a grader for each fold of participants from the other folds, and grade the fold.

    That includes the copies that its participants made.
    """
    framed, features, originals = observed.framed, observed.features, observed.ruler.originals
    each_brand = len(features) // len(np.unique(framed.brands))
    count = np.clip(each_brand // _LEAST_IN_A_FOLD, 3, FOLDS)
    folds = deal_groups(framed.groups, framed.brands, seed) % count
    examples, rows = gather_examples(observed, ~framed.blank, seed)
    level, notes = choose_level(examples, asked, folds[rows])
    if level == "nothing":
        folds[:] = 0

    appearance, likeness = np.empty((2, len(features)))
    copy_folds = _find_folds(copies.framed, framed, folds) if copies else folds[:0]
    copied = np.empty(len(copy_folds))
    resemblance = np.empty((len(features), len(framed.study.brands)), "float32")
    for fold in progress_bar("Learning", np.unique(folds), delay=3):
        others = examples.take(np.flatnonzero(folds[rows] != fold))
        grader = learn_grader(others, level, framed.ratings[framed.blank & (folds != fold)])
        for part in _chunk(folds == fold):
            appearance[part], likeness[part] = _grade(grader, observed, part)
            resemblance[part] = grader.resemble(features[part])
        if copies and fold in copy_folds:
            for part in _chunk(copy_folds == fold):
                copied[part] = _grade(grader, copies, part)[1]
    # Folds may differ on the lowest rating.
    appearance[framed.blank] = likeness[framed.blank] = likeness.min()
    nearest = originals.settle(framed.pictures, features, resemblance).argmax(axis=1)

    sightings = None
    if observed.ruler.flat:
        sightings = sight_drawings(
            framed, features, originals.features, resemblance, observed.describe
        )

    method = describe_method(grader, level)
    if level != "nothing":
        method += (
            f" Participants were split into {len(np.unique(folds))} folds, and each fold was "
            "graded by a model that had learnt only from the others."
        )
    notes.append(describe_colour(framed.framing.colour, framed.study.colour))
    notes += [*note_references(framed, flat=observed.ruler.flat), *note_set_aside(noted)]
    return Grades(
        framed=framed,
        model=LIKENESS,
        level=level,
        simulated=framed.study.simulated,
        likeness=likeness,
        on_rating_scale=level == "ratings",
        on_ruler=observed.ruler.flat,
        folds=folds,
        trained_on=None,
        method=method,
        notes=tuple(notes),
        sightings=sightings,
        parts=name_parts(appearance, observed.fidelity, noted),
        copies=Copies(copies.framed, copied) if copies else None,
        **describe_drawings(framed, features, originals.features, nearest),
    )


def _find_folds(copies: FramedStudy, framed: FramedStudy, folds: np.ndarray) -> np.ndarray:
    """Each copy's maker's. Someone who only copied is new to every grader, and gets any."""
    own = {d.participant: fold for d, fold in zip(framed.study.drawings, folds, strict=True)}
    spare = np.unique(folds).take(copies.groups, mode="wrap")
    return np.array(
        [own.get(d.participant, s) for d, s in zip(copies.study.drawings, spare, strict=True)]
    )


def _chunk(marked: np.ndarray) -> list[np.ndarray]:
    rows = np.flatnonzero(marked)
    return [rows[each] for each in chunk_slices(len(rows))]


def _grade(
    grader: LearntGrader, observed: Observed, rows: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Appearance, and likeness."""
    brands = observed.framed.brands[rows]
    appearance = grader.grade_as(brands, observed.features[rows], observed.framed.blank[rows])
    return appearance, grader.weigh(appearance, observed.fidelity[rows], brands)
