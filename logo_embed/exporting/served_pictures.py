"""Encoded pictures to pixels inside a served graph, as `pictures.decoding` does with Pillow."""

from collections.abc import Callable
from functools import partial

import tensorflow as tf

from logo_embed.exporting.formats.bmp import decode_bmp
from logo_embed.exporting.formats.exif import read_exif, turn_upright
from logo_embed.exporting.formats.gif import decode_gif
from logo_embed.exporting.formats.headers import Decoded, require
from logo_embed.exporting.formats.jpeg import decode_jpeg, measure_ordinary_jpegs
from logo_embed.exporting.formats.png import decode_png, measure_ordinary_pngs
from logo_embed.exporting.namespace import TENSORS
from logo_embed.pictures.array_api import apply_if
from logo_embed.pictures.decoding import DRAWING_SIDE, LARGEST_SIDE, WORKING_SIDE
from logo_embed.pictures.placeholder import CORNER, PLACEHOLDER, have_random_stripes
from logo_embed.pictures.resolution import LEAST_RATIO, MOST_RATIO

_LARGE = 2 * WORKING_SIDE  # The least side that is shrunk.
_MOST_RESOLUTION = 2**20  # Pixels a metre. More is bytes that were never set.

# By the file's first bytes, as `tf.io.decode_image` loses rotation and some transparency.
_DECODERS: dict[bytes, Callable[[tf.Tensor], Decoded]] = {
    b"\x89PNG\r\n\x1a\n": decode_png,
    b"\xff\xd8\xff": decode_jpeg,
    b"GIF8": decode_gif,
    b"BM": decode_bmp,
}


def sort_files(files: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """A number that files share if they can be decoded together, and each one's longer side.

    Those are *ordinary* files: small, and such that TensorFlow's own decoder reads them rightly.
    Any other has a number to itself, and a side of 0.
    """
    shapes = measure_ordinary_pngs(files) + measure_ordinary_jpegs(files)
    sides = tf.reduce_max(shapes[:, :2], axis=1)
    ordinary = (tf.reduce_min(shapes, axis=1) > 0) & (sides < _LARGE)
    kinds = tf.reduce_sum(shapes * [_LARGE, 1, _LARGE**2], axis=1)
    return tf.where(ordinary, kinds, -tf.range(tf.size(files))), tf.where(ordinary, sides, 0)


def decode_alike(files: tf.Tensor, *, ordinary: tf.Tensor) -> tf.Tensor:
    """Files that share a number, as upright N×H×W×C bytes. A large JPEG comes out partly shrunk.

    What would not be read as `read_picture` reads it fails, with a message that says what to send.
    """

    def decode_ordinary() -> list[tf.Tensor]:
        # Whatever its name says, this operation goes by the file's first bytes.
        decode = partial(tf.io.decode_jpeg, channels=0, dct_method="INTEGER_ACCURATE")
        return [tf.map_fn(decode, files, fn_output_signature=tf.uint8)] * 2

    stack, corners = tf.cond(
        ordinary, decode_ordinary, lambda: [each[None] for each in _decode(files[0])]
    )
    return tf.ensure_shape(_refuse_placeholders(stack, corners), [None] * 4)


def _decode(encoded: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """One PNG, JPEG, GIF or BMP as upright H×W×4 bytes, and its corner at full size."""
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
    return turn_upright(rgba, orientation), decoded.corner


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


def _refuse_placeholders(stack: tf.Tensor, corners: tf.Tensor) -> tf.Tensor:
    corners = to_rgba(corners[:, :CORNER, :CORNER])
    filled = tf.pad(corners, ((0, 0), (0, CORNER), (0, CORNER), (0, 0)))[:, :CORNER, :CORNER]
    message = f"T{PLACEHOLDER[1:]} Ask the user to let the page read its canvas."
    return require(stack, ~tf.reduce_any(have_random_stripes(filled, TENSORS)), message)


def to_rgba(stack: tf.Tensor) -> tf.Tensor:
    """From N×H×W×C bytes in grey, RGB or RGBA."""
    channels = tf.where(tf.shape(stack)[3] > 1, [0, 1, 2, 3], [0, 0, 0, 1])
    opaque = tf.pad(stack, ((0, 0), (0, 0), (0, 0), (0, 1)), constant_values=255)
    return tf.gather(opaque, channels, axis=3)


def shrink(stack: tf.Tensor) -> tf.Tensor:
    """Average a large picture, alone in its stack, down by a whole factor.

    Clear pixels lend it no colour.
    """
    size = tf.shape(stack)[1:3]
    side = tf.reduce_max(size)

    def average() -> tf.Tensor:
        rgba = tf.squeeze(apply_if(tf.shape(stack)[3] < 4, to_rgba, stack, TENSORS), 0)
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
        return tf.cast(tf.concat(straight, 3) + 0.5, tf.uint8)

    return tf.cond(side >= _LARGE, average, lambda: stack)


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
