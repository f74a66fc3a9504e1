"""PNG, at any depth and with any kind of transparency."""

import tensorflow as tf

from logo_embed.exporting.formats.headers import (
    Decoded,
    require,
    require_drawn_start,
    require_size,
    unpack,
)
from logo_embed.pictures.decoding import STORED_DEPTHS

# In these patterns \C is any byte. A chunk starts with its length, in four bytes, and its name.
_LENGTH = r"\x00[\x00-\x0f]\C\C"
_UP_TO_EXIF = rf"^\C*?{_LENGTH}eXIf(?:Exif\x00\x00)*"
_UP_TO_RESOLUTION = r"^\C*?\x00\x00\x00\x09pHYs|^\C*"
_SHALLOW = r"\C{24}[\x01\x02\x04]\C*"
_DEEP_GREY = r"\C{24}\x10\x00\C*"
_ANIMATED = rf"\C*{_LENGTH}fdAT\C*"
_TRANSPARENT = rf"\C*{_LENGTH}tRNS\C*"
# Pillow matches such a key on eight bits, and stops reading after an animation's first frame.
_DEEP_KEY = r"\C{24}\x10\x02" + _TRANSPARENT
_LATE_EXIF = rf"{_ANIMATED}{_LENGTH}eXIf\C*"
_USUAL_HEADER = r"\CPNG\r\n\x1a\n\C{16}[\x01\x02\x04\x08][\x00\x02\x03\x06]\C*"
_UNUSUAL_CHUNK = rf"\C*{_LENGTH}(eXIf|fdAT|tRNS)\C*"
_CHANNELS = (1, 0, 3, 3, 0, 0, 4)  # By colour type.


def measure_ordinary_pngs(files: tf.Tensor) -> tf.Tensor:
    """N×3: the height, width and channels of each PNG that needs no more care, or zeros."""
    width, height, kind = unpack(files, 0, ">16xIIxB")
    ordinary = (
        tf.strings.regex_full_match(files, _USUAL_HEADER)
        & ~tf.strings.regex_full_match(files, _UNUSUAL_CHUNK)
        & tf.equal(*_read_resolution(files))
    )
    shapes = tf.stack([height, width, tf.gather(_CHANNELS, tf.where(ordinary, kind, 0))], axis=1)
    return tf.where(ordinary[:, None], shapes, 0)


def decode_png(encoded: tf.Tensor) -> Decoded:
    encoded = require(
        require_size(encoded, unpack(encoded, 0, ">16xII")),
        ~tf.strings.regex_full_match(encoded, f"{_DEEP_KEY}|{_LATE_EXIF}"),
        "A 16-bit colour PNG with a colour key, or an animated one with EXIF at its end, cannot be "
        "read here. Send the picture as a plain PNG.",
    )
    # Below 8 bits, the alpha that TensorFlow adds to an opaque picture is nearly clear.
    opaque = tf.strings.regex_full_match(encoded, _SHALLOW)
    opaque &= ~tf.strings.regex_full_match(encoded, _TRANSPARENT)
    floor = tf.cast(opaque, tf.uint8) * (0, 0, 0, 255)
    rgba = tf.maximum(tf.io.decode_png(encoded, channels=4), floor)
    deep = tf.strings.regex_full_match(encoded, _DEEP_GREY)
    scaled = tf.cond(deep, lambda: _scale_deep_grey(encoded, rgba[..., 3:]), lambda: rgba)
    drawn = require_drawn_start(scaled, tf.strings.regex_full_match(encoded, _ANIMATED))
    exif = tf.strings.regex_replace(encoded, _UP_TO_EXIF, "")
    return Decoded(drawn, drawn, exif, tf.stack(_read_resolution(encoded)))


def _read_resolution(encoded: tf.Tensor) -> list[tf.Tensor]:
    return unpack(tf.strings.regex_replace(encoded, _UP_TO_RESOLUTION, ""), 0, ">II")


def _scale_deep_grey(encoded: tf.Tensor, alpha: tf.Tensor) -> tf.Tensor:
    """The upper eight of the bits that are in use, as `pictures.decoding` takes them."""
    values = tf.io.decode_png(encoded, channels=1, dtype=tf.uint16)
    fits = tf.cast(tf.reduce_max(values), tf.int32) < [2**bits for bits in STORED_DEPTHS]
    spare = tf.cast(tf.reduce_min(tf.where(fits, STORED_DEPTHS, 16)) - 8, tf.uint16)
    grey = tf.cast(tf.bitwise.right_shift(values, spare), tf.uint8)
    return tf.concat([grey, grey, grey, alpha], axis=2)
