"""Turn a trained model into a measured version on disk. Importing this imports TensorFlow."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from importlib import metadata
from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from logo_embed.catalogue import Level
from logo_embed.errors import RunError
from logo_embed.exporting.portable import Exported
from logo_embed.exporting.saved_model import write_saved_model
from logo_embed.grading.evaluation import Evaluation, TrainingDrawings
from logo_embed.grading.grader import Grader
from logo_embed.runs.applying import evaluate_version
from logo_embed.runs.folders import EXTRAS, add_version
from logo_embed.runs.version import Version, write_version
from logo_embed.study.arrays import FramedStudy


@dataclass(frozen=True, kw_only=True)
class Learnt:
    """What training made, with its features for all of the study's drawings."""

    exported: Exported
    features: np.ndarray
    grader: Grader | None  # None without references.
    level: Level
    record: Mapping[str, Any]
    other_networks: Mapping[str, keras.Model] = field(default_factory=dict)


def save_version(
    run: Path, model: str, learnt: Learnt, framed: FramedStudy, trained: np.ndarray
) -> tuple[Path, Evaluation]:
    """Add a version that trained on the marked drawings."""
    grader, names = learnt.grader, framed.study.brands
    embeddings = grader.embed(learnt.features) if grader else learnt.features
    training = TrainingDrawings.choose(framed, embeddings, trained)
    if grader is None:
        places, brands = np.unique(training.brands, return_inverse=True)
        names, training = tuple(names[i] for i in places), replace(training, brands=brands)
        grader = _grade_by_mean_drawing(training)
    version = Version(
        model=model,
        level=learnt.level,
        simulated=framed.study.simulated,
        brands=names,
        framing=framed.framing,
        litert=learnt.exported.litert,
        grader=grader,
        training=training,
        record={},
    )
    evaluation = evaluate_version(version, framed, learnt.features)
    record = {**learnt.record, "libraries": _library_versions(), "figures": asdict(evaluation)}

    def write(folder: Path) -> None:
        write_saved_model(folder, version, learnt.exported)
        write_version(replace(version, record=record), folder)
        for name, network in {"model": learnt.exported.network, **learnt.other_networks}.items():
            network.save(folder / EXTRAS / f"{name}.keras")

    try:
        return add_version(run, write), evaluation
    except (OSError, tf.errors.OpError) as error:
        cause = " ".join(str(error).split())
        raise RunError(f"{run}: the version could not be saved ({cause}).") from error


def _grade_by_mean_drawing(training: TrainingDrawings) -> Grader:
    """With no references, each brand's mean drawing stands in, so a server can name brands."""
    sums = np.zeros((training.brands.max() + 1, training.embeddings.shape[1]), "float32")
    np.add.at(sums, training.brands, training.embeddings)
    return Grader(references=keras.utils.normalize(sums), brands=np.arange(len(sums)))


def _library_versions() -> dict[str, str]:
    installed = ("logo-embed", "keras", "ai-edge-litert", "numpy", "pillow")
    return {"tensorflow": tf.__version__} | {name: metadata.version(name) for name in installed}
