"""The `likeness` method. `score` runs it once for each fold, and `train` once for all."""

import logging
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from logo_embed.catalogue import Level
from logo_embed.likeness.examples import Examples, choose_level, gather_examples
from logo_embed.likeness.grader import LearntGrader, PartlyLearntGrader, bend
from logo_embed.likeness.observing import Observed
from logo_embed.likeness.regressions import (
    calibrate,
    correct_order,
    fit_severity,
    learn_to_recognise,
)
from logo_embed.likeness.ruler import Ruler, same_pictures
from logo_embed.workers import ONE_THREAD

_log = logging.getLogger(__name__)

# Grades are best from a smoother fit than the one that best tells brands apart.
_GRADING_PENALTY = 0.3
_EMBEDDING_PENALTY = 0.12
# What was learnt has this share in a place, and the ruler the rest. A flat graphic's ruler has seen
# drawings of it already, its own redrawings.
_LEARNT_OF_PHOTOGRAPHS, _LEARNT_OF_GRAPHICS = 0.85, 0.3
_HALF_TRUSTED = 10  # With this many drawings of a flat graphic, learning has half of that share.
_SKETCH_SIZE = 256
_SKETCH_WEIGHT = 0.15


def learn_from_study(
    observed: Observed, trained: np.ndarray, asked: Level | None, seed: int
) -> tuple[LearntGrader, Level]:
    """A grader that also embeds, and the most that the marked drawings let it learn from."""
    framed = observed.framed
    examples, _ = gather_examples(observed, trained, seed)
    level, notes = choose_level(examples, asked, examples.groups)
    _log.info(" ".join([*notes, f"Learning from {level}, with {framed.describe(trained)}."]))
    blanks = framed.blank & np.isin(framed.groups, examples.groups)
    grader = learn_grader(examples, level, framed.ratings[blanks])
    return _add_embedding(grader, examples, level), level


def learn_grader(
    examples: Examples, level: Level, blank_ratings: Iterable[float] = ()
) -> LearntGrader:
    """Start from the ruler, and learn as much more as `level` allows."""
    grader = _grade_by_ruler(examples.ruler)
    if level == "nothing":
        return grader
    with ONE_THREAD:
        grader, places = _learn_brands(grader, examples)
        if level == "ranks":
            return _add_corrections(grader, examples, 1, *correct_order(examples, places))
        if level == "ratings":
            return _learn_ratings(grader, examples, places, blank_ratings)
    return grader


def _learn_brands(grader: LearntGrader, examples: Examples) -> tuple[LearntGrader, np.ndarray]:
    """The grader whose places are (1 - w) p + w q, for the ruler's p and a regression's q.

    With it come the examples' own such places, each with its participant left out.
    """
    ruler, p = examples.ruler, examples.places
    templates, offsets, q = learn_to_recognise(
        examples, _choose_targets(examples), _GRADING_PENALTY
    )
    w = np.full(len(offsets), _LEARNT_OF_PHOTOGRAPHS)
    if ruler.flat:
        # A logo's drawings are reordered, and their mean place stays where the ruler has it.
        n = np.bincount(examples.logos, minlength=len(w))
        shifts = np.bincount(examples.logos, p - q, len(w)) / np.maximum(n, 1)
        w = _LEARNT_OF_GRAPHICS * n / (n + _HALF_TRUSTED)
        offsets, q = offsets + shifts, q + shifts[examples.logos]
    kept = 1 - w[ruler.logos]
    grader = _add_corrections(grader, examples, kept, w[:, None] * templates, w * offsets)
    grader = replace(grader, resemblance=grader.templates, biases=grader.offsets)
    return grader, p + w[examples.logos] * (q - p)


def _learn_ratings(
    grader: LearntGrader, examples: Examples, places: np.ndarray, blank_ratings: Iterable[float]
) -> LearntGrader:
    """The grader on the raters' scale. What they gave to blanks counts only towards its bottom."""
    slope, templates, offsets, predicted = calibrate(examples, places)
    rated = ~np.isnan(examples.ratings)
    ratings = examples.ratings[rated]
    low, high = min([ratings.min(), *blank_ratings]), ratings.max()
    span = high - low
    grader = _add_corrections(
        grader, examples, slope / span, templates / span, (offsets - low) / span
    )
    if examples.ruler.flat:
        a = bend((predicted - low) / span)
        severity, par = fit_severity(a, examples.fidelity[rated], (ratings - low) / span)
        grader = replace(grader, severity=severity * grader.severity, par=par * grader.par)
    return replace(grader, scale=np.array([low, high], "float32"))


