"""Load a version's Keras network, which may be a stranger's, to export it again.

Keras's safe mode still builds layers that read files or run another SavedModel. So an archive is
opened only if all that it names is plain arithmetic.
"""

import json
import zipfile
from pathlib import Path
from typing import Any

import keras
import numpy as np

from logo_embed.errors import RunError
from logo_embed.likeness.grader import LearntGrader
from logo_embed.networks.portable import Exported, trace_network
from logo_embed.networks.precision import TRUE_FLOAT32
from logo_embed.networks.replay import replay
from logo_embed.runs.version import Version

_MEMBERS = ["config.json", "metadata.json", "model.weights.h5"]
_PARTS = {
    None: "__keras_tensor__ __tuple__ __slice__ __ellipsis__",
    "keras": "DTypePolicy",
    "keras.initializers": "Constant GlorotUniform Ones Zeros",
    "keras.layers": """
        Add AveragePooling2D BatchNormalization Concatenate Conv2D Conv2DTranspose Cropping2D Dense
        Dropout Flatten InputLayer MaxPooling2D Permute ReLU Rescaling Reshape UnitNormalization
        ZeroPadding2D""",
    "keras.src.models.functional": "Functional",
    "keras.src.ops.nn": "Relu",
    "keras.src.ops.numpy": "Add GetItem Max Mean Min Multiply Sqrt Square Subtract TrueDivide",
}


def check_archive(file: Path) -> None:
    """Raise RunError unless a .keras file holds only the layers that our networks are made of."""
    try:
        with zipfile.ZipFile(file) as archive:
            if sorted(archive.namelist()) != _MEMBERS:
                raise ValueError("its contents are not those of a saved network")
            json.loads(archive.read("config.json"), object_hook=_check_part)
    except (OSError, ValueError, TypeError, RuntimeError, zipfile.BadZipFile) as error:
        raise _refuse(file, error) from error


def reload_network(extras: Path, version: Version) -> Exported:
    """A version's network for TensorFlow, which must be the one that it runs through LiteRT.

    SigLIP is kept for LiteRT alone. The other networks have a .keras file.
    """
    replayed = isinstance(version.grader, LearntGrader) and version.grader.on_siglip
    file, side = extras / ("model.tflite" if replayed else "model.keras"), version.framing.side
    if not replayed:
        check_archive(file)
    probe = np.random.default_rng(0).integers(0, 256, (1, side, side, 3), "uint8")
    try:
        if replayed:
            exported = replay(version.litert)
        else:
            network = keras.saving.load_model(file, compile=False, safe_mode=True)
            exported = Exported(network, trace_network(network), version.litert)
        with TRUE_FLOAT32:
            features = exported.traced(keras.ops.cast(probe, "float32"))
        if not np.allclose(features, version.features(probe), atol=1e-3):
            raise ValueError("it differs from what LiteRT runs")
    # Keras, HDF5 and TensorFlow each have their own errors for a damaged file.
    except Exception as error:
        raise _refuse(file, error) from error
    return exported


def _check_part(part: dict[str, Any]) -> dict[str, Any]:
    if part.keys() & {"module", "class_name", "registered_name"}:
        name = part.get("class_name")
        known = name in _PARTS.get(part.get("module"), "").split()
        if not known or part.get("registered_name") not in (None, name):
            raise ValueError(f"it asks for {name!r}, which logo-embed does not use")
    return part


def _refuse(file: Path, error: Exception) -> RunError:
    cause = " ".join(str(error).split())[:200]
    return RunError(
        f"{file}: the network is damaged or was altered ({cause}). "
        "Copy the version again, or train another."
    )
