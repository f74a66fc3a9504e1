"""The SavedModel that TF Serving loads, with its two signatures."""

from dataclasses import replace
from pathlib import Path

import keras
import tensorflow as tf

from logo_embed.exporting.namespace import TENSORS
from logo_embed.exporting.served_pictures import decode, shrink
from logo_embed.exporting.warmup import write_warmup
from logo_embed.networks.portable import Exported
from logo_embed.pictures.framing import frame_page, is_blank, read_page
from logo_embed.pictures.grounds import is_plain
from logo_embed.process import sparing_root_logger
from logo_embed.runs.version import Version

Outputs = dict[str, tf.Tensor]


@sparing_root_logger()
def write_saved_model(folder: Path, version: Version, exported: Exported) -> None:
    """Write `serving_default`, for encoded pictures, and `pixels`, for decoded ones."""
    # As constants, a grader's matrices would be copied into every graph that is traced or saved.
    matrices = {
        name: tf.Variable(array, trainable=False, name=name)
        for name, array in vars(version.grader).items()
        if array.ndim == 2
    }
    grader = replace(version.grader, **matrices)
    square = tf.TensorSpec((version.framing.side, version.framing.side, 3), tf.uint8)
    framed_one = square, tf.TensorSpec((), tf.bool)

    @tf.function(input_signature=[tf.TensorSpec((None, None, 4), tf.uint8)], autograph=False)
    def frame_one(rgba: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        page = read_page(tf.ensure_shape(shrink(rgba), rgba.shape)[None], TENSORS)
        framed = tf.ensure_shape(frame_page(page, version.framing, TENSORS)[0], square.shape)
        return framed, tf.reshape(is_plain(page, TENSORS), ())

    batches = [tf.TensorSpec((None, *each.shape), each.dtype) for each in framed_one]

    @tf.function(input_signature=batches, autograph=False)
    def answer(framed: tf.Tensor, plain: tf.Tensor) -> Outputs:
        # The layers cannot take an empty batch, so it gets a picture whose answer is dropped.
        count = tf.shape(framed)[0]
        filled = tf.pad(framed, ((0, tf.maximum(1 - count, 0)), (0, 0), (0, 0), (0, 0)))
        features = exported.traced(tf.cast(filled, tf.float32))[:count]
        blank = is_blank(framed, TENSORS)
        nearest = tf.argmax(grader.resemble(features, TENSORS), axis=1)
        brands = tf.constant(version.brands)
        return {
            "embedding": grader.embed(features, TENSORS),
            "brand": tf.where(blank, "", tf.gather(brands, nearest)),
            "likeness": grader.grade(features, blank, TENSORS),
            # Cleaning a photo needs SciPy, so a server can only say that it was needed.
            "plain": plain,
            # Repeated for each picture: TF Serving's row format needs every output batch first.
            "brands": tf.tile(brands[None], (count, 1)),
        }

    def from_bytes(image_bytes: tf.Tensor) -> Outputs:
        framed = tf.map_fn(
            lambda b: frame_one(decode(b)), image_bytes, fn_output_signature=framed_one
        )
        return answer(*framed)

    def from_pixels(pixels: tf.Tensor) -> Outputs:
        fits = tf.reduce_all(tf.shape(pixels)[1:] > 0)
        message = "Send pixels as N x H x W x 3 bytes, at least one pixel high and wide."
        with tf.control_dependencies([tf.debugging.Assert(fits, [message])]):
            opaque = tf.pad(pixels, ((0, 0), (0, 0), (0, 0), (0, 1)), constant_values=255)
        return answer(*tf.map_fn(frame_one, opaque, fn_output_signature=framed_one))

    # Not tf.saved_model.save on the network: TensorFlow's C++ loader cannot read what that writes.
    archive = keras.export.ExportArchive()
    archive.track(exported.network)
    archive.add_endpoint(
        "serving_default", from_bytes, [tf.TensorSpec((None,), tf.string, "image_bytes")]
    )
    archive.add_endpoint(
        "pixels", from_pixels, [tf.TensorSpec((None, None, None, 3), tf.uint8, "pixels")]
    )
    archive.write_out(str(folder), verbose=False)
    write_warmup(folder)
