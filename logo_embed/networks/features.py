"""The `likeness` model's network. It learns nothing from a study, so one pass serves every fold."""

import keras
import numpy as np
from keras import layers, ops

from logo_embed.networks.backbone import Weights, apply_fixed_conv, apply_resnet


def build_features(weights: Weights, *, side: int, colour: bool) -> keras.Model:
    """From framed pictures to about 13,000 values of length 1.

    Each part keeps a coarse grid of where things lie, so a mirrored or missing part shows.
    """
    pictures = keras.Input((side, side, 3), name="pictures")
    ink = layers.Rescaling(-1 / 255, offset=1)(pictures)
    _, strokes, shapes = apply_resnet(pictures, weights)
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
    return apply_fixed_conv(x, basis[None, None])


def _apply_directions(ink: keras.KerasTensor) -> keras.KerasTensor:
    """The strength of edges in eight directions, alike for a drawn line and a filled outline."""
    rows, columns = np.mgrid[-5.5:6, -5.5:6][..., None]
    angles = np.arange(8) * np.pi / 8
    bell = np.exp(-(rows**2 + columns**2) / 8) / 100
    kernel = (columns * np.cos(angles) + rows * np.sin(angles)) * bell
    grey = ops.mean(ink, axis=3, keepdims=True) + ops.max(ink, axis=3, keepdims=True)
    slopes = ops.square(apply_fixed_conv(grey, kernel[:, :, None], strides=2, padding="same"))
    steepest = 2 * ops.mean(slopes, axis=3, keepdims=True) + 1e-12
    # The eighth power of a cosine gives each edge to the one or two directions nearest to it.
    return ops.square(ops.square(slopes / steepest)) * ops.sqrt(steepest)


def _apply_hues(ink: keras.KerasTensor) -> keras.KerasTensor:
    """The amount of each of twelve hues, and of black."""
    angles = np.arange(12) * np.pi / 6 - np.arange(3)[:, None] * 2 * np.pi / 3
    ink = layers.AveragePooling2D(2)(ink)
    leaning = apply_fixed_conv(ink, -np.cos(angles)[None, None])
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
    return layers.Flatten()(apply_fixed_conv(x, np.kron(shares, shares)[None, None]))
