"""Choose the arithmetic, and build networks under it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import keras
import tensorflow as tf

from logo_embed.process import SharedSetting


def choose_precision(asked: str) -> str:
    """What was asked for, or for "auto", the fastest that every device has hardware for."""
    if asked != "auto":
        return asked
    if gpus := tf.config.get_visible_devices("GPU"):
        details = map(tf.config.experimental.get_device_details, gpus)
        oldest = min(each.get("compute_capability") or (0, 0) for each in details)
        if oldest >= (8, 0):
            return "mixed_bfloat16"
        return "mixed_float16" if oldest >= (7, 0) else "float32"
    # Emulated, bfloat16 is several times slower than float32.
    processor = Path("/proc/cpuinfo")
    native = processor.exists() and "avx512_bf16" in processor.read_text()
    return "mixed_bfloat16" if native else "float32"


@contextmanager
def _turn_off_tf32() -> Iterator[None]:
    before = tf.config.experimental.tensor_float_32_execution_enabled()
    tf.config.experimental.enable_tensor_float_32_execution(False)
    try:
        yield
    finally:
        tf.config.experimental.enable_tensor_float_32_execution(before)


# From Ampere on, a GPU multiplies float32 with 10 bits of mantissa unless told otherwise. That is
# too few for Muon's iteration, and for the distances between embeddings.
TRUE_FLOAT32 = SharedSetting(_turn_off_tf32)


@contextmanager
def building_in(precision: str) -> Iterator[None]:
    """Layers made here use this precision. The caller's own setting comes back afterwards."""
    before = keras.config.dtype_policy()
    keras.config.set_dtype_policy(precision)
    try:
        yield
    finally:
        keras.config.set_dtype_policy(before)
