"""Run the `likeness` model's network: on a GPU if there is one, and on each picture only once."""

import shutil
import sys
from collections.abc import Callable
from functools import partial
from itertools import batched

import numpy as np

from logo_embed import cache
from logo_embed.arrays import LargeArray, allocate
from logo_embed.console import progress_bar
from logo_embed.litert import LiteNetwork, measure_litert
from logo_embed.process import start_tensorflow
from logo_embed.provenance import digest

Describe = Callable[[LargeArray], LargeArray]  # From N framed pictures to their N×D features.

_AT_ONCE = 64  # Pictures. Their features are kept as they come, so a stopped call loses few.


class Describer:
    """Gives framed pictures' features, from the user's cache where it has them."""

    def __init__(self, litert: bytes) -> None:
        self.litert, self._name = litert, digest(litert)
        _, self.size = measure_litert(litert)
        self._run: Callable[[np.ndarray], LargeArray] | None = None

    def __call__(self, pictures: LargeArray) -> LargeArray:
        features = allocate((len(pictures), self.size), "float32")
        keys = [digest(self._name, pictures[row]) for row in range(len(pictures))]

        def put(row: int, value: bytes) -> None:
            features[row : row + 1] = np.frombuffer(value, "float32")[None]

        # New pictures lie scattered among the rest, and are gathered so that every batch is full.
        new = []
        for row, kept in enumerate(cache.look_up(keys)):
            if kept is None:
                new.append(row)
            else:
                put(row, kept)
        with progress_bar("Embedding", len(new), delay=3) as bar:
            for rows in map(list, batched(new, _AT_ONCE, strict=False)):
                describe = partial(self._describe, pictures[np.array(rows)])
                made = cache.remember_each([keys[row] for row in rows], describe)
                for row, value in zip(rows, made, strict=True):
                    put(row, value)
                bar.update(len(rows))
        return features

    def _describe(self, pictures: np.ndarray, rows: list[int]) -> list[bytes]:
        self._run = self._run or _start(self.litert)
        return [each.tobytes() for each in self._run(pictures[rows])[:]]


def _start(litert: bytes) -> Callable[[np.ndarray], LargeArray]:
    if not has_gpu():
        network = LiteNetwork(litert, _AT_ONCE)
        return lambda pictures: network(pictures, task=None)

    from logo_embed.networks.precision import TRUE_FLOAT32
    from logo_embed.networks.replay import replay

    replayed = replay(litert)

    def run(pictures: np.ndarray) -> np.ndarray:
        with TRUE_FLOAT32:
            return replayed.traced(pictures.astype("float32")).numpy()

    return run


def has_gpu() -> bool:
    """Whether TensorFlow can use one. It is slow to start, so it is asked only beside a driver."""
    if sys.platform != "linux" or not shutil.which("nvidia-smi"):
        return False
    start_tensorflow()
    import tensorflow as tf

    return bool(tf.config.get_visible_devices("GPU"))
