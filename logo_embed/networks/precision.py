"""Choose the arithmetic, and build networks under it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import keras
import tensorflow as tf


def choose_precision(asked: str) -> str:
    """What was asked for, or for "auto", bfloat16 where the device has it and float32 elsewhere."""
    if asked != "auto":
        return asked
    if gpus := tf.config.list_physical_devices("GPU"):
        details = tf.config.experimental.get_device_details(gpus[0])
        native = details.get("compute_capability", (0, 0)) >= (8, 0)
    else:
        # Emulated, it is several times slower than float32.
        processor = Path("/proc/cpuinfo")
        native = processor.exists() and "avx512_bf16" in processor.read_text()
    return "mixed_bfloat16" if native else "float32"


@contextmanager
def building_in(precision: str) -> Iterator[None]:
    """Layers made here use this precision. The caller's own setting comes back afterwards."""
    before = keras.config.dtype_policy()
    keras.config.set_dtype_policy(precision)
    try:
        yield
    finally:
        keras.config.set_dtype_policy(before)
