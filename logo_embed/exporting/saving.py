"""Turn a trained model into a measured version on disk. Importing this imports TensorFlow."""

import errno
import os
import shutil
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field, replace
from importlib import metadata
from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from logo_embed.analysis.evaluation import Evaluation, TrainingDrawings
from logo_embed.arrays import LargeArray
from logo_embed.catalogue import Level
from logo_embed.errors import RunError
from logo_embed.exporting.reloading import check_archive, reload_network
from logo_embed.exporting.saved_model import write_saved_model
from logo_embed.grades import Grader
from logo_embed.networks.portable import Exported
from logo_embed.runs.applying import evaluate_version
from logo_embed.runs.nearness import set_thresholds
from logo_embed.runs.numbering import EXTRAS, add_version
from logo_embed.runs.version import HeldOut, Version, write_version
from logo_embed.study.framed import FramedStudy


@dataclass(frozen=True, kw_only=True)
class Learnt:
    """What training made, with its features for all of the study's drawings."""

    exported: Exported
    features: LargeArray
    grader: Grader | None  # None without references.
    level: Level
    record: Mapping[str, Any]
    other_networks: Mapping[str, keras.Model] = field(default_factory=dict)


def save_version(
    run: Path, model: str, learnt: Learnt, framed: FramedStudy, trained: np.ndarray
) -> tuple[Path, Evaluation]:
    """Add a version that trained on the marked drawings."""
    grader, names = learnt.grader, framed.study.brands
    embeddings = grader.embed_all(learnt.features) if grader else learnt.features[:]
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
        training_brands=names,
        held_out=HeldOut.choose(framed, learnt.features, trained, grader, names),
        record={},
    )
    evaluation = evaluate_version(version, framed, learnt.features)
    # The notes may name files, which a version never does.
    figures = asdict(replace(evaluation, notes=()))
    record = {**learnt.record, "libraries": _library_versions(), "figures": figures}

    def write(folder: Path) -> None:
        write_saved_model(folder, version, learnt.exported)
        write_version(set_thresholds(replace(version, record=record)), folder)
        for name, network in {"model": learnt.exported.network, **learnt.other_networks}.items():
            network.save(folder / EXTRAS / f"{name}.keras")

    return _add(run, write), evaluation


def save_again(run: Path, source: Path, version: Version) -> Path:
    """Add a version with the networks of `source`, whose own SavedModel is never opened."""
    exported = reload_network(source / EXTRAS / "model.keras", version)
    archives = list((source / EXTRAS).glob("*.keras"))
    for archive in archives:
        check_archive(archive)

    def write(folder: Path) -> None:
        write_saved_model(folder, version, exported)
        write_version(set_thresholds(version), folder)
        for archive in archives:
            shutil.copyfile(archive, folder / EXTRAS / archive.name)

    return _add(run, write)


def _add(run: Path, write: Callable[[Path], None]) -> Path:
    try:
        return add_version(run, write)
    except (OSError, tf.errors.OpError) as error:
        # TensorFlow and HDF5 give the system's reason only within a text of their own.
        cause = " ".join(str(error).split())
        if any(os.strerror(code) in cause for code in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)):
            problem = "there is no room on the disk for the version. Free some, and try again"
        else:
            problem = f"the version could not be saved ({cause})"
        raise RunError(f"{run}: {problem}. Earlier versions are untouched.") from error


def _grade_by_mean_drawing(training: TrainingDrawings) -> Grader:
    """With no references, each brand's mean drawing stands in, so a server can name brands."""
    sums = np.zeros((training.brands.max() + 1, training.embeddings.shape[1]), "float32")
    np.add.at(sums, training.brands, training.embeddings)
    return Grader(references=keras.utils.normalize(sums), brands=np.arange(len(sums)))


def _library_versions() -> dict[str, str]:
    installed = ("logo-embed", "keras", "ai-edge-litert", "numpy", "pillow")
    return {"tensorflow": tf.__version__} | {name: metadata.version(name) for name in installed}
