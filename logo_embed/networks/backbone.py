"""The first three stages of a ResNet-50, with weights that were learnt on photographs."""

from collections.abc import Mapping
from typing import Any

import keras
import numpy as np
from keras import layers

Weights = Mapping[str, np.ndarray]  # By the names that timm and torchvision give them.

_MEAN = np.array([0.485, 0.456, 0.406]) * 255
_DEVIATION = np.array([0.229, 0.224, 0.225]) * 255


def apply_resnet(pictures: keras.KerasTensor, weights: Weights) -> list[keras.KerasTensor]:
    """The maps after each stage, at a quarter, an eighth and a sixteenth of the picture's size.

    The fourth stage is left out. It knows what kind of thing is shown, but hardly its shape.
    """
    x = layers.Rescaling((1 / _DEVIATION).tolist(), (-_MEAN / _DEVIATION).tolist())(pictures)
    x = layers.ReLU()(_apply_conv(x, weights, "conv1", "bn1", stride=2))
    x = layers.MaxPooling2D(3, 2)(layers.ZeroPadding2D(1)(x))
    maps = []
    for stage, blocks in ((1, 3), (2, 4), (3, 6)):
        for block in range(blocks):
            stride = 2 if stage > 1 and block == 0 else 1
            x = _apply_bottleneck(x, weights, f"layer{stage}.{block}", stride)
        maps.append(x)
    return maps


def apply_fixed_conv(
    x: keras.KerasTensor, kernel: np.ndarray, bias: np.ndarray | None = None, **options: Any
) -> keras.KerasTensor:
    """A convolution whose weights are given, not learnt."""
    filters = kernel.shape[3]
    layer = layers.Conv2D(
        filters, kernel.shape[:2], kernel_initializer="zeros", trainable=False, **options
    )
    x = layer(x)
    layer.set_weights([kernel, np.zeros(filters) if bias is None else bias])
    return x


def _apply_bottleneck(
    x: keras.KerasTensor, weights: Weights, name: str, stride: int
) -> keras.KerasTensor:
    skip = x
    if name.endswith(".0"):
        skip = _apply_conv(x, weights, f"{name}.downsample.0", f"{name}.downsample.1", stride)
    x = layers.ReLU()(_apply_conv(x, weights, f"{name}.conv1", f"{name}.bn1"))
    x = layers.ReLU()(_apply_conv(x, weights, f"{name}.conv2", f"{name}.bn2", stride))
    x = _apply_conv(x, weights, f"{name}.conv3", f"{name}.bn3")
    return layers.ReLU()(layers.Add()([x, skip]))


def _apply_conv(
    x: keras.KerasTensor, weights: Weights, conv: str, norm: str, stride: int = 1
) -> keras.KerasTensor:
    """A frozen convolution, with the normalisation after it folded in."""
    scale = weights[f"{norm}.weight"] / np.sqrt(weights[f"{norm}.running_var"] + 1e-5)
    kernel = weights[f"{conv}.weight"].transpose(2, 3, 1, 0) * scale
    bias = weights[f"{norm}.bias"] - weights[f"{norm}.running_mean"] * scale
    if stride == 1 or len(kernel) == 1:
        return apply_fixed_conv(x, kernel, bias, strides=stride, padding="same")
    # PyTorch pads both sides alike, where "same" would pad the far one more.
    return apply_fixed_conv(layers.ZeroPadding2D(len(kernel) // 2)(x), kernel, bias, strides=stride)
