"""What makes two trainings the same one: for resuming, and for machines that train together."""

import hashlib
import json
from importlib import metadata
from typing import TYPE_CHECKING, Any

import numpy as np

from logo_embed.errors import TrainingError
from logo_embed.study.arrays import FramedStudy

if TYPE_CHECKING:
    from logo_embed.training.devices import Devices

Job = dict[str, Any]  # Settings by the names that users know, and a hash of each part of the study.


def describe_job(framed: FramedStudy, **settings: Any) -> Job:
    """It goes by what the study holds, so the study may move."""
    parts = {
        "drawings": [framed.hashes],
        "brands": [np.array(framed.study.brands), framed.brands],
        "references": [framed.references, framed.reference_brands],
        "participants": [framed.groups],
        "ratings": [np.nan_to_num(framed.ratings, nan=np.inf)],
    }
    study = {
        name: hashlib.sha256(b"".join(array.tobytes() for array in arrays)).hexdigest()
        for name, arrays in parts.items()
    }
    options = {f"--{name.replace('_', '-')}": value for name, value in settings.items()}
    return {**options, "logo-embed": metadata.version("logo-embed"), "study": study}


def hash_job(job: Job) -> str:
    return hashlib.sha256(json.dumps(job, sort_keys=True).encode()).hexdigest()


def list_differences(one: Job, other: Job, wording: str) -> list[str]:
    """`wording` has places for a setting's two values, as in "was {} and is now {}"."""
    found = [
        f"{name} {wording.format(*map(_show, (one.get(name), other[name])))}"
        for name in other
        if name != "study" and one.get(name) != other[name]
    ]
    parts = [part for part, digest in other["study"].items() if one["study"].get(part) != digest]
    # One drawing more changes every later part too.
    return found + [f"the study's {part} differ" for part in parts[:1]]


def require_agreement(job: Job, devices: "Devices") -> None:
    """Raise TrainingError on every machine, unless all were given the same job."""
    if not devices.cluster:
        return
    import keras
    import tensorflow as tf

    own = job | {
        "the number of GPUs": len(tf.config.get_visible_devices("GPU")),
        "TensorFlow": tf.__version__,
        "Keras": keras.__version__,
        "NumPy": np.__version__,
    }
    first, *others = map(json.loads, devices.exchange(json.dumps(own).encode()))
    leader, *addresses = devices.cluster.addresses
    for address, other in zip(addresses, others, strict=True):
        if found := list_differences(first, other, "is {} on one and {} on the other"):
            raise TrainingError(
                f"{leader} and {address} cannot train together: {'; '.join(found)}. "
                "Give every machine the same study and the same command."
            )


def _show(value: object) -> str:
    return "left out" if value is None else str(value)
