"""EXIF orientation and resolution, which no library reads inside a graph."""

import numpy as np
import tensorflow as tf

from logo_embed.exporting.formats.headers import place_values, read_bytes

_ORIENTATION, _RESOLUTIONS = 0x0112, [[0x011A], [0x011B]]
_LONG = 4
_MOST_ENTRIES = 2**16 // 12
# For no orientation and for each of the eight: the order of the axes, and then which to reverse.
_AXES = [(0, 1, 2)] * 5 + [(1, 0, 2)] * 4
_FLIPS = np.array([(0, 0), *[(0, 0), (0, 1), (1, 1), (1, 0)] * 2], bool)


def turn_upright(pixels: tf.Tensor, orientation: tf.Tensor) -> tf.Tensor:
    """Turn H×W×C pixels as an orientation says."""
    turned = tf.transpose(pixels, tf.gather(_AXES, orientation))
    return tf.reverse(turned, tf.reshape(tf.where(tf.gather(_FLIPS, orientation)), [-1]))


def read_exif(exif: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """The orientation, from 1 to 8 or else 0, and the resolutions across and down, or else 0.

    Only the first directory counts: the second describes the thumbnail.
    """
    exif = tf.where(tf.strings.regex_full_match(exif, r"(II\*\x00|MM\x00\*)\C*"), exif, "")
    big_endian = tf.equal(tf.strings.substr(exif, 0, 2), "MM")

    def read(start: tf.Tensor | int, layout: str, records: int = 1) -> list[tf.Tensor]:
        little, big = place_values(f"<{layout}"), place_values(f">{layout}")
        octets = tf.cast(read_bytes(exif, start, records * len(big)), tf.int32)
        fields = tf.matmul(tf.reshape(octets, (records, -1)), tf.where(big_endian, big, little))
        return tf.unstack(fields if records > 1 else tf.squeeze(fields, 0), big.shape[1], axis=-1)

    directory = tf.abs(read(0, "4xI")[0])
    (count,) = read(directory, "H")
    tag, kind, first, second = read(directory + 2, "HH4xHH", _MOST_ENTRIES)
    # The value should take two bytes, but some cameras give it four.
    value = tf.where(tf.equal(kind, _LONG), first + second, first)
    tag = tf.where(tf.range(_MOST_ENTRIES) < count, tag, 0)
    orientation = tf.reduce_max(tf.where(tf.equal(tag, _ORIENTATION) & (value <= 8), value, 0))
    # A fraction lies elsewhere in the block, and the entry says where.
    place = tf.where(big_endian, first * 2**16 + second, second * 2**16 + first)
    places = tf.reduce_max(tf.where(tf.equal(tag, _RESOLUTIONS), place, 0), axis=1)
    fractions = tf.stack([read(at, "II") for at in tf.unstack(places)])
    above, below = tf.unstack(tf.cast(tf.cast(fractions, tf.uint32), tf.float32), axis=1)
    return orientation, tf.where(places > 0, above / below, 0.0)
