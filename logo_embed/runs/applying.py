"""Apply a saved version to a study, whose brands may differ from those that it trained on."""

import itertools
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from logo_embed.analysis.evaluation import Evaluation, evaluate_outcome
from logo_embed.arrays import LargeArray, map_chunks
from logo_embed.errors import StudyError
from logo_embed.grades import Copies, Grader, Grades, Outcome, describe_drawings
from logo_embed.likeness.grader import LearntGrader, PartlyLearntGrader, grade_drawings, name_parts
from logo_embed.likeness.learning import adapt_grader
from logo_embed.likeness.ruler import make_ruler, same_features, same_pictures
from logo_embed.likeness.sighting import sight_drawings
from logo_embed.likeness.wording import describe_method, note_set_aside
from logo_embed.runs.version import Version
from logo_embed.study.framed import FramedStudy, has_colour, read_logos, require_copies
from logo_embed.study.names import name_key


def evaluate_version(version: Version, framed: FramedStudy, features: LargeArray) -> Evaluation:
    """Measure a version, given its features for the study's drawings."""
    training, likeness = version.training, np.full(len(features), np.nan)
    references = version.features(framed.references)
    if len(references):
        grader, columns = _choose_grader(version, framed, references)
        likeness, _, _ = grade_drawings(grader, framed, features, columns[framed.brands])
    outcome = Outcome(
        drawings=version.grader.embed_all(features),
        references=version.grader.embed(references),
        likeness=likeness,
    )
    brands = _places(version.training_brands, among=framed.study.brands)[training.brands]
    known = training.embeddings, brands
    return replace(
        evaluate_outcome(version.model, framed, outcome, training.find(framed), known),
        simulated=framed.study.simulated or version.simulated,
        saw_ratings=version.level in ("ratings", "ranks"),
    )


def grade_with_version(version: Version, framed: FramedStudy) -> Grades:
    """Grade a study that has references, and mark the drawings that the version trained on."""
    version.require_trained_as(framed.study.flat)
    noted = version.set_notes_aside(framed)
    features, references = version.study_features(framed), version.features(framed.references)
    grader, columns = _choose_grader(version, framed, references)
    likeness, appearance, fidelity = grade_drawings(
        grader, framed, features, columns[framed.brands]
    )
    copies = None
    if copied := require_copies(framed):
        version.set_notes_aside(copied)
        graded = grade_drawings(
            grader, copied, version.study_features(copied), columns[copied.brands]
        )
        copies = Copies(copied, graded[0])
    resemblance = map_chunks(grader.resemble, features)
    nearest = _find_nearest(grader, framed, features, resemblance, columns)
    trained_on = version.training.find(framed)
    method = (
        f"Each drawing was graded by the cosine between its embedding and that of its brand's "
        f"nearest reference, under logo-embed's {version.model} model."
    )
    parts, on_ruler, sightings = {}, False, None
    if isinstance(grader, LearntGrader):
        method, on_ruler = describe_method(grader, version.level), bool(grader.flat.all())
        parts = name_parts(appearance, fidelity, noted)
    if on_ruler:
        own = np.where(columns < 0, -np.inf, resemblance[:, columns])
        sightings = sight_drawings(framed, features, references, own, version.describe)
    method += f" The model was trained beforehand, on {trained_on.sum():,} of these drawings."
    owners = [reference.brand for reference in framed.study.references]
    asked = {drawing.brand for drawing in framed.study.drawings}
    unlearnt = [brand for brand in find_unlearnt(version, references, owners) if brand in asked]
    return Grades(
        framed=framed,
        model=version.model,
        level=version.level,
        simulated=framed.study.simulated or version.simulated,
        likeness=likeness,
        on_rating_scale=not unlearnt and _shares_scale(version, framed.ratings),
        on_ruler=on_ruler,
        folds=np.zeros(len(features), int),
        trained_on=trained_on,
        method=" ".join([method, *note_unlearnt(unlearnt)]),
        notes=(*note_unlearnt(unlearnt), *_note_colour(version, framed), *note_set_aside(noted)),
        unlearnt=tuple(unlearnt),
        parts=parts,
        sightings=sightings,
        copies=copies,
        **describe_drawings(framed, features, references, nearest),
    )


def replace_logos(version: Version, folder: Path) -> Version:
    """The version with the logos in a folder in place of its own."""
    pictures, owners = read_logos(folder, version.framing)
    brands, old = tuple(sorted(set(owners))), version.grader
    places = np.array([brands.index(owner) for owner in owners])
    if isinstance(old, LearntGrader):
        colour, flat = version.framing.colour, version.asked_flat
        ruler = make_ruler(pictures, places, version.describe, old.parts, colour=colour, flat=flat)
        grader: Grader = adapt_grader(old, version.level, ruler)
    else:
        grader = Grader(references=version.features(pictures), brands=places)
    # The figures were measured against the old references, and this is not what `train` saved.
    record = {k: v for k, v in version.record.items() if k not in ("figures", "job_sha256")}
    return replace(version, brands=brands, grader=grader, record=record)


