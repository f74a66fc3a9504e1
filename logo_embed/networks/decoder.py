"""The VAE's way back, from a latent vector to a picture."""

import math

import keras
from keras import layers

from logo_embed.networks.blocks import apply_conv


def build_decoder(*, side: int = 50, size: int = 32) -> keras.Model:
    """From `size` values to side×side×3 logits, whose sigmoid is each channel's brightness."""
    latent = keras.Input((size,), name="latent")
    cells = math.ceil(side / 8)
    x = layers.Dense(cells * cells * 32, activation="relu", name="grid")(latent)
    x = layers.Reshape((cells, cells, 32))(x)
    x = layers.ReLU()(apply_conv(x, 32, 3, name="coarse"))
    x = layers.Conv2DTranspose(32, 2, 2, activation="relu", name="double")(x)
    x = layers.ReLU()(apply_conv(x, 32, 3, name="fine"))
    # Each cell paints 4×4 pixels, which costs far less than convolving at full size.
    # The bias starts the picture as nearly blank paper.
    x = layers.Conv2D(
        4 * 4 * 3, 3, padding="same", bias_initializer=keras.initializers.Constant(2), name="paint"
    )(x)
    x = layers.Reshape((2 * cells, 2 * cells, 4, 12))(x)
    x = layers.Reshape((8 * cells, 8 * cells, 3))(layers.Permute((1, 3, 2, 4))(x))
    spare = 8 * cells - side
    x = layers.Cropping2D(((spare // 2, spare - spare // 2),) * 2, dtype="float32")(x)
    return keras.Model(latent, x, name="decoder")
