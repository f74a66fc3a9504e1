"""Run the `likeness` model's network: on a GPU if there is one, and on each picture only once."""

import shutil
import sys
from collections.abc import Callable
from functools import partial

import numpy as np

from logo_embed import cache
from logo_embed.arrays import LargeArray, allocate, chunk_slices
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
        with progress_bar("Embedding", len(pictures), delay=3) as bar:
            for rows in chunk_slices(len(pictures), _AT_ONCE):
                part = pictures[rows]
                keys = [digest(self._name, picture) for picture in part]
                values = cache.remember_each(keys, partial(self._describe, part))
                features[rows] = np.frombuffer(b"".join(values), "float32").reshape(-1, self.size)
                bar.update(len(part))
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
