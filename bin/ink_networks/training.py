"""A small U-Net that marks pixels, its training, and its LiteRT file."""

from collections.abc import Iterator, Sequence

import keras
import numpy as np
import tensorflow as tf
from keras import layers

from ink_networks.examples import STEPS
from logo_embed.networks.blocks import apply_conv
from logo_embed.training.muon import Muon

_BATCH, _RATE = 16, 0.006


def build_unet(channels: int, widths: Sequence[int], masks: int) -> keras.Model:
    """Each width is that of a level with half the side of the one before. It gives logits."""
    x = pictures = keras.Input((None, None, channels))
    levels = []
    for level, width in enumerate(widths):
        x = _apply_layer(x, width, size=3 if level else 4, stride=2, name=f"down{level}")
        if level:
            x = _apply_layer(x, width, name=f"across{level}")
        levels.append(x)
    x = levels.pop() + _apply_layer(x, widths[-1], name="bottom")
    for level, skip in reversed(list(enumerate(levels))):
        x = _apply_layer(skip + _apply_doubling(x, widths[level]), widths[level], name=f"up{level}")
    return keras.Model(pictures, _apply_doubling(x, masks, size=3))


def _apply_layer(
    x: keras.KerasTensor, filters: int, *, size: int = 3, stride: int = 1, name: str
) -> keras.KerasTensor:
    return layers.ReLU()(apply_conv(x, filters, size, stride=stride, name=name))


def _apply_doubling(x: keras.KerasTensor, filters: int, size: int = 1) -> keras.KerasTensor:
    # Unlike a resize, this needs no size in the file, so LiteRT takes pictures of any shape.
    x = layers.Conv2D(4 * filters, size, padding="same")(x)
    return layers.Lambda(lambda each: tf.nn.depth_to_space(each, 2))(x)


def train(network: keras.Model, examples: np.ndarray, steps: int) -> None:
    """An example's channels are the input, then the targets, then a weight for each target."""
    channels = network.input_shape[-1]

    def deal() -> Iterator[tuple[np.ndarray, np.ndarray]]:
        random = np.random.default_rng(0)
        while True:
            batch = examples[random.integers(len(examples), size=_BATCH)]
            batch = np.rot90(batch[:, :: random.choice([1, -1])], int(random.integers(4)), (1, 2))
            values = np.multiply(batch, 1 / STEPS, dtype="float32", order="C")
            yield values[..., :channels], values[..., channels:]

    rate = keras.optimizers.schedules.CosineDecay(
        0.0, steps - steps // 20, warmup_target=_RATE, warmup_steps=steps // 20
    )
    network.compile(Muon(rate), _weigh_cross_entropy, jit_compile=False)
    network.fit(deal(), epochs=10, steps_per_epoch=steps // 10, shuffle=False, verbose=2)


def _weigh_cross_entropy(truth: tf.Tensor, logits: tf.Tensor) -> tf.Tensor:
    targets, weights = tf.split(truth, 2, axis=3)
    return tf.reduce_mean(weights * tf.nn.sigmoid_cross_entropy_with_logits(targets, logits))


def convert(network: keras.Model) -> bytes:
    """The network with a sigmoid after it, and its weights in 16 bits."""
    marking = keras.Model(network.input, keras.ops.sigmoid(network.output))
    converter = tf.lite.TFLiteConverter.from_keras_model(marking)
    converter.optimizations = [tf.lite.Optimize.DEFAULT]
    converter.target_spec.supported_types = [tf.float16]
    return converter.convert()
