"""Read the numbers in a file's headers inside a graph, and refuse a file on what they say."""

import struct
from typing import NamedTuple

import numpy as np
import tensorflow as tf

# Fewer than are read locally: a server decodes several pictures at once.
MAX_SERVED_PIXELS = 64_000_000


class Decoded(NamedTuple):
    """What a format's decoder gives."""

    rgba: tf.Tensor  # H×W×4 bytes.
    corner: tf.Tensor  # The same, or at least their top left, at full size.
    exif: tf.Tensor  # The block, and perhaps the rest of the file.
    resolution: tf.Tensor  # Across and down, in any unit. Zeros if the file has none.


def read_bytes(encoded: tf.Tensor, start: tf.Tensor | int, count: int) -> tf.Tensor:
    """`count` bytes as uint8, with zeros for those past the end."""
    if not isinstance(start, int):
        start = tf.minimum(start, tf.strings.length(encoded))
    return tf.io.decode_raw(tf.strings.substr(encoded, start, count), tf.uint8, fixed_length=count)


def place_values(layout: str) -> np.ndarray:
    """What each byte of a `struct` layout is worth to each of its fields, as bytes × fields."""
    ones = np.eye(struct.calcsize(layout), dtype="uint8")
    return np.array([struct.unpack(layout, one.tobytes()) for one in ones], "int32")


def unpack(encoded: tf.Tensor, start: tf.Tensor | int, layout: str) -> list[tf.Tensor]:
    """Like `struct.unpack_from`. A field of four bytes comes out signed.

    For several files, `start` is 0 and each field has a value for each file.
    """
    values = place_values(layout)
    octets = tf.cast(read_bytes(encoded, start, len(values)), tf.int32)
    fields = tf.reduce_sum(tf.expand_dims(octets, -1) * values, axis=-2)
    return tf.unstack(fields, values.shape[1], axis=-1)


def require(encoded: tf.Tensor, condition: tf.Tensor, message: str) -> tf.Tensor:
    """The same bytes, which reach no decoder unless the condition holds."""
    with tf.control_dependencies([tf.debugging.Assert(condition, [message])]):
        return tf.identity(encoded)


def require_size(encoded: tf.Tensor, size: tf.Tensor | list[tf.Tensor]) -> tf.Tensor:
    """The same bytes, if a picture of this height and width is within the limit."""
    message = f"The picture has more than {MAX_SERVED_PIXELS:,} pixels. Send a smaller copy."
    pixels = tf.abs(tf.reduce_prod(tf.cast(size, tf.float64)))
    return require(encoded, pixels <= MAX_SERVED_PIXELS, message)


def require_drawn_start(rgba: tf.Tensor, animated: tf.Tensor) -> tf.Tensor:
    """The same pixels, unless they are the empty canvas on which an animation starts."""
    pixels = tf.bitcast(rgba, tf.int32)
    message = "The animation starts on an empty canvas. Send the finished drawing as a PNG."
    return require(rgba, ~animated | (tf.reduce_min(pixels) < tf.reduce_max(pixels)), message)
