"""Encoded pictures to pixels inside a served graph, as `study.pictures` does with Pillow."""

import struct

import tensorflow as tf

from logo_embed.study.pictures import WORKING_SIDE

_HEAD = 2**14  # The bytes that are searched for what a file says about its pixels.
# EXIF's entry for each of the eight orientations, in both byte orders.
_ORIENTATIONS = [
    struct.pack(f"{order}HHIH", 0x0112, 3, 1, value) for order in "<>" for value in range(1, 9)
]


def decode(encoded: tf.Tensor) -> tf.Tensor:
    """One PNG, JPEG, GIF or BMP as upright H×W×4 bytes."""
    head = tf.strings.substr(encoded, 0, _HEAD)
    with tf.control_dependencies([_check_supported(tf.strings.join([head, bytes(32)]))]):
        # Asked for four channels, TensorFlow gives a blank for a PNG with a small palette.
        pixels = tf.io.decode_image(encoded, channels=0, expand_animations=False)
    # Grey, grey and alpha, RGB or RGBA, with an opaque channel added for those that lack one.
    layouts = tf.constant([[0, 0, 0, 1], [0, 0, 0, 1], [0, 1, 2, 3], [0, 1, 2, 3]])
    padded = tf.pad(pixels, ((0, 0), (0, 0), (0, 1)), constant_values=255)
    rgba = tf.gather(padded, layouts[tf.shape(pixels)[2] - 1], axis=2)
    # TensorFlow's decoders ignore EXIF.
    before_pixels = tf.strings.split([head], "IDAT", maxsplit=1).values[0]
    orientation = tf.maximum(_find(before_pixels, _ORIENTATIONS) - 1, 0) % 8 + 1
    return _turn_upright(tf.ensure_shape(rgba, (None, None, 4)), orientation)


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


def _check_supported(head: tf.Tensor) -> tf.Operation:
    """Refuse what TensorFlow's decoders would get wrong without saying so."""

    def holds(start: int, *choices: bytes) -> tf.Tensor:
        return tf.reduce_any(tf.strings.substr(head, start, len(choices[0])) == list(choices))

    def has(applies: tf.Tensor, *choices: bytes) -> tf.Tensor:
        return _find(tf.where(applies, head, ""), list(choices))

    colour_key = has(holds(1, b"PNG") & holds(25, b"\0", b"\2"), b"tRNS", b"IDAT") == 1
    # A frame's control block, with the lowest bit of its flags set.
    controls = (b"\x21\xf9\4" + bytes([flags]) for flags in range(1, 16, 2))
    clear_gif = has(holds(0, b"GIF"), *controls) > 0
    palette_bmp = holds(0, b"BM") & ~holds(28, b"\x18", b"\x20")
    message = (
        "This signature cannot read a PNG with a colour key, a GIF with transparency or a BMP "
        "with a palette. Send the picture as an RGB or RGBA PNG."
    )
    return tf.debugging.Assert(~(colour_key | clear_gif | palette_bmp), [message])


def _find(head: tf.Tensor, choices: list[bytes]) -> tf.Tensor:
    """Which of some strings of one length comes first, counted from 1, or 0 if none is there."""
    starts = tf.range(tf.strings.length(head))
    windows = tf.strings.substr(head, starts, tf.fill(tf.shape(starts), len(choices[0])))
    return tf.concat([tf.where(windows[:, None] == choices)[:, 1] + 1, [0]], 0)[0]


def _turn_upright(pixels: tf.Tensor, orientation: tf.Tensor) -> tf.Tensor:
    pixels = tf.cond(orientation > 4, lambda: tf.transpose(pixels, (1, 0, 2)), lambda: pixels)
    flips = tf.constant([[0, 0], [0, 1], [1, 1], [1, 0]], tf.int32)[(orientation - 1) % 4]
    return tf.reverse(pixels, tf.where(flips > 0)[:, 0])
