"""The `likeness` model's network, ready to run and to save."""

from functools import lru_cache
from pathlib import Path

import safetensors.numpy

from logo_embed.errors import RunError
from logo_embed.exporting.portable import Exported, export
from logo_embed.networks.features import build_features
from logo_embed.networks.precision import building_in
from logo_embed.runs.pretrained import ADVICE
from logo_embed.study.framing import Framing


@lru_cache(maxsize=2)
def export_features(weights: Path, framing: Framing) -> Exported:
    """Build the network on a file of pretrained weights."""
    try:
        with building_in("float32"):
            arrays = safetensors.numpy.load_file(weights)
            network = build_features(arrays, side=framing.side, colour=framing.colour)
    except (safetensors.SafetensorError, KeyError, ValueError, TypeError) as error:
        raise RunError(f"{weights}: these are not a ResNet-50's weights. {ADVICE}") from error
    return export(network)
