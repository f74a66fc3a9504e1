"""Train an experiment's models on split after split. Importing this imports TensorFlow."""

import logging
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from logo_embed.experiment.cache import Outcome, RunCache
from logo_embed.experiment.plan import Candidate, Settings, Split
from logo_embed.likeness.features import extract_features
from logo_embed.networks.portable import make_portable
from logo_embed.pictures.framing import Framing
from logo_embed.study.framed import FramedStudy
from logo_embed.study.names import count_of
from logo_embed.training.loop import DivergenceError
from logo_embed.training.pipeline import learn_likeness_grader
from logo_embed.training.trainer import Trainer

_log = logging.getLogger(__name__)

Outcomes = Iterator[dict[str, Outcome]]  # For each split, by the names that Candidate.views gives.

_BATCH = 256
_SECONDS_AROUND_A_RUN = 1.5  # To build the network, and to embed with it.
_SECONDS_FOR_FEATURES = 0.005  # Of the likeness model, for one drawing.


def train_waiting(
    candidates: list[Candidate],
    splits: list[Split],
    framings: Mapping[Framing, FramedStudy],
    settings: Settings,
    cache: RunCache,
    weights: Path | None,
) -> dict[Candidate, str]:
    """Say how long it should take, then train and keep each run that is not on the cache.

    Gives a note for each candidate whose training failed. The others go on without it.
    """
    waiting = {
        candidate: missing
        for candidate in candidates
        if (missing := [split for split in splits if not cache.has(candidate, split)])
    }
    total, left = len(candidates) * len(splits), sum(map(len, waiting.values()))
    if left < total:
        _log.info(f"Keeping {count_of(total - left, 'finished run')} of {total:,}.")
    shared: dict[str, Any] = {"steps": settings.steps, "precision": settings.precision}
    trainers = {
        candidate: Trainer(candidate.spec, candidate.recipe, framings[candidate.framing], **shared)
        for candidate in waiting
        if not candidate.pretrained
    }
    if left:
        minutes = max(1, round(_estimate_seconds(waiting, trainers) / 60))
        simulated = any(framed.study.simulated for framed in framings.values())
        _log.info(
            f"Expect about {count_of(minutes, 'minute')}: {count_of(left, 'run')} on "
            f"{splits[0].trained.sum():,} {'simulated ' * simulated}drawings. "
            "If it is stopped, the same command carries on."
        )
    failures = {}
    for candidate, missing in waiting.items():
        if candidate.pretrained and weights:
            finishing = _run_likeness(framings[candidate.framing], missing, weights)
        else:
            finishing = _run_network(candidate, trainers.pop(candidate), missing, settings.runs)
        try:
            for split, outcomes in zip(missing, finishing, strict=True):
                cache.keep(candidate, split, outcomes)
        except DivergenceError as error:
            failures[candidate] = f"{candidate.name} is left out, because a run failed. {error}"
            _log.warning(failures[candidate])
    return failures


def _estimate_seconds(
    waiting: Mapping[Candidate, list[Split]], trainers: Mapping[Candidate, Trainer]
) -> float:
    """Time a few steps of one network with a decoder, and of one without."""
    paces: dict[bool, float] = {}
    seconds = _SECONDS_AROUND_A_RUN * sum(map(len, waiting.values()))
    for candidate, splits in waiting.items():
        decodes, rows = candidate.spec.objective == "vae", np.flatnonzero(splits[0].trained)
        if candidate.pretrained:
            seconds += _SECONDS_FOR_FEATURES * len(splits[0].trained)
            continue
        if decodes not in paces:
            with suppress(DivergenceError):  # Its first run will say so.
                paces[decodes] = trainers[candidate].estimate_seconds(rows)
        seconds += paces.get(decodes, 0) * len(splits)
    return seconds


def _run_network(
    candidate: Candidate, trainer: Trainer, splits: Sequence[Split], runs: int
) -> Outcomes:
    """Train from scratch on each split, and embed in float32, as a saved version would."""
    framed, kept = trainer.framed, "encoder" if candidate.spec.objective == "vae" else "model"
    trainer.warm_up(np.flatnonzero(splits[0].trained))
    network = make_portable(trainer.networks[kept])
    apply = tf.function(
        network, autograph=False, input_signature=[tf.TensorSpec(network.input_shape)]
    )
    for split in splits:
        start = time.perf_counter()
        trainer.fit(
            np.flatnonzero(split.trained), split.seed, f"{candidate.name} {split.run}/{runs}"
        )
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
            for name, view in zip(candidate.views, views, strict=False)
        }


def _run_likeness(framed: FramedStudy, splits: Sequence[Split], weights: Path) -> Outcomes:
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
