"""The SavedModel that TF Serving loads, with its two signatures."""

from dataclasses import replace
from pathlib import Path

import tensorflow as tf

from logo_embed.exporting.namespace import TENSORS
from logo_embed.exporting.stacks import Framer
from logo_embed.exporting.warmup import write_warmup
from logo_embed.networks.portable import Exported
from logo_embed.pictures.framing import is_blank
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
    framer, side = Framer(version.framing), version.framing.side
    batches = [tf.TensorSpec((None, side, side, 3), tf.uint8), tf.TensorSpec((None,), tf.bool)]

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
        return answer(*framer.frame_files(image_bytes))

    def from_pixels(pixels: tf.Tensor) -> Outputs:
        return answer(*framer.frame_pixels(pixels))

    # Traced here, since saving would trace a plain `tf.function` twice.
    signatures = {
        name: tf.function(function, autograph=False).get_concrete_function(given)
        for name, function, given in (
            ("serving_default", from_bytes, tf.TensorSpec((None,), tf.string, "image_bytes")),
            ("pixels", from_pixels, tf.TensorSpec((None, None, None, 3), tf.uint8, "pixels")),
        )
    }
    model = tf.Module()
    model.matrices = list(signatures["pixels"].variables)
    vars(model).update(signatures)
    tf.saved_model.save(model, str(folder), signatures)
    write_warmup(folder)
