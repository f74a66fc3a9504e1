"""The step that `score` and `train --model likeness` share: a study's features."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from logo_embed.arrays import LargeArray
from logo_embed.console import start_tensorflow
from logo_embed.litert import run_litert, run_litert_in_bulk
from logo_embed.study.framed import FramedStudy

if TYPE_CHECKING:
    from logo_embed.networks.portable import Exported


def extract_features(
    framed: FramedStudy, weights: Path
) -> tuple["Exported", LargeArray, np.ndarray]:
    """The pretrained network, and what it gives for the drawings and for the references."""
    start_tensorflow()
    from logo_embed.likeness.network import export_features

    network = export_features(weights, framed.framing)
    return (
        network,
        run_litert_in_bulk(network.litert, framed.pictures),
        run_litert(network.litert, framed.references),
    )
