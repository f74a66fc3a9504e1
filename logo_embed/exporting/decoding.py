"""Encoded pictures to pixels inside a served graph, as `study.pictures` does with Pillow."""

import tensorflow as tf

from logo_embed.study.pictures import WORKING_SIDE

_EXIF_REACH = 2**16
# The orientation entry, up to its value, as big-endian and little-endian cameras write it.
_ORIENTATION_ENTRIES = (b"\x01\x12\0\3\0\0\0\1\0", b"\x12\x01\3\0\1\0\0\0")


def decode(encoded: tf.Tensor) -> tf.Tensor:
    """One PNG, JPEG, GIF or BMP as upright H×W×4 bytes."""
    # Asked for four channels, TensorFlow gives a blank for a PNG with a small palette.
    pixels = tf.io.decode_image(encoded, channels=0, expand_animations=False)
    # Grey, grey and alpha, RGB or RGBA, with an opaque channel added for those that lack one.
    layouts = tf.constant([[0, 0, 0, 1], [0, 0, 0, 1], [0, 1, 2, 3], [0, 1, 2, 3]])
    padded = tf.pad(pixels, ((0, 0), (0, 0), (0, 1)), constant_values=255)
    rgba = tf.gather(padded, layouts[tf.shape(pixels)[2] - 1], axis=2)
    return _turn_upright(tf.ensure_shape(rgba, (None, None, 4)), _orientation(encoded))


def shrink(rgba: tf.Tensor) -> tf.Tensor:
    """Average a large picture down by a whole factor. Clear pixels lend it no colour."""
    size = tf.shape(rgba)[:2]
    factor = tf.reduce_max(size) // WORKING_SIDE

    def average() -> tf.Tensor:
        colour, alpha = tf.split(tf.cast(rgba, tf.float32), (3, 1), axis=2)
        small = tf.image.resize(tf.concat([colour * alpha, alpha], 2), -(-size // factor), "area")
        colour, alpha = tf.split(small, (3, 1), axis=2)
        straight = tf.concat([tf.math.divide_no_nan(colour, alpha), alpha], 2)
        return tf.saturate_cast(straight + 0.5, tf.uint8)

    return tf.cond(factor > 1, average, lambda: rgba)


def _orientation(encoded: tf.Tensor) -> tf.Tensor:
    """The first EXIF orientation in the file, from 1 to 8. TensorFlow's decoders ignore it."""
    head = tf.strings.substr(encoded, 0, _EXIF_REACH)
    starts = tf.range(tf.strings.length(head))
    found = tf.zeros_like(starts)
    for entry in _ORIENTATION_ENTRIES:
        # Matched as the entry and its value together, so that the end of the file needs no care.
        windows = tf.strings.substr(head, starts, tf.fill(tf.shape(starts), len(entry) + 1))
        choices = tf.constant([entry + bytes([value]) for value in range(1, 9)])
        found += tf.reduce_sum(tf.cast(windows[:, None] == choices, tf.int32) * tf.range(1, 9), 1)
    return tf.concat([found[found > 0], [1]], 0)[0]


def _turn_upright(pixels: tf.Tensor, orientation: tf.Tensor) -> tf.Tensor:
    pixels = tf.cond(orientation > 4, lambda: tf.transpose(pixels, (1, 0, 2)), lambda: pixels)
    flips = tf.constant([[0, 0], [0, 1], [1, 1], [1, 0]], tf.int32)[(orientation - 1) % 4]
    return tf.reverse(pixels, tf.where(flips > 0)[:, 0])
