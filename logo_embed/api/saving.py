"""Turn trained networks into a measured version on disk. Importing this imports TensorFlow."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from importlib import metadata
from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from logo_embed.api.evaluating import Evaluation, evaluate_version
from logo_embed.errors import RunError
from logo_embed.exporting.portable import convert_to_litert, make_portable, trace
from logo_embed.exporting.saved_model import write_saved_model
from logo_embed.grading.grader import Grader
from logo_embed.runs.embedder import embed_framed
from logo_embed.runs.folders import EXTRAS, add_version
from logo_embed.runs.version import TrainingDrawings, Version, write_version
from logo_embed.study.arrays import FramedStudy


def save_version(
    run: Path,
    model: str,
    networks: Mapping[str, keras.Model],
    framed: FramedStudy,
    rows: np.ndarray,
    record: Mapping[str, Any],
) -> tuple[Path, Evaluation]:
    """Add a version that trained on `rows`. Its figures come from the copy that `embed` uses."""
    networks = {name: make_portable(network) for name, network in networks.items()}
    traced = trace(networks["model"])
    litert = convert_to_litert(traced)
    embeddings = embed_framed(litert, framed.pictures)

    if len(framed.references):
        names, brands = framed.study.brands, framed.brands[rows]
        references = embed_framed(litert, framed.references)
        grader = Grader(references=references, brands=framed.reference_brands)
    else:
        places, brands = np.unique(framed.brands[rows], return_inverse=True)
        names = tuple(framed.study.brands[place] for place in places)
        grader = _grade_by_mean_drawing(embeddings[rows], brands)
    version = Version(
        model=model,
        simulated=framed.study.simulated,
        brands=names,
        framing=framed.framing,
        litert=litert,
        grader=grader,
        training=TrainingDrawings(
            hashes=framed.hashes[rows], embeddings=embeddings[rows], brands=brands
        ),
        record=record,
    )
    evaluation = evaluate_version(version, framed, embeddings)
    record = {**record, "libraries": _library_versions(), "figures": asdict(evaluation)}

    def write(folder: Path) -> None:
        write_saved_model(folder, version, networks["model"], traced)
        write_version(replace(version, record=record), folder)
        for name, network in networks.items():
            network.save(folder / EXTRAS / f"{name}.keras")

    try:
        return add_version(run, write), evaluation
    except (OSError, tf.errors.OpError) as error:
        cause = " ".join(str(error).split())
        raise RunError(f"{run}: the version could not be saved ({cause}).") from error


def _grade_by_mean_drawing(embeddings: np.ndarray, brands: np.ndarray) -> Grader:
    """With no references, each brand's mean drawing stands in, so a server can name brands."""
    sums = np.zeros((brands.max() + 1, embeddings.shape[1]), "float32")
    np.add.at(sums, brands, embeddings)
    return Grader(references=keras.utils.normalize(sums), brands=np.arange(len(sums)))


def _library_versions() -> dict[str, str]:
    installed = ("logo-embed", "keras", "ai-edge-litert", "numpy", "pillow")
    return {"tensorflow": tf.__version__} | {name: metadata.version(name) for name in installed}