def _add_corrections(
    grader: LearntGrader,
    examples: Examples,
    slope: float | np.ndarray,
    templates: np.ndarray,
    offsets: np.ndarray,
) -> LearntGrader:
    """The grader whose places are `slope` times these, plus what was fitted for each logo."""
    logos, emphasis = examples.ruler.logos, examples.ruler.emphasis
    templates = np.reshape(slope, (-1, 1)) * grader.templates + templates[logos] * emphasis
    offsets = slope * grader.offsets + offsets[logos]
    return replace(grader, templates=templates.astype("float32"), offsets=offsets.astype("float32"))


def _grade_by_ruler(ruler: Ruler) -> LearntGrader:
    originals = ruler.originals
    return LearntGrader(
        references=originals.features,
        brands=originals.brands,
        pictures=originals.pictures,
        parts=ruler.parts,
        recognisers=ruler.templates[:0],
        sketch=ruler.templates[:0],
        resemblance=ruler.templates,
        biases=ruler.offsets,
        templates=ruler.templates,
        offsets=ruler.offsets,
        scale=np.array([0, 1], "float32"),
        severity=originals.flat.astype("float32"),
        par=np.ones(len(ruler.offsets), "float32"),
    )


def _choose_targets(examples: Examples) -> np.ndarray:
    """How far each drawing counts as its logo, from 0 to 1. The reference says so, not the crowd.

    So an error teaches as little when most people make it as when one does.
    """
    if examples.ruler.flat:
        return bend(examples.places) * examples.fidelity
    return np.sqrt(np.clip(examples.places, 0, 1))


def _add_embedding(grader: LearntGrader, examples: Examples, level: Level) -> LearntGrader:
    """The grader with what it needs to embed, which grading a fold can do without."""
    emphasis = examples.ruler.emphasis
    shape = _SKETCH_SIZE, len(emphasis)
    sketch = np.random.default_rng(0).normal(0, _SKETCH_WEIGHT / _SKETCH_SIZE**0.5, shape)
    grader = replace(grader, sketch=sketch.astype("float32") * emphasis)
    if level == "nothing":
        return grader
    # An embedding says which brand a picture was meant to be, so here every drawing counts.
    recognition = learn_to_recognise(examples, np.ones(len(examples.brands)), _EMBEDDING_PENALTY)
    return replace(grader, recognisers=recognition.templates * emphasis)


def adapt_grader(old: LearntGrader, level: Level, ruler: Ruler) -> LearntGrader:
    """A grader of the ruler's references, which embeds as the old one does.

    What `likeness` learnt about a picture stays with it, under any name. Any other picture gets
    what needs no learning.
    """
    plain = replace(
        _grade_by_ruler(ruler), recognisers=old.recognisers, sketch=old.sketch, scale=old.scale
    )
    same = same_pictures(plain.originals, old.originals, old.parts)
    twins = np.where(same, plain.references @ old.references.T, -1).argmax(axis=1)

    def take(name: str, rows: np.ndarray) -> np.ndarray:
        values = getattr(plain, name).copy()
        values[rows] = getattr(old, name)[twins[rows]]
        return values

    known = same.max(axis=1)
    names = ["templates", "offsets", "severity", "par"] + ["pictures"] * bool(old.pictures.size)
    kept = replace(plain, **{name: take(name, known) for name in names})
    if level == "nothing":
        return kept
    learnt = known & old.learnt[twins] if isinstance(old, PartlyLearntGrader) else known
    kept = replace(kept, resemblance=take("resemblance", learnt), biases=take("biases", learnt))
    if learnt.all():
        return kept
    return PartlyLearntGrader(
        **vars(kept), learnt=learnt, contrasts=plain.resemblance, contrast_biases=plain.biases
    )
