"""What a version keeps beside its SavedModel. None of it is code, or names a file or a person."""

import hashlib
import json
import zipfile
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from logo_embed.catalogue import Level
from logo_embed.errors import RunError
from logo_embed.grading.evaluation import TrainingDrawings
from logo_embed.grading.grader import Grader, LearntGrader
from logo_embed.runs.embedder import run_litert
from logo_embed.runs.folders import EXTRAS, find_version
from logo_embed.study.framing import Framing

FORMAT = 1


@dataclass(frozen=True, kw_only=True)
class Version:
    """A trained model, ready to embed and grade without TensorFlow.

    `record` says how it came about: settings, library versions, history and figures.
    """

    model: str
    level: Level  # What it learnt from.
    simulated: bool
    brands: tuple[str, ...]
    framing: Framing
    litert: bytes
    grader: Grader
    training: TrainingDrawings
    record: Mapping[str, Any]

    def features(self, framed: np.ndarray) -> np.ndarray:
        """What the network gives for pictures framed by `framing`, and the grader takes."""
        return run_litert(self.litert, framed)


def write_version(version: Version, folder: Path) -> None:
    """Write everything but the SavedModel and the Keras models."""
    extras = folder / EXTRAS
    (extras / "model.tflite").write_bytes(version.litert)
    np.savez(extras / "embeddings.npz", **vars(version.training))
    np.savez(extras / "grader.npz", **vars(version.grader))
    described = {
        "format": FORMAT,
        "model": version.model,
        "learnt_from": version.level,
        "simulated": version.simulated,
        "brands": version.brands,
        "framing": asdict(version.framing),
        "litert_sha256": hashlib.sha256(version.litert).hexdigest(),
        **version.record,
    }
    (extras / "run.json").write_text(json.dumps(described, indent=2) + "\n", encoding="utf-8")


def read_version(run: Path) -> Version:
    """Open a version, or a run's newest. Raises RunError if it is damaged or of a newer format."""
    folder = find_version(run)
    try:
        return _read(folder / EXTRAS)
    except (OSError, ValueError, LookupError, TypeError, EOFError, zipfile.BadZipFile) as error:
        raise RunError(
            f"{folder}: the version is damaged ({error}). Copy it again, or train another."
        ) from error


def _read(extras: Path) -> Version:
    record = dict(json.loads((extras / "run.json").read_bytes()))
    if record.pop("format") > FORMAT:
        raise RunError(
            f"{extras.parent}: a newer logo-embed wrote this version. Upgrade to use it."
        )
    litert = (extras / "model.tflite").read_bytes()
    # LiteRT would run damaged weights without complaint.
    if hashlib.sha256(litert).hexdigest() != record.pop("litert_sha256"):
        raise ValueError("model.tflite has changed")
    with np.load(extras / "embeddings.npz") as training, np.load(extras / "grader.npz") as grader:
        return Version(
            model=record.pop("model"),
            level=record.pop("learnt_from"),
            simulated=record.pop("simulated"),
            brands=tuple(record.pop("brands")),
            framing=Framing(**record.pop("framing")),
            litert=litert,
            grader=(LearntGrader if "templates" in grader else Grader)(**grader),
            training=TrainingDrawings(**training),
            record=record,
        )
