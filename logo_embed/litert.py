"""Run a network through LiteRT, which starts in a fraction of TensorFlow's time."""

from concurrent.futures import ThreadPoolExecutor
from queue import SimpleQueue

from ai_edge_litert.interpreter import Interpreter

from logo_embed.arrays import LargeArray, allocate, chunk_slices
from logo_embed.console import progress_bar
from logo_embed.process import muted
from logo_embed.workers import count_workers

_BATCH = 16
_WORTH_A_WORKER = 256  # Pictures. Each worker starts by making its own copy of the weights.
# A network of this many bytes is busy enough with two pictures, and too large to copy often.
_HEAVY = 50_000_000


class LiteNetwork:
    """A network in LiteRT's format, made ready for `count` framed pictures in all."""

    def __init__(self, litert: bytes, count: int) -> None:
        heavy = len(litert) > _HEAVY
        self._batch = max(1, min(2 if heavy else _BATCH, count))
        # A batch for each core beats cores that share one, and spin while they wait for each other.
        cores = count_workers(max(count, 8) if heavy else count)
        wanted = min(count // _BATCH, 2) if heavy else count // _WORTH_A_WORKER
        self._workers = max(1, min(cores, wanted))
        self._idle: SimpleQueue[Interpreter] = SimpleQueue()
        with muted():
            for _ in range(self._workers):
                worker = Interpreter(model_content=litert, num_threads=cores // self._workers)
                (given,), (result,) = worker.get_input_details(), worker.get_output_details()
                worker.resize_tensor_input(given["index"], (self._batch, *given["shape"][1:]))
                worker.allocate_tensors()
                self._idle.put(worker)
        self._given, self._result = given["index"], result["index"]
        self._width = int(result["shape"][1])

    def __call__(self, pictures: LargeArray, task: str | None = "Embedding") -> LargeArray:
        """Its N×D output. `task` names the progress bar."""
        outputs = allocate((len(pictures), self._width), "float32")

        def run_batch(rows: slice) -> int:
            batch, worker = pictures[rows], self._idle.get()
            try:
                # A short last batch runs beside whatever is left in the tensor.
                worker.tensor(self._given)()[: len(batch)] = batch
                worker.invoke()
                outputs[rows] = worker.get_tensor(self._result)[: len(batch)]
            finally:
                self._idle.put(worker)
            return len(batch)

        with (
            ThreadPoolExecutor(self._workers) as pool,
            progress_bar(task, len(pictures), delay=3) as bar,
        ):
            for count in pool.map(run_batch, chunk_slices(len(pictures), self._batch)):
                bar.update(count)
        return outputs


def run_litert(litert: bytes, pictures: LargeArray) -> LargeArray:
    """The N×D output of a network for N framed pictures."""
    return LiteNetwork(litert, len(pictures))(pictures)


def measure_litert(litert: bytes) -> tuple[int, int]:
    """The side of the pictures that a network takes, and how many values it gives."""
    interpreter = Interpreter(model_content=litert)
    (given,), (result,) = interpreter.get_input_details(), interpreter.get_output_details()
    return given["shape"][1], result["shape"][1]
