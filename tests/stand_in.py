"""Random weights in SigLIP's layout, a twelfth as wide, for tests that need no real ones.

Edges, hues and outlines still work, so grades are sensible, if worse.
"""

import numpy as np
import safetensors.numpy

from logo_embed.likeness.weights import list_shapes


def make_weights(width=64, seed=0):
    rng = np.random.default_rng(seed)

    def make(name, shape):
        spread = np.prod(shape[1:]) ** -0.5 if shape[1:] else 0.1
        if "out_proj" in name or "fc2" in name:
            spread /= 4
        is_scale = "norm" in name and name.endswith("weight")
        return rng.normal(is_scale, spread, shape).astype("float32")

    return {name: make(name, shape) for name, shape in list_shapes(width)}


def write_weights(folder, width=64):
    safetensors.numpy.save_file(make_weights(width), folder / "model.safetensors")
    return folder / "model.safetensors"
