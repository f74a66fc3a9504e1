"""The two ways that a model learns. Importing this imports TensorFlow."""

import logging
from dataclasses import asdict
from pathlib import Path

import numpy as np

from logo_embed.api.likeness import extract_features
from logo_embed.api.saving import Learnt
from logo_embed.catalogue import Level, look_up
from logo_embed.exporting.portable import export, make_portable
from logo_embed.grading.examples import gather_examples
from logo_embed.grading.grader import Grader
from logo_embed.grading.learning import add_embedding, learn_grader
from logo_embed.grading.levels import choose_level
from logo_embed.networks.precision import choose_precision
from logo_embed.runs.embedder import run_litert
from logo_embed.runs.pretrained import REPOSITORY
from logo_embed.study.arrays import FramedStudy
from logo_embed.training.fitting import fit_network

_log = logging.getLogger(__name__)


def learn_network(
    model: str,
    recipe: str,
    framed: FramedStudy,
    trained: np.ndarray,
    *,
    seed: int,
    epochs: int | None,
    precision: str,
) -> Learnt:
    """Train one of the paper's networks. Its features come from the copy that `embed` uses."""
    spec, method = look_up(model, recipe)
    precision = choose_precision(precision)
    _log.info(f"Training {model} on {_count(framed, trained)} ({precision}).")
    rows = np.flatnonzero(trained)
    fitted = fit_network(spec, method, framed, rows, seed=seed, precision=precision, epochs=epochs)
    networks = {name: make_portable(network) for name, network in fitted.networks.items()}
    exported, grader = export(networks.pop("model")), None
    if len(framed.references):
        references = run_litert(exported.litert, framed.references)
        grader = Grader(references=references, brands=framed.reference_brands)
    settings = {"recipe": recipe, **asdict(method), "precision": precision}
    settings |= {"epochs": len(fitted.history), "steps": fitted.steps}
    return Learnt(
        exported=exported,
        features=run_litert(exported.litert, framed.pictures),
        grader=grader,
        level="brands" if spec.needs_brands else "nothing",
        record={"settings": settings, "history": fitted.history},
        other_networks=networks,
    )


def learn_likeness(
    framed: FramedStudy, trained: np.ndarray, *, seed: int, asked: Level | None, weights: Path
) -> Learnt:
    """Learn the grader that `score` learns for each fold, once."""
    exported, features, references = extract_features(framed, weights)
    examples, _ = gather_examples(framed, features, references, trained, seed)
    level, notes = choose_level(examples, asked, examples.groups)
    _log.info(" ".join([*notes, f"Learning from {level}, with {_count(framed, trained)}."]))
    blanks = framed.blank & np.isin(framed.groups, examples.groups)
    grader = learn_grader(examples, level, framed.ratings[blanks])
    return Learnt(
        exported=exported,
        features=features,
        grader=add_embedding(grader, examples, level),
        level=level,
        record={"settings": {"backbone": REPOSITORY}, "history": []},
    )


def _count(framed: FramedStudy, trained: np.ndarray) -> str:
    kind = "simulated drawings" if framed.study.simulated else "drawings"
    tone = "" if framed.framing.colour else ", in grey as none has colour"
    return f"{trained.sum():,} of {len(trained):,} {kind}{tone}"
