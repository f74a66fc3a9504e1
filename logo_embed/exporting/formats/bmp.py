"""Uncompressed BMP. TensorFlow's decoder ignores palettes, and takes a spare byte for alpha."""

import numpy as np
import tensorflow as tf

from logo_embed.exporting.formats.headers import Decoded, read_bytes, require, require_size, unpack

_FILE_HEADER = 14
# In these patterns \C is any byte. They ask for a Windows header, then a depth and a compression.
_PLAIN = r"[\x01\x04\x08\x18\x20]\x00\x00"
_MASKED = r"\x20\x00\x03"
_READABLE = rf"BM\C{{12}}[\x28\x34\x38\x40\x6c\x7c]\C{{13}}({_PLAIN}|{_MASKED})\C*"
# The masks that pick each byte of a pixel, and the empty one, which picks the opaque byte we add.
_MASKS = np.array([0xFF, 0xFF00, 0xFF0000, 0xFF000000, 0], "uint32").view("int32")
_BLUE_FIRST = _MASKS[[2, 1, 0, 4]]


def decode_bmp(encoded: tf.Tensor) -> Decoded:
    fields = unpack(encoded, 0, "<10x4I2xHI4x2I8x4I")
    start, header, width, upward, bits, masked, across, down, *masks = fields
    height = tf.abs(upward)
    stride = (width * bits + 31) // 32 * 4
    # Only the longer headers have a mask for alpha.
    masks[3] = tf.where(header >= 56, masks[3], 0)
    picks = tf.equal(tf.reshape(tf.where(masked > 0, tf.stack(masks), _BLUE_FIRST), (4, 1)), _MASKS)
    palette_at = header + _FILE_HEADER
    readable = (
        tf.strings.regex_full_match(encoded, _READABLE)
        & tf.reduce_all(tf.reduce_any(picks, axis=1))
        & (tf.minimum(width, height) > 0)
        & (start >= palette_at + tf.cast(bits <= 8, tf.int32))
    )
    message = "The BMP is cut off, damaged, compressed, or of 16 bits. Send the picture as a PNG."
    encoded = require_size(require(encoded, readable, message), [height, width])
    encoded = require(encoded, tf.strings.length(encoded) - start >= height * stride, message)
    rows = tf.io.decode_raw(tf.strings.substr(encoded, start, height * stride), tf.uint8)
    rows = tf.reshape(rows, (height, stride, 1))

    def look_up() -> tf.Tensor:
        shifts = tf.cast(tf.range(0, 8, tf.maximum(bits, 1)), tf.uint8)
        numbers = tf.bitwise.right_shift(tf.bitwise.left_shift(rows, shifts), tf.reduce_max(shifts))
        numbers = tf.slice(tf.reshape(numbers, (height, -1)), (0, 0), (-1, width))
        palette = tf.reshape(read_bytes(encoded, palette_at, 1024), (256, 4))
        return tf.gather(palette, tf.cast(numbers, tf.int32))

    def split() -> tf.Tensor:
        unpadded = tf.slice(rows, (0, 0, 0), (-1, width * bits // 8, 1))
        return tf.reshape(unpadded, (height, width, -1))

    stored = tf.pad(tf.cond(bits <= 8, look_up, split), ((0, 0), (0, 0), (0, 2)), "CONSTANT", 255)
    rgba = tf.gather(stored, tf.argmax(picks, axis=1), axis=2)
    rgba = tf.reverse(rgba, tf.range(tf.cast(upward > 0, tf.int32)))
    return Decoded(rgba, rgba, tf.constant(""), tf.stack([across, down]))
