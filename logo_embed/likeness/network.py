"""The `likeness` model's network: a pretrained ResNet-50, beside edges' directions and hues.

It learns nothing from a study, so one pass serves every fold. Importing this imports TensorFlow.
"""

from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

import keras
import numpy as np
import safetensors.numpy
from keras import layers, ops

from logo_embed.likeness.weights import STAGES
from logo_embed.networks.portable import Exported, export
from logo_embed.networks.precision import building_in
from logo_embed.pictures.framing import Framing

Weights = Mapping[str, np.ndarray]  # By the names that timm and torchvision give them.

_MEAN = np.array([0.485, 0.456, 0.406]) * 255
_DEVIATION = np.array([0.229, 0.224, 0.225]) * 255


@lru_cache(maxsize=2)
def export_features(weights: Path, framing: Framing) -> Exported:
    """The network on a file that `find_weights` gave, ready to run and to save."""
    with building_in("float32"):
        arrays = safetensors.numpy.load_file(weights)
        network = build_features(arrays, side=framing.side, colour=framing.colour)
    return export(network)


def build_features(weights: Weights, *, side: int, colour: bool) -> keras.Model:
    """From framed pictures to about 13,000 values of length 1.

    Each part keeps a coarse grid of where things lie, so a mirrored or missing part shows.
    """
    pictures = keras.Input((side, side, 3), name="pictures")
    ink = layers.Rescaling(-1 / 255, offset=1)(pictures)
    _, strokes, shapes = _apply_resnet(pictures, weights)
    parts = [
        (1.0, _apply_grid(_apply_narrowing(shapes, 384), 5)),
        (0.6, _apply_grid(_apply_narrowing(strokes, 128), 5)),
        (0.45, ops.sqrt(_apply_grid(_apply_directions(ink), 8, blur=0.5))),
    ]
    if colour:
        parts.append((0.35, ops.sqrt(_apply_grid(_apply_hues(ink), 3, blur=0.5))))
    weighed = [layers.Rescaling(weight)(layers.UnitNormalization()(x)) for weight, x in parts]
    features = layers.UnitNormalization(name="features")(layers.Concatenate()(weighed))
    return keras.Model(pictures, features, name="likeness")


def _apply_narrowing(x: keras.KerasTensor, channels: int) -> keras.KerasTensor:
    """Fewer channels, by a random rotation, which keeps cosines nearly as they were."""
    basis, _ = np.linalg.qr(np.random.default_rng(0).normal(size=(x.shape[-1], channels)))
    return _apply_fixed_conv(x, basis[None, None])


def _apply_directions(ink: keras.KerasTensor) -> keras.KerasTensor:
    """The strength of edges in eight directions, alike for a drawn line and a filled outline."""
    rows, columns = np.mgrid[-5.5:6, -5.5:6][..., None]
    angles = np.arange(8) * np.pi / 8
    bell = np.exp(-(rows**2 + columns**2) / 8) / 100
    kernel = (columns * np.cos(angles) + rows * np.sin(angles)) * bell
    grey = ops.mean(ink, axis=3, keepdims=True) + ops.max(ink, axis=3, keepdims=True)
    slopes = ops.square(_apply_fixed_conv(grey, kernel[:, :, None], strides=2, padding="same"))
    steepest = 2 * ops.mean(slopes, axis=3, keepdims=True) + 1e-12
    # The eighth power of a cosine gives each edge to the one or two directions nearest to it.
    return ops.square(ops.square(slopes / steepest)) * ops.sqrt(steepest)


def _apply_hues(ink: keras.KerasTensor) -> keras.KerasTensor:
    """The amount of each of twelve hues, and of black."""
    angles = np.arange(12) * np.pi / 6 - np.arange(3)[:, None] * 2 * np.pi / 3
    ink = layers.AveragePooling2D(2)(ink)
    leaning = _apply_fixed_conv(ink, -np.cos(angles)[None, None])
    hues = ops.relu(leaning - 0.7 * ops.max(leaning, axis=3, keepdims=True))
    return layers.Concatenate()([hues, 0.3 * ops.min(ink, axis=3, keepdims=True) + 1e-6])


def _apply_grid(x: keras.KerasTensor, cells: int, *, blur: float = 0.35) -> keras.KerasTensor:
    """Average a map into cells×cells soft cells, and flatten it. `blur` is in cells."""
    _, side, _, channels = x.shape
    apart = (np.arange(side)[:, None] + 0.5) * cells / side - (np.arange(cells) + 0.5)
    shares = np.exp(-((apart / blur) ** 2) / 2)
    # Far shares would be subnormal numbers, which processors multiply very slowly.
    shares = (shares / shares.sum(axis=0)).round(6)
    x = layers.Permute((1, 3, 2))(layers.Reshape((1, side * side, channels))(x))
    return layers.Flatten()(_apply_fixed_conv(x, np.kron(shares, shares)[None, None]))


def _apply_resnet(pictures: keras.KerasTensor, weights: Weights) -> list[keras.KerasTensor]:
    """The maps after each stage, at a quarter, an eighth and a sixteenth of the picture's size.

    The fourth stage is left out. It knows what kind of thing is shown, but hardly its shape.
    """
    x = layers.Rescaling((1 / _DEVIATION).tolist(), (-_MEAN / _DEVIATION).tolist())(pictures)
    x = layers.ReLU()(_apply_conv(x, weights, "conv1", "bn1", stride=2))
    x = layers.MaxPooling2D(3, 2)(layers.ZeroPadding2D(1)(x))
    maps = []
    for stage, blocks in STAGES.items():
        for block in range(blocks):
            stride = 2 if stage > 1 and block == 0 else 1
            x = _apply_bottleneck(x, weights, f"layer{stage}.{block}", stride)
        maps.append(x)
    return maps


def _apply_fixed_conv(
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
        return _apply_fixed_conv(x, kernel, bias, strides=stride, padding="same")
    # PyTorch pads both sides alike, where "same" would pad the far one more.
    return _apply_fixed_conv(
        layers.ZeroPadding2D(len(kernel) // 2)(x), kernel, bias, strides=stride
    )
