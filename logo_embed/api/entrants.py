"""Train one model of an experiment on split after split. Importing this imports TensorFlow."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import keras
import numpy as np
import tensorflow as tf

from logo_embed.api.learning import learn_likeness_grader
from logo_embed.api.likeness import extract_features
from logo_embed.errors import TrainingError
from logo_embed.experiment.outcomes import Outcome
from logo_embed.experiment.plan import Entrant, Settings, Split
from logo_embed.exporting.portable import make_portable
from logo_embed.networks.precision import choose_precision
from logo_embed.study.arrays import FramedStudy
from logo_embed.training.fitting import Trainer

Outcomes = Iterator[dict[str, Outcome]]  # For each split, by the names that Entrant.views gives.

_BATCH = 256


def build_trainer(entrant: Entrant, framed: FramedStudy, settings: Settings) -> Trainer:
    return Trainer(
        entrant.spec,
        entrant.recipe,
        framed,
        steps=settings.steps,
        precision=choose_precision(settings.precision),
    )


def run_network(entrant: Entrant, trainer: Trainer, splits: Sequence[Split], runs: int) -> Outcomes:
    """Train from scratch on each split, and embed in float32, as a saved version would."""
    framed, kept = trainer.framed, "encoder" if entrant.spec.objective == "vae" else "model"
    trainer.warm_up(np.flatnonzero(splits[0].trained))
    network = make_portable(trainer.networks[kept])
    apply = tf.function(
        network, autograph=False, input_signature=[tf.TensorSpec(network.input_shape)]
    )
    for split in splits:
        task, start = f"{entrant.name} {split.run}/{runs}", time.perf_counter()
        try:
            trainer.fit(np.flatnonzero(split.trained), split.seed, task)
        except TrainingError as error:
            raise TrainingError(f"{task}: {error} The finished runs are kept.") from error
        seconds = time.perf_counter() - start
        network.set_weights(trainer.networks[kept].get_weights())
        values = np.concatenate(
            [
                apply(pictures[first : first + _BATCH].astype("float32"))
                for pictures in (framed.pictures, framed.references)
                for first in range(0, len(pictures), _BATCH)
            ]
        )
        views = [values] if kept == "model" else _read_latents(values, split.seed)
        count = len(framed.pictures)
        yield {
            name: Outcome.by_distance(framed, view[:count], view[count:], seconds)
            for name, view in zip(entrant.views, views, strict=False)
        }


def run_likeness(framed: FramedStudy, splits: Sequence[Split], weights: Path) -> Outcomes:
    """Learn from brands, as the networks do. Each run's time includes the pass that all share."""
    start = time.perf_counter()
    _, features, references = extract_features(framed, weights)
    shared = time.perf_counter() - start
    for split in splits:
        start = time.perf_counter()
        grader, _ = learn_likeness_grader(
            framed, features, references, split.trained, seed=split.seed, asked="brands"
        )
        outcome = Outcome(
            drawings=grader.embed_all(features),
            references=grader.embed(references),
            likeness=grader.grade_as(framed.brands, features, framed.blank),
        )
        yield {"likeness": replace(outcome, seconds=shared + time.perf_counter() - start)}


def _read_latents(encoded: np.ndarray, seed: int) -> list[np.ndarray]:
    """A VAE's two embeddings: its mean, and a sample from around it."""
    mean, log_variance = np.split(encoded, 2, axis=1)
    noise = np.random.default_rng(seed).standard_normal(mean.shape, "float32")
    return [keras.utils.normalize(each) for each in (mean, mean + np.exp(log_variance / 2) * noise)]
