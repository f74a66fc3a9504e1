"""Encoded pictures to pixels inside a served graph, as `pictures.decoding` does with Pillow."""

from collections.abc import Callable
from functools import partial

import tensorflow as tf

from logo_embed.exporting.formats.bmp import decode_bmp
from logo_embed.exporting.formats.exif import read_exif, turn_upright
from logo_embed.exporting.formats.gif import decode_gif
from logo_embed.exporting.formats.headers import Decoded, require
from logo_embed.exporting.formats.jpeg import decode_jpeg
from logo_embed.exporting.formats.png import decode_png
from logo_embed.exporting.namespace import TENSORS
from logo_embed.pictures.decoding import DRAWING_SIDE, LARGEST_SIDE, WORKING_SIDE
from logo_embed.pictures.placeholder import CORNER, PLACEHOLDER, has_random_stripes
from logo_embed.pictures.resolution import LEAST_RATIO, MOST_RATIO

_MOST_RESOLUTION = 2**20  # Pixels a metre. More is bytes that were never set.

# By the file's first bytes, as `tf.io.decode_image` loses rotation and some transparency.
_DECODERS: dict[bytes, Callable[[tf.Tensor], Decoded]] = {
    b"\x89PNG\r\n\x1a\n": decode_png,
    b"\xff\xd8\xff": decode_jpeg,
    b"GIF8": decode_gif,
    b"BM": decode_bmp,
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
    decoded = tf.switch_case(tf.argmax(matches, output_type=tf.int32), branches)
    orientation, resolution = read_exif(decoded.exif)
    rgba = _require_square_pixels(
        decoded.rgba, [tf.cast(decoded.resolution, tf.float32), resolution]
    )
    rgba = _refuse_placeholder(rgba, decoded.corner)
    return tf.ensure_shape(turn_upright(rgba, orientation), (None, None, 4))


def _require_square_pixels(rgba: tf.Tensor, resolutions: list[tf.Tensor]) -> tf.Tensor:
    """The same pixels, unless some pair of resolutions is one that `read_picture` might heed."""
    most = tf.reduce_max(resolutions, axis=1)
    ratios = most / tf.reduce_min(resolutions, axis=1)
    unequal = (ratios > LEAST_RATIO) & (ratios < MOST_RATIO) & (most < _MOST_RESOLUTION)
    message = (
        "The picture's resolutions across and down differ, as a fax's do, so it would be squashed. "
        "Resample it to one resolution, and send that."
    )
    return require(rgba, ~tf.reduce_any(unequal), message)


def _refuse_placeholder(rgba: tf.Tensor, corner: tf.Tensor) -> tf.Tensor:
    corner = corner[:CORNER, :CORNER]
    filled = tf.pad(
        corner, tf.pad(((CORNER, CORNER, 4) - tf.shape(corner))[:, None], ((0, 0), (1, 0)))
    )
    message = f"T{PLACEHOLDER[1:]} Ask the user to let the page read its canvas."
    return require(rgba, ~has_random_stripes(filled, TENSORS), message)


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
