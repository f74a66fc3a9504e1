"""The networks that turn a framed picture, with values from 0 to 255, into an embedding."""

import keras
import tensorflow as tf
from keras import layers

from logo_embed.networks.blocks import apply_conv, apply_identity_block, apply_projection_block
from logo_embed.networks.replicas import WholeBatchDropout


def build_base(
    *, side: int = 50, size: int = 32, normalise: bool = True, colour: bool = True
) -> keras.Model:
    """Six residual blocks, from side×side×3 pictures to `size` values, of length 1 by default."""
    pictures, ink = _take_pictures(side, colour)
    return keras.Model(pictures, _apply_head(_apply_deep(ink), size, normalise), name="base")


def build_trilinear(
    *, side: int = 50, size: int = 32, dropout: float = 0, colour: bool = True
) -> keras.Model:
    """The base network beside two shallow ones, which see the picture at a half and a quarter.

    In training, a share `dropout` of the pictures do without the deep path. That makes the shallow
    ones learn to stand alone, and their steadier view of shape brings grades closer to people's.
    """
    pictures, ink = _take_pictures(side, colour)
    half = layers.AveragePooling2D(2, name="half_shrink")(ink)
    quarter = layers.AveragePooling2D(2, name="quarter_shrink")(half)
    paths = [
        _apply_deep(ink),
        _apply_shallow(half, pool=3, name="half"),
        _apply_shallow(quarter, pool=2, name="quarter"),
    ]
    paths = [layers.UnitNormalization(dtype="float32")(path) for path in paths]
    if dropout:
        kind = WholeBatchDropout if tf.distribute.has_strategy() else layers.Dropout
        paths[0] = kind(dropout, noise_shape=(None, 1), dtype="float32")(paths[0])
    joined = layers.Concatenate(dtype="float32", name="paths")(paths)
    return keras.Model(pictures, _apply_head(joined, size, normalise=True), name="trilinear")


def build_pixels(*, side: int = 50) -> keras.Model:
    """The baseline, which learns nothing: a picture's own values, scaled to length 1."""
    pictures = keras.Input((side, side, 3), name="pictures")
    flat = layers.Flatten(dtype="float32")(pictures)
    return keras.Model(pictures, layers.UnitNormalization(dtype="float32")(flat), name="pixels")


def _take_pictures(side: int, colour: bool) -> tuple[keras.KerasTensor, keras.KerasTensor]:
    pictures = keras.Input((side, side, 3), name="pictures")
    # A grey picture's three channels are the same, so only one needs the work.
    shades = pictures if colour else pictures[..., :1]
    # Inverted, so that a convolution's zero padding reads as more paper.
    return pictures, layers.Rescaling(-1 / 255, offset=1, name="ink")(shades)


def _apply_deep(x: keras.KerasTensor) -> keras.KerasTensor:
    x = layers.ReLU(name="stem_relu")(apply_conv(x, 16, 5, stride=2, name="stem"))
    x = apply_projection_block(x, 16, name="block1")
    x = apply_projection_block(x, 32, name="block2")
    x = apply_identity_block(x, name="block3")
    x = apply_identity_block(x, name="block4")
    x = apply_projection_block(x, 64, name="block5")
    x = apply_identity_block(x, name="block6")
    # Average to a 2×2 grid, not to a point: where a part lies is graded too.
    x = layers.AveragePooling2D(x.shape[1] // 2, name="deep_pool")(x)
    return layers.Flatten(name="deep")(x)


def _apply_shallow(x: keras.KerasTensor, *, pool: int, name: str) -> keras.KerasTensor:
    x = layers.ReLU(name=f"{name}_relu")(apply_conv(x, 32, 8, stride=2, name=name))
    x = layers.MaxPooling2D(pool, padding="same", name=f"{name}_pool")(x)
    return layers.Flatten(name=name)(x)


def _apply_head(x: keras.KerasTensor, size: int, normalise: bool) -> keras.KerasTensor:
    # In float32 whatever the rest uses: norms and distances overflow in 16 bits.
    x = layers.Dense(size, dtype="float32", name="projection")(x)
    return layers.UnitNormalization(dtype="float32", name="embedding")(x) if normalise else x