def find_unlearnt(version: Version, references: np.ndarray, brands: Sequence[str]) -> list[str]:
    """Of the brands that these references' features belong to, those that a version never learnt.

    It learnt a brand if it trained on drawings of one of its logos, under whatever name. Where
    flat references set the scale, and ratings don't, no brand is the worse for not being learnt.
    """
    held, grader = version.held_out, version.grader
    on_ruler = isinstance(grader, LearntGrader) and grader.flat.all()
    if version.level == "nothing" or (on_ruler and version.level != "ratings"):
        return []
    if isinstance(grader, LearntGrader):
        pairs = same_features(held.references, references, grader.parts)
    elif version.had_references:
        pairs = held.pair_logos(references, brands)
    else:
        pairs = held.pair_names(brands)
    drawn = np.array(version.training_brands)[np.unique(version.training.brands)]
    has_drawings = pairs[np.isin(held.reference_brands, drawn)].max(axis=0)
    learnt = {name_key(brand) for brand in itertools.compress(brands, has_drawings)}
    if isinstance(grader, PartlyLearntGrader):
        # One reference that is graded without learning puts its whole brand on another scale.
        learnt -= {name_key(version.brands[place]) for place in grader.brands[~grader.learnt]}
    return [brand for brand in dict.fromkeys(brands) if name_key(brand) not in learnt]


def note_unlearnt(brands: Sequence[str]) -> tuple[str, ...]:
    if not brands:
        return ()
    return (
        f"The model learnt from no drawing of the logos now given for {', '.join(brands)}. Their "
        "grades come from the logo alone: they predict no rating, and can be compared only within "
        "a brand.",
    )


def _shares_scale(version: Version, ratings: np.ndarray) -> bool:
    """Whether the model predicts ratings, and these seem to be on the scale that it learnt."""
    if version.level != "ratings" or not isinstance(version.grader, LearntGrader):
        return False
    if np.isnan(ratings).all():
        return True
    ends = np.nanmin(ratings), np.nanmax(ratings)
    return bool(np.abs(version.grader.scale - ends).max() < np.ptp(version.grader.scale) / 3)


def _note_colour(version: Version, framed: FramedStudy) -> tuple[str, ...]:
    if not version.framing.colour:
        return ("The model was trained in grey, so colour is ignored.",)
    if not has_colour(framed) and not framed.blank.all():
        return (
            "The model grades colour, though these people seem to have had no choice of colours. "
            "To ignore colour, use `score` without --run.",
        )
    return ()


def _choose_grader(
    version: Version, framed: FramedStudy, references: np.ndarray
) -> tuple[Grader, np.ndarray]:
    """The grader for a study, and the place of each of the study's brands among its own, or -1."""
    if not isinstance(version.grader, LearntGrader):
        grader = Grader(references=references, brands=framed.reference_brands)
        return grader, np.arange(len(framed.study.brands))
    columns = _places(framed.study.brands, among=version.brands)
    _require_known_logos(version.grader, framed, references, columns)
    return version.grader, columns


def _find_nearest(
    grader: Grader,
    framed: FramedStudy,
    features: LargeArray,
    resemblance: np.ndarray,
    columns: np.ndarray,
) -> np.ndarray:
    """The study's brand that each drawing looks most like."""
    resemblance = np.where(np.isin(np.arange(resemblance.shape[1]), columns), resemblance, -np.inf)
    if isinstance(grader, LearntGrader):
        resemblance = grader.originals.settle(framed.pictures, features, resemblance)
    return np.where(columns < 0, -np.inf, resemblance[:, columns]).argmax(axis=1)


def _require_known_logos(
    grader: LearntGrader, framed: FramedStudy, references: np.ndarray, columns: np.ndarray
) -> None:
    """What the `likeness` model learnt about one logo says nothing about another."""
    given = replace(grader.originals, pictures=framed.references, features=references)
    same = same_pictures(given, grader.originals, grader.parts)
    for brand in np.unique(framed.brands):
        pairs = same[np.ix_(framed.reference_brands == brand, grader.brands == columns[brand])]
        if not (pairs.any(axis=0).all() and pairs.any(axis=1).all()):
            raise StudyError(
                f"{framed.study.root / 'references'}: this run did not learn these references for "
                f'"{framed.study.brands[brand]}". Give it them with set-references, train on this '
                "study, or score without --run."
            )


def _places(brands: tuple[str, ...], *, among: tuple[str, ...]) -> np.ndarray:
    """Each brand's place among others, however it is spelt there, or -1."""
    places = {name_key(brand): place for place, brand in enumerate(among)}
    return np.array([places.get(name_key(brand), -1) for brand in brands])
