"""Frame a served batch a stack of like pictures at a time.

Framing takes about a thousand operations, however few its pictures, and starting them takes longer
than their arithmetic on one small picture. Nothing here depends on the model.
"""

from collections.abc import Callable
from functools import partial

import tensorflow as tf

from logo_embed.exporting.namespace import TENSORS
from logo_embed.exporting.served_pictures import decode_alike, shrink, sort_files
from logo_embed.pictures.framing import Framing, frame_page, read_shades
from logo_embed.pictures.grounds import is_plain
from logo_embed.pictures.transparency import lay_on_white

Framed = tuple[tf.Tensor, tf.Tensor]  # N×side×side×3 bytes, and whether each ground is plain.

# Few enough to stay cached, and for stacks to share the cores. A picture that is shrunk goes alone.
_PIXELS_AT_ONCE = 600_000


class Framer:
    """Frames what either signature is sent. The two share one trace of the framing itself."""

    def __init__(self, framing: Framing) -> None:
        self._framing = framing
        stack = tf.TensorSpec((None, None, None, None), tf.uint8)
        self._frame = tf.function(self._frame_stack, [stack], autograph=False)

    def frame_files(self, files: tf.Tensor) -> Framed:
        kinds, sides = sort_files(files)

        def read(rows: tf.Tensor) -> tf.Tensor:
            return decode_alike(tf.gather(files, rows), ordinary=tf.gather(sides, rows[0]) > 0)

        return self._map_stacks(read, kinds, sides)

    def frame_pixels(self, pixels: tf.Tensor) -> Framed:
        shape = tf.shape(pixels)
        message = "Send pixels as N x H x W x 3 bytes, at least one pixel high and wide."
        with tf.control_dependencies(
            [tf.debugging.Assert(tf.reduce_all(shape[1:] > 0), [message])]
        ):
            sides = tf.fill(shape[:1], tf.reduce_max(shape[1:3]))
        return self._map_stacks(lambda rows: tf.gather(pixels, rows), sides, sides)

    def _map_stacks(
        self, read: Callable[[tf.Tensor], tf.Tensor], kinds: tf.Tensor, sides: tf.Tensor
    ) -> Framed:
        """`read` gives the stack of some rows of one kind. `sides` is each picture's longer one."""
        count, side = tf.size(kinds), self._framing.side

        def step(left: tf.Tensor, *done: tf.TensorArray) -> list[tf.Tensor | tf.TensorArray]:
            alike = left & tf.equal(kinds, tf.gather(kinds, tf.argmax(left)))
            most = _PIXELS_AT_ONCE / tf.square(tf.cast(sides, tf.float32))
            taken = alike & (tf.cumsum(tf.cast(alike, tf.float32)) <= tf.maximum(most, 1))
            rows = tf.cast(tf.where(taken)[:, 0], tf.int32)
            results = zip(done, self._frame(read(rows)), strict=True)
            return [left & ~taken, *(array.scatter(rows, values) for array, values in results)]

        _, framed, plain = tf.while_loop(
            lambda left, *_: tf.reduce_any(left),
            step,
            [
                tf.ones_like(kinds, tf.bool),
                tf.TensorArray(tf.uint8, count, element_shape=(side, side, 3)),
                tf.TensorArray(tf.bool, count, element_shape=()),
            ],
        )
        return framed.stack(), plain.stack()

    def _frame_stack(self, stack: tf.Tensor) -> Framed:
        stack = shrink(stack)
        branches = [partial(_split_shades, stack, channels) for channels in (1, 3, 4)]
        shades = tf.switch_case(tf.shape(stack)[3] // 2, branches)
        page, side = read_shades(shades, TENSORS), self._framing.side
        framed = tf.ensure_shape(frame_page(page, self._framing, TENSORS), (None, side, side, 3))
        return framed, tf.reshape(is_plain(page, TENSORS), [-1])


def _split_shades(stack: tf.Tensor, channels: int) -> tf.Tensor:
    """N×C×H×W planes with no alpha. A transposition would take four times as long."""
    planes = tf.unstack(stack, channels, axis=3)
    if channels < 4:
        return tf.stack(planes, 1)
    return tf.cond(
        tf.reduce_min(planes[3]) < 255,
        lambda: lay_on_white(tf.stack(planes, 1), TENSORS),
        lambda: tf.stack(planes[:3], 1),
    )
