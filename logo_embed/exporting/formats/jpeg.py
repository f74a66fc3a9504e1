"""JPEG, shrunk while it is decoded, as `pictures.decoding` does."""

from functools import partial

import tensorflow as tf

from logo_embed.exporting.formats.headers import Decoded, require, require_size, unpack
from logo_embed.pictures.decoding import JPEG_RATIOS, WORKING_SIDE
from logo_embed.pictures.placeholder import CORNER

_START, _APP0, _APP1, _ADOBE, _START_OF_SCAN = 0xFFD8, 0xFFE0, 0xFFE1, 0xFFEE, 0xFFDA
_MOST_SEGMENTS = 5000


def measure_ordinary_jpegs(files: tf.Tensor) -> tf.Tensor:
    """N×3: the height, width and channels of each JPEG that needs no more care, or zeros."""
    start, marker, name, across, down = unpack(files, 0, ">HH2xI4xHH")
    rows = tf.where(
        tf.equal(start, _START)
        & tf.equal(marker, _APP0)
        & tf.equal(name, int.from_bytes(b"JFIF"))
        & tf.equal(across, down)
        & ~tf.strings.regex_full_match(files, r"\C{8}\C*(Exif|JFIF)\x00\C*")
    )
    shapes = tf.map_fn(
        tf.io.extract_jpeg_shape, tf.gather_nd(files, rows), fn_output_signature=tf.int32
    )
    shapes = tf.where(shapes[:, 2:] < 4, shapes, 0)
    return tf.scatter_nd(rows, shapes, (tf.size(files, tf.int64), 3))


def decode_jpeg(encoded: tf.Tensor) -> Decoded:
    height, width, channels = tf.unstack(tf.io.extract_jpeg_shape(encoded), 3)
    marker, exif, resolution, adobe = _walk_segments(encoded)
    encoded = require(
        require_size(encoded, [height, width]),
        # Without Adobe's segment, decoders disagree on whether the inks are stored inverted.
        tf.equal(marker, _START_OF_SCAN) & (adobe | (channels < 4)),
        "The JPEG is damaged, or in CMYK of an unusual kind. Send the picture as an RGB JPEG.",
    )
    most = tf.minimum(tf.maximum(height, width) // WORKING_SIDE, tf.minimum(height, width))
    decode = partial(tf.io.decode_jpeg, encoded, channels=3, dct_method="INTEGER_ACCURATE")
    rgb = tf.switch_case(
        tf.reduce_sum(tf.cast(most >= JPEG_RATIOS[1:], tf.int32)),
        [partial(decode, ratio=ratio) for ratio in JPEG_RATIOS],
    )
    window = tf.minimum([0, 0, height, width], 2 * CORNER)
    corner = tf.io.decode_and_crop_jpeg(encoded, window, 3, dct_method="INTEGER_ACCURATE")
    add_alpha = partial(tf.pad, paddings=((0, 0), (0, 0), (0, 1)), constant_values=255)
    return Decoded(add_alpha(rgb), add_alpha(corner), exif, resolution)


def _walk_segments(encoded: tf.Tensor) -> list[tf.Tensor]:
    """The last marker reached, the first EXIF block, JFIF's resolution, and if Adobe's was met.

    A search would also find the blocks of thumbnails, and of pictures appended to the file.
    """

    def step(
        at: tf.Tensor, _: tf.Tensor, exif: tf.Tensor, resolution: tf.Tensor, adobe: tf.Tensor
    ) -> list[tf.Tensor]:
        marker, length, name, *density = unpack(encoded, at, ">HHI4xHH")
        is_jfif = tf.equal(marker, _APP0) & tf.equal(name, int.from_bytes(b"JFIF"))
        is_exif = tf.equal(marker, _APP1) & tf.equal(name, int.from_bytes(b"Exif"))
        # Anything but a marker is padding, which is passed a byte at a time.
        is_marker = (marker > 0xFF00) & (marker < 0xFFFF)
        return [
            at + tf.where(is_marker, length + 2, 1),
            marker,
            tf.where(is_exif, tf.minimum(exif, at + 10), exif),
            tf.where(is_jfif, density, resolution),
            adobe | tf.equal(marker, _ADOBE),
        ]

    _, marker, exif, resolution, adobe = tf.while_loop(
        lambda at, marker, *_: tf.not_equal(marker, _START_OF_SCAN),
        step,
        [2, 0, tf.strings.length(encoded), tf.constant([0, 0]), False],
        maximum_iterations=_MOST_SEGMENTS,
    )
    return [marker, tf.strings.substr(encoded, exif, 2**16), resolution, adobe]
