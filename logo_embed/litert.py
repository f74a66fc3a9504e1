"""Embed framed pictures through LiteRT, which starts in a fraction of TensorFlow's time."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from queue import SimpleQueue
from typing import TypeVar

import numpy as np
from ai_edge_litert.interpreter import Interpreter

from logo_embed.arrays import LargeArray, allocate
from logo_embed.console import muted, progress_bar
from logo_embed.workers import CORES

_Output = TypeVar("_Output", bound=LargeArray)

_BATCH = 16
_WORTH_A_WORKER = 256  # Pictures. Each worker starts by making its own copy of the weights.


def measure_litert(litert: bytes) -> tuple[int, int]:
    """The side of the pictures that a network takes, and how many values it gives."""
    interpreter = Interpreter(model_content=litert)
    (given,), (result,) = interpreter.get_input_details(), interpreter.get_output_details()
    return given["shape"][1], result["shape"][1]


def run_litert(litert: bytes, pictures: LargeArray) -> np.ndarray:
    """The N×D output of a network in LiteRT's format, for N framed pictures."""
    return _run(litert, pictures, np.empty)


def run_litert_in_bulk(litert: bytes, pictures: LargeArray) -> LargeArray:
    """The same, where the output may be too large for the memory."""
    return _run(litert, pictures, allocate)


def _run(
    litert: bytes, pictures: LargeArray, make: Callable[[tuple[int, int], str], _Output]
) -> _Output:
    batch = max(1, min(_BATCH, len(pictures)))
    # A batch for each core beats cores that share a batch, and spin while they wait for each other.
    workers = max(1, min(CORES, len(pictures) // _WORTH_A_WORKER))
    idle: SimpleQueue[Interpreter] = SimpleQueue()
    with muted():
        for _ in range(workers):
            interpreter = Interpreter(model_content=litert, num_threads=CORES // workers)
            (given,), (result,) = interpreter.get_input_details(), interpreter.get_output_details()
            interpreter.resize_tensor_input(given["index"], (batch, *pictures.shape[1:]))
            interpreter.allocate_tensors()
            idle.put(interpreter)
    embeddings = make((len(pictures), int(result["shape"][1])), "float32")

    def run_batch(start: int) -> int:
        part, worker = pictures[start : start + batch], idle.get()
        try:
            # A short last batch runs beside whatever is left in the tensor.
            worker.tensor(given["index"])()[: len(part)] = part
            worker.invoke()
            embeddings[start : start + batch] = worker.get_tensor(result["index"])[: len(part)]
        finally:
            idle.put(worker)
        return len(part)

    with (
        ThreadPoolExecutor(workers) as pool,
        progress_bar("Embedding", len(pictures), delay=3) as bar,
    ):
        for count in pool.map(run_batch, range(0, len(pictures), batch)):
            bar.update(count)
    return embeddings
