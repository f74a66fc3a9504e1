"""Encoded pictures to pixels inside a served graph, as `pictures.decoding` does with Pillow."""

from collections.abc import Callable
from functools import partial

import tensorflow as tf

from logo_embed.exporting.formats.bmp import decode_bmp
from logo_embed.exporting.formats.exif import turn_upright
from logo_embed.exporting.formats.gif import decode_gif
from logo_embed.exporting.formats.headers import require
from logo_embed.exporting.formats.jpeg import decode_jpeg
from logo_embed.exporting.formats.png import decode_png
from logo_embed.pictures.decoding import DRAWING_SIDE, LARGEST_SIDE, WORKING_SIDE

# By the file's first bytes, as `tf.io.decode_image` loses rotation and some transparency.
# Each gives the pixels and the EXIF block.
_DECODERS: dict[bytes, Callable[[tf.Tensor], tuple[tf.Tensor, tf.Tensor]]] = {
    b"\x89PNG\r\n\x1a\n": decode_png,
    b"\xff\xd8\xff": decode_jpeg,
    b"GIF8": lambda encoded: (decode_gif(encoded), tf.constant("")),
    b"BM": lambda encoded: (decode_bmp(encoded), tf.constant("")),
}


def decode(encoded: tf.Tensor) -> tf.Tensor:
    """One PNG, JPEG, GIF or BMP as upright H×W×4 bytes. A large JPEG comes out partly shrunk.

    What would not be read as `read_picture` reads it fails, with a message that says what to send.
    """
    starts = tf.strings.substr(encoded, [0] * len(_DECODERS), [len(magic) for magic in _DECODERS])
    matches = tf.equal(starts, list(_DECODERS))
    encoded = require(
        encoded,
        tf.reduce_any(matches),
        "The picture is empty, or not a PNG, JPEG, GIF or BMP. Send it in one of those formats.",
    )
    branches = [partial(decoder, encoded) for decoder in _DECODERS.values()]
    rgba, exif = tf.switch_case(tf.argmax(matches, output_type=tf.int32), branches)
    return tf.ensure_shape(turn_upright(rgba, exif), (None, None, 4))


def shrink(rgba: tf.Tensor) -> tf.Tensor:
    """Average a large picture down by a whole factor. Clear pixels lend it no colour."""
    size = tf.shape(rgba)[:2]
    side = tf.reduce_max(size)

    def average() -> tf.Tensor:
        # Clear pixels fill up the boxes at the far edges, and are then left out of their means.
        box = tf.minimum(_choose_factor(rgba, side), size)
        spare = -size % box
        count = (size + spare) // box
        margins = tf.pad(tf.reshape(spare, (2, 1)), ((0, 1), (1, 0)))

        def mean(values: tf.Tensor) -> tf.Tensor:
            return tf.raw_ops.ResizeArea(images=[tf.pad(values, margins)], size=count)

        # In 16 bits, since a copy of a large scan in floats would take gigabytes.
        colour, alpha = tf.split(tf.cast(rgba, tf.uint16), (3, 1), axis=2)
        cover = mean(alpha)
        straight = [tf.math.divide_no_nan(mean(colour * alpha), cover)]
        straight.append(cover / mean(tf.ones_like(alpha)))
        return tf.cast(tf.squeeze(tf.concat(straight, 3), 0) + 0.5, tf.uint8)

    return tf.ensure_shape(
        tf.cond(side >= 2 * WORKING_SIDE, average, lambda: rgba), (None, None, 4)
    )


def _choose_factor(rgba: tf.Tensor, side: tf.Tensor) -> tf.Tensor:
    """What to shrink by. The drawing is whatever differs from the first pixel."""
    pixels = tf.bitcast(rgba, tf.int32)
    marks = tf.not_equal(pixels, pixels[0, 0])

    def span(marked: tf.Tensor) -> tf.Tensor:
        before, after = (tf.argmax(m, output_type=tf.int32) for m in (marked, marked[::-1]))
        return tf.size(marked) - before - after

    extent = tf.maximum(span(tf.reduce_any(marks, 0)), span(tf.reduce_any(marks, 1)))
    least = -(-side // LARGEST_SIDE)
    return tf.minimum(side // WORKING_SIDE, tf.maximum(extent // DRAWING_SIDE, least))
