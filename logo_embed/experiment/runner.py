"""Train an experiment's models in round after round. Importing this imports TensorFlow."""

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

from logo_embed.experiment.cache import RunCache
from logo_embed.experiment.plan import Candidate, Round, Settings
from logo_embed.grades import Outcome
from logo_embed.likeness.learning import learn_from_study
from logo_embed.likeness.network import load_network
from logo_embed.likeness.observing import observe
from logo_embed.networks.portable import make_portable
from logo_embed.networks.precision import TRUE_FLOAT32
from logo_embed.pictures.framing import Framing
from logo_embed.study.framed import FramedStudy
from logo_embed.study.names import count_of
from logo_embed.training.loop import DivergenceError
from logo_embed.training.trainer import Trainer

_log = logging.getLogger(__name__)

Outcomes = Iterator[dict[str, Outcome]]  # For each round, by the names that Candidate.views gives.

_BATCH = 256
_SECONDS_AROUND_A_RUN = 1.5  # To build the network, and to embed with it.
_SECONDS_FOR_FEATURES = 0.1  # Of the likeness model, for one drawing.


def train_candidates(
    candidates: list[Candidate],
    rounds: list[Round],
    framings: Mapping[Framing, FramedStudy],
    settings: Settings,
    cache: RunCache,
    weights: Path | None,
) -> tuple[dict[str, list[Outcome]], list[str]]:
    """Say how long it should take, then train and keep each run that is not in the cache.

    Gives each view's outcomes, round by round, and a note for each candidate whose training failed.
    The others go on without it.
    """
    finished = {
        candidate: {r.number: found for r in rounds if (found := cache.find(candidate, r))}
        for candidate in candidates
    }
    waiting = {
        candidate: missing
        for candidate in candidates
        if (missing := [r for r in rounds if r.number not in finished[candidate]])
    }
    total, left = len(candidates) * len(rounds), sum(map(len, waiting.values()))
    if left < total:
        _log.info(f"Keeping {count_of(total - left, 'finished run')} of {total:,}.")
    shared: dict[str, Any] = {"steps": settings.steps, "precision": settings.precision}
    trainers = {
        candidate: Trainer(candidate.spec, candidate.recipe, framings[candidate.framing], **shared)
        for candidate in waiting
        if not candidate.spec.pretrained
    }
    if left:
        minutes = max(1, round(_estimate_seconds(waiting, trainers) / 60))
        simulated = any(framed.study.simulated for framed in framings.values())
        _log.info(
            f"Expect about {count_of(minutes, 'minute')}: {count_of(left, 'run')} on "
            f"{rounds[0].split.trained.sum():,} {'simulated ' * simulated}drawings. "
            "If it is stopped, the same command carries on."
        )

    failures = []
    for candidate, missing in waiting.items():
        if candidate.spec.pretrained and weights:
            runs = _run_likeness(candidate, framings[candidate.framing], missing, weights)
        else:
            runs = _run_network(candidate, trainers.pop(candidate), missing, settings.runs)
        try:
            for round_, outcomes in zip(missing, runs, strict=True):
                cache.keep(candidate, round_, outcomes)
                finished[candidate][round_.number] = outcomes
        except DivergenceError as error:
            failures.append(f"{candidate.name} is left out, because a run failed. {error}")
            _log.warning(failures[-1])
            del finished[candidate]
    return {
        view: [by_round[r.number][view] for r in rounds]
        for candidate, by_round in finished.items()
        for view in candidate.views
    }, failures


def _estimate_seconds(
    waiting: Mapping[Candidate, list[Round]], trainers: Mapping[Candidate, Trainer]
) -> float:
    """Time a few steps of one network that learns brands, and of one that redraws pictures."""
    paces: dict[bool, float] = {}
    seconds = _SECONDS_AROUND_A_RUN * sum(map(len, waiting.values()))
    for candidate, rounds in waiting.items():
        kind, trained = candidate.spec.needs_brands, rounds[0].split.trained
        if candidate.spec.pretrained:
            seconds += _SECONDS_FOR_FEATURES * len(trained)
            continue
        if kind not in paces:
            with suppress(DivergenceError):  # Its first run will say so.
                paces[kind] = trainers[candidate].estimate_seconds(np.flatnonzero(trained))
        seconds += paces.get(kind, 0) * len(rounds)
    return seconds


def _run_network(
    candidate: Candidate, trainer: Trainer, rounds: Sequence[Round], runs: int
) -> Outcomes:
    """Train from scratch in each round, and embed in float32, as a saved version would."""
    trainer.warm_up(np.flatnonzero(rounds[0].split.trained))
    framed, kept = trainer.framed, "encoder" if "encoder" in trainer.networks else "model"
    network = make_portable(trainer.networks[kept])
    apply = tf.function(
        network, autograph=False, input_signature=[tf.TensorSpec(network.input_shape)]
    )
    for round_ in rounds:
        start, task = time.perf_counter(), f"{candidate.name} {round_.number}/{runs}"
        trainer.fit(np.flatnonzero(round_.split.trained), round_.seed, task)
        seconds = time.perf_counter() - start
        network.set_weights(trainer.networks[kept].get_weights())
        with TRUE_FLOAT32:
            values = np.concatenate(
                [
                    apply(pictures[first : first + _BATCH].astype("float32"))
                    for pictures in (framed.pictures, framed.references)
                    for first in range(0, len(pictures), _BATCH)
                ]
            )
        views = [values] if kept == "model" else _read_latents(values, round_.seed)
        count = len(framed.pictures)
        yield {
            name: Outcome.by_distance(framed, view[:count], view[count:], seconds)
            for name, view in zip(candidate.views, views, strict=False)
        }


def _run_likeness(
    candidate: Candidate, framed: FramedStudy, rounds: Sequence[Round], weights: Path
) -> Outcomes:
    """Learn from brands, as the networks do. Each run's time includes the pass that all share."""
    start = time.perf_counter()
    observed = observe(framed, load_network(weights, framed.framing.side, exact=False))
    shared = time.perf_counter() - start
    for round_ in rounds:
        start = time.perf_counter()
        grader, _ = learn_from_study(observed, round_.split.trained, "brands", round_.seed)
        appearance = grader.grade_as(framed.brands, observed.features, framed.blank)
        outcome = Outcome(
            drawings=grader.embed_all(observed.features),
            references=grader.embed(grader.references),
            likeness=grader.weigh(appearance, observed.fidelity, framed.brands),
        )
        yield {candidate.name: replace(outcome, seconds=shared + time.perf_counter() - start)}


def _read_latents(encoded: np.ndarray, seed: int) -> list[np.ndarray]:
    """A VAE's two embeddings: its mean, and a sample from around it."""
    mean, log_variance = np.split(encoded, 2, axis=1)
    noise = np.random.default_rng(seed).standard_normal(mean.shape, "float32")
    return [keras.utils.normalize(each) for each in (mean, mean + np.exp(log_variance / 2) * noise)]
