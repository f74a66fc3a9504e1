"""A study's pictures as the features that the `likeness` model learns from and grades."""

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from logo_embed.arrays import LargeArray
from logo_embed.litert import run_litert
from logo_embed.process import start_tensorflow
from logo_embed.study.framed import FramedStudy

if TYPE_CHECKING:
    from logo_embed.networks.portable import Exported


class Features(NamedTuple):
    network: "Exported"
    drawings: LargeArray
    references: np.ndarray


def extract_features(framed: FramedStudy, weights: Path) -> Features:
    start_tensorflow()
    from logo_embed.likeness.network import export_features

    network = export_features(weights, framed.framing)
    drawings = run_litert(network.litert, framed.pictures)
    return Features(network, drawings, run_litert(network.litert, framed.references)[:])
