"""Embed framed pictures through LiteRT, which starts in a fraction of TensorFlow's time."""

import os

import numpy as np
from ai_edge_litert.interpreter import Interpreter

from logo_embed.console import muted, progress_bar

_BATCH = 16


def measure_litert(litert: bytes) -> tuple[int, int]:
    """The side of the pictures that a network takes, and how many values it gives."""
    interpreter = Interpreter(model_content=litert)
    (given,), (result,) = interpreter.get_input_details(), interpreter.get_output_details()
    return given["shape"][1], result["shape"][1]


def run_litert(litert: bytes, pictures: np.ndarray) -> np.ndarray:
    """The N×D output of a network in LiteRT's format, for N framed pictures."""
    batch = max(1, min(_BATCH, len(pictures)))
    with muted():
        interpreter = Interpreter(model_content=litert, num_threads=min(os.cpu_count() or 1, 8))
        (given,), (result,) = interpreter.get_input_details(), interpreter.get_output_details()
        interpreter.resize_tensor_input(given["index"], (batch, *pictures.shape[1:]))
        interpreter.allocate_tensors()
    embeddings = np.empty((len(pictures), result["shape"][1]), "float32")
    with progress_bar("Embedding", len(pictures), delay=3) as bar:
        for start in range(0, len(pictures), batch):
            part = pictures[start : start + batch]
            # A short last batch runs beside what is left of the one before.
            interpreter.tensor(given["index"])()[: len(part)] = part
            interpreter.invoke()
            embeddings[start : start + batch] = interpreter.get_tensor(result["index"])[: len(part)]
            bar.update(len(part))
    return embeddings
