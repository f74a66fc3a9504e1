"""A GIF's first frame, with its transparency and its place on the canvas.

TensorFlow's decoder loses both, and unpacks every frame. So it is handed a file of the first frame
alone, in a palette where each colour is its own number, and the real colours are looked up after.
"""

from functools import reduce

import numpy as np
import tensorflow as tf

from logo_embed.exporting.formats.headers import (
    Decoded,
    read_bytes,
    require,
    require_drawn_start,
    require_size,
    unpack,
)

_HAS_PALETTE, _INTERLACED = 0x80, 0x40
_NUMBERS = np.arange(256, dtype="uint8").repeat(3).tobytes()
_PALETTE_BYTES = [3 * 2 ** (flags % 8 + 1) if flags & _HAS_PALETTE else 0 for flags in range(256)]

# The format's grammar, over the file read as Latin-1, so that each byte is one character.
_BYTE = r"[\x00-\xff]"
# A length, then that many bytes. Nested, so that the 255 choices share their tails.
_BLOCK = reduce(lambda tail, n: rf"(?:{tail}|\x{n:02x}){_BYTE}", range(254, 0, -1), rf"\xff{_BYTE}")
_BLOCKS = rf"(?:{_BLOCK})*\x00"


def _flags_and_palette(gap: int) -> str:
    """A byte of flags, `gap` more bytes, and the palette whose size the flags give."""

    def choice(size: int) -> str:
        flags = "".join(rf"\x{n:02x}" for n in range(256) if _PALETTE_BYTES[n] == size)
        return f"[{flags}]{_BYTE}{{{gap + size}}}"

    return f"(?:{'|'.join(map(choice, sorted(set(_PALETTE_BYTES))))})"


_PREAMBLE = rf"^{_BYTE}{{10}}{_flags_and_palette(2)}(?:!{_BYTE}{_BLOCKS})*"
_ODD = "".join(rf"\x{n:02x}" for n in range(1, 256, 2))
_UP_TO_CLEAR_COLOUR = rf"{_PREAMBLE}!\xf9\x04[{_ODD}]{_BYTE}{{2}}"
_FIRST_FRAME = rf"{_PREAMBLE},{_BYTE}{{8}}{_flags_and_palette(0)}{_BYTE}{_BLOCKS}"
_UP_TO_SECOND_FRAME = rf"{_FIRST_FRAME}(?:!{_BYTE}{_BLOCKS})*,"


def decode_gif(encoded: tf.Tensor) -> Decoded:
    patterns = _UP_TO_CLEAR_COLOUR, _PREAMBLE, _FIRST_FRAME, _UP_TO_SECOND_FRAME
    clear_at, frame_at, end, second_at = _measure(encoded, *patterns)
    canvas_width, canvas_height, canvas_flags = unpack(encoded, 0, "<6xHHB")
    left, top, width, height, flags = unpack(encoded, frame_at, "<xHHHHB")
    corner = tf.stack([top, left])
    reach = corner + tf.stack([height, width])
    canvas = tf.maximum(tf.stack([canvas_height, canvas_width]), reach)
    encoded = require(
        encoded,
        (end > 0) & (tf.maximum(flags, canvas_flags) >= _HAS_PALETTE),
        "The GIF is cut off or damaged. Send it again, or as a PNG.",
    )
    encoded = require_size(encoded, canvas)

    palette_at = frame_at + 10
    pixels_at = palette_at + tf.gather(_PALETTE_BYTES, flags)
    size = tf.strings.substr(encoded, frame_at + 5, 4)
    order = tf.gather([bytes([n & _INTERLACED]) for n in range(256)], flags)
    pixels = tf.strings.substr(encoded, pixels_at, end - pixels_at)
    header = [b"GIF89a", size, b"\xf7\0\0" + _NUMBERS + b",\0\0\0\0", size, order]
    numbers = tf.io.decode_gif(tf.strings.join([*header, pixels, b";"]))[0, :, :, 0]

    clear = tf.where(clear_at > 0, unpack(encoded, clear_at, "B")[0], -1)
    palette = read_bytes(encoded, tf.where(flags >= _HAS_PALETTE, palette_at, 13), 768)
    alpha = tf.cast(tf.not_equal(np.arange(256, dtype="int32")[:, None], clear), tf.uint8) * 255
    margins = tf.stack([corner, canvas - reach], axis=1)
    numbers = tf.pad(tf.cast(numbers, tf.int32), margins, constant_values=tf.maximum(clear, 0))
    rgba = tf.gather(tf.concat([tf.reshape(palette, (256, 3)), alpha], 1), numbers)
    rgba = require_drawn_start(rgba, second_at > 0)
    return Decoded(rgba, rgba, tf.constant(""), tf.constant([0, 0]))


def _measure(encoded: tf.Tensor, *patterns: str) -> list[tf.Tensor]:
    """How many bytes each pattern covers at the start of the file: 0 if it does not match."""
    text = tf.strings.unicode_transcode(encoded, "ISO-8859-1", "UTF-8")
    rests = [tf.strings.regex_replace(text, pattern, "") for pattern in patterns]
    covered = tf.strings.length(encoded) - tf.strings.length(rests, unit="UTF8_CHAR")
    return tf.unstack(covered, len(patterns))
