"""The two ways that a model learns. Importing this imports TensorFlow."""

import logging
from dataclasses import asdict
from pathlib import Path

import numpy as np

from logo_embed.api.likeness import extract_features
from logo_embed.api.resuming import Attempt
from logo_embed.api.saving import Learnt
from logo_embed.catalogue import MODELS, Level, Recipe
from logo_embed.exporting.portable import export, make_portable
from logo_embed.grading.examples import gather_examples
from logo_embed.grading.grader import Grader
from logo_embed.grading.learning import add_embedding, learn_grader
from logo_embed.grading.levels import choose_level
from logo_embed.networks import build_pixels
from logo_embed.runs.embedder import run_litert
from logo_embed.runs.pretrained import REPOSITORY
from logo_embed.study.arrays import FramedStudy
from logo_embed.study.rows import Rows
from logo_embed.training.devices import Devices
from logo_embed.training.fitting import Trainer

_log = logging.getLogger(__name__)


def learn_network(
    model: str,
    method: Recipe,
    framed: FramedStudy,
    trained: np.ndarray,
    *,
    seed: int,
    epochs: int | None,
    precision: str,
    devices: Devices,
    attempt: Attempt,
) -> Learnt:
    """Train one of the paper's networks. Its features come from the copy that `embed` uses."""
    spec, where = MODELS[model], devices.describe()
    _log.info(f"Training {model} on {_count(framed, trained)}, using {where} in {precision}.")
    rows = np.flatnonzero(trained)
    if spec.objective is None:
        networks, steps, history = {"model": build_pixels()}, 0, []
    else:
        steps = method.count_steps(len(rows), epochs)
        trainer = Trainer(spec, method, framed, steps=steps, precision=precision, devices=devices)
        checkpoint = attempt.checkpoint if devices.first else None
        history = trainer.fit(rows, seed, start=attempt.progress, checkpoint=checkpoint)
        networks = {name: make_portable(network) for name, network in trainer.networks.items()}
    exported, grader = export(networks.pop("model")), None
    if len(framed.references):
        references = run_litert(exported.litert, framed.references)
        grader = Grader(references=references, brands=framed.reference_brands)
    settings = {**asdict(method), "precision": precision, "epochs": len(history), "steps": steps}
    return Learnt(
        exported=exported,
        features=run_litert(exported.litert, framed.pictures),
        grader=grader,
        level="ratings" if method.relevance else "brands" if spec.needs_brands else "nothing",
        record={"settings": settings, "device": where, "history": history},
        other_networks=networks,
    )


def learn_likeness(
    framed: FramedStudy, trained: np.ndarray, *, seed: int, asked: Level | None, weights: Path
) -> Learnt:
    """Learn the grader that `score` learns for each fold, once."""
    exported, features, references = extract_features(framed, weights)
    grader, level = learn_likeness_grader(
        framed, features, references, trained, seed=seed, asked=asked
    )
    return Learnt(
        exported=exported,
        features=features,
        grader=grader,
        level=level,
        record={"settings": {"backbone": REPOSITORY}, "history": []},
    )


def learn_likeness_grader(
    framed: FramedStudy,
    features: Rows,
    references: np.ndarray,
    trained: np.ndarray,
    *,
    seed: int,
    asked: Level | None,
) -> tuple[Grader, Level]:
    """A grader that also embeds, and the most that the marked drawings let it learn from."""
    examples, _ = gather_examples(framed, features, references, trained, seed)
    level, notes = choose_level(examples, asked, examples.groups)
    _log.info(" ".join([*notes, f"Learning from {level}, with {_count(framed, trained)}."]))
    blanks = framed.blank & np.isin(framed.groups, examples.groups)
    grader = learn_grader(examples, level, framed.ratings[blanks])
    return add_embedding(grader, examples, level), level


def _count(framed: FramedStudy, trained: np.ndarray) -> str:
    kind = "simulated drawings" if framed.study.simulated else "drawings"
    tone = "" if framed.framing.colour else ", in grey as none has colour"
    return f"{trained.sum():,} of {len(trained):,} {kind}{tone}"
