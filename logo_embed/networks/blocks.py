"""The paper's two residual blocks. Each takes a tensor and gives one."""

import keras
from keras import layers

from logo_embed.networks.normalisation import FusedBatchNormalization


def apply_conv(
    x: keras.KerasTensor, filters: int, size: int, *, stride: int = 1, gain: float = 1, name: str
) -> keras.KerasTensor:
    """A convolution and its normalisation, whose scale starts at `gain`."""
    # No bias: the normalisation would subtract it again.
    x = layers.Conv2D(filters, size, stride, "same", use_bias=False, name=f"{name}_conv")(x)
    # At the default momentum of 0.99, a short run ends before the moving averages settle.
    return FusedBatchNormalization(
        momentum=0.9, gamma_initializer=keras.initializers.Constant(gain), name=f"{name}_norm"
    )(x)


def apply_identity_block(x: keras.KerasTensor, *, name: str) -> keras.KerasTensor:
    """Add three 3×3 convolutions to the input, keeping its shape."""
    return _apply_residual(x, x, name=name)


def apply_projection_block(x: keras.KerasTensor, filters: int, *, name: str) -> keras.KerasTensor:
    """Halve the height and width, rounding up, and give `filters` channels."""
    # Pool before the paths part, so that their sizes always agree.
    x = layers.MaxPooling2D(2, padding="same", name=f"{name}_pool")(x)
    return _apply_residual(x, apply_conv(x, filters, 1, name=f"{name}_skip"), name=name)


def _apply_residual(
    x: keras.KerasTensor, skip: keras.KerasTensor, *, name: str
) -> keras.KerasTensor:
    filters = skip.shape[-1]
    for i in (1, 2):
        x = layers.ReLU(name=f"{name}_{i}_relu")(apply_conv(x, filters, 3, name=f"{name}_{i}"))
    # A block that starts close to the identity trains faster.
    x = apply_conv(x, filters, 3, gain=0.2, name=f"{name}_3")
    return layers.ReLU(name=f"{name}_out")(layers.Add(name=f"{name}_add")([x, skip]))
