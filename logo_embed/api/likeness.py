"""The step that `score` and `train --model likeness` share: a study's features."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from logo_embed.console import start_tensorflow
from logo_embed.runs.embedder import run_litert, run_litert_in_bulk
from logo_embed.study.arrays import FramedStudy
from logo_embed.study.rows import Rows

if TYPE_CHECKING:
    from logo_embed.exporting.portable import Exported


def extract_features(framed: FramedStudy, weights: Path) -> tuple["Exported", Rows, np.ndarray]:
    """The pretrained network, and what it gives for the drawings and for the references."""
    start_tensorflow()
    from logo_embed.exporting.features import export_features

    network = export_features(weights, framed.framing)
    return (
        network,
        run_litert_in_bulk(network.litert, framed.pictures),
        run_litert(network.litert, framed.references),
    )
