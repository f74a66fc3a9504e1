"""Apply a saved version to a study, whose brands may differ from those that it trained on."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from logo_embed.analysis.evaluation import Evaluation, evaluate_embeddings
from logo_embed.arrays import LargeArray, map_chunks
from logo_embed.errors import StudyError
from logo_embed.grades import Grader, Grades, describe_drawings
from logo_embed.likeness.grader import LearntGrader, PartlyLearntGrader
from logo_embed.likeness.learning import SAME_PICTURE, describe_method
from logo_embed.runs.version import Version
from logo_embed.study.framed import FramedStudy, has_colour
from logo_embed.study.names import name_key


class _UnevenGrades(Grades):
    """Some of the logos were learnt and some were not."""

    @property
    def ranks_brands(self) -> bool:
        return False


def evaluate_version(version: Version, framed: FramedStudy, features: LargeArray) -> Evaluation:
    """Measure a version, given its features for the study's drawings."""
    places = _places(version.training_brands, framed.study.brands)
    known = replace(version.training, brands=places[version.training.brands])
    likeness = None
    if len(framed.references):
        likeness, _ = _grade(version, framed, features, version.features(framed.references))
    embeddings = version.grader.embed_all(features)
    evaluation = evaluate_embeddings(version.model, framed, embeddings, likeness, known)
    simulated = evaluation.simulated or version.simulated
    saw_ratings = version.level in ("ratings", "ranks")
    return replace(evaluation, simulated=simulated, saw_ratings=saw_ratings)


def grade_with_version(version: Version, framed: FramedStudy) -> Grades:
    """Grade a study that has references, and mark the drawings that the version trained on."""
    features, references = version.study_features(framed), version.features(framed.references)
    likeness, nearest = _grade(version, framed, features, references)
    trained_on = version.training.find(framed)
    method = (
        f"Each drawing was graded by the cosine between its embedding and that of its brand's "
        f"nearest reference, under logo-embed's {version.model} model."
    )
    if isinstance(version.grader, LearntGrader):
        method = describe_method(version.level)
    method += f" The model was trained beforehand, on {trained_on.sum():,} of these drawings."
    unlearnt = note_unlearnt(version, {drawing.brand for drawing in framed.study.drawings})
    return (_UnevenGrades if unlearnt else Grades)(
        framed=framed,
        model=version.model,
        level=version.level,
        simulated=framed.study.simulated or version.simulated,
        likeness=likeness,
        on_rating_scale=not unlearnt and _shares_scale(version, framed.ratings),
        folds=np.zeros(len(features), int),
        trained_on=trained_on,
        method=" ".join([method, *unlearnt]),
        notes=(*unlearnt, *_note_colour(version, framed)),
        **describe_drawings(framed, features, references, nearest),
    )


def note_unlearnt(version: Version, brands: Iterable[str]) -> tuple[str, ...]:
    """A warning if `likeness` grades any of these brands by a logo that it did not learn."""
    if not isinstance(grader := version.grader, PartlyLearntGrader):
        return ()
    asked = set(map(name_key, brands))
    unlearnt = (version.brands[place] for place in np.unique(grader.brands[~grader.learnt]))
    if not (names := ", ".join(name for name in unlearnt if name_key(name) in asked)):
        return ()
    return (
        f"The model learnt from no drawing of the logos now given for {names}. Their grades come "
        "from the logo alone: they predict no rating, and can be compared only within a brand.",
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
        return ("The model learnt from drawings with no colour, so colour was ignored.",)
    if version.framing.crop and not has_colour(framed) and not framed.blank.all():
        return (
            "The model learnt from drawings in colour, and marks these down for having none. "
            "To ignore colour, use `score` without --run.",
        )
    return ()


def _grade(
    version: Version, framed: FramedStudy, features: LargeArray, references: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each drawing's likeness to its own brand, and the study's brand that it looks most like."""
    grader = Grader(references=references, brands=framed.reference_brands)
    columns = np.arange(len(framed.study.brands))
    if isinstance(version.grader, LearntGrader):
        grader, columns = version.grader, _places(framed.study.brands, version.brands)
        _require_known_logos(grader, framed, references, columns)
    likeness = grader.grade_as(columns[framed.brands], features, framed.blank)

    def find_nearest(part: np.ndarray) -> np.ndarray:
        return np.where(columns < 0, -np.inf, grader.resemble(part)[:, columns]).argmax(axis=1)

    return likeness, map_chunks(find_nearest, features)


def _require_known_logos(
    grader: Grader, framed: FramedStudy, references: np.ndarray, columns: np.ndarray
) -> None:
    """What the `likeness` model learnt about one logo says nothing about another."""
    same = references @ grader.references.T > SAME_PICTURE
    for brand in np.unique(framed.brands):
        pairs = same[np.ix_(framed.reference_brands == brand, grader.brands == columns[brand])]
        if not (pairs.any(axis=0).all() and pairs.any(axis=1).all()):
            raise StudyError(
                f"{framed.study.root / 'references'}: this run did not learn these references for "
                f'"{framed.study.brands[brand]}". Give it them with set-references, train on this '
                "study, or score without --run."
            )


def _places(brands: tuple[str, ...], among: tuple[str, ...]) -> np.ndarray:
    """Each brand's place among others, however it is spelt there, or -1."""
    places = {name_key(brand): place for place, brand in enumerate(among)}
    return np.array([places.get(name_key(brand), -1) for brand in brands])
