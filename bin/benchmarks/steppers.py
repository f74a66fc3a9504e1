"""One way to take training steps, in a process of its own. It prints their rate, once warm.

usage: steppers.py plain|ours|theirs STUDY
"""

import sys
import time
from collections.abc import Callable
from pathlib import Path

import keras
import numpy as np
from keras import layers

from logo_embed import networks, objectives
from logo_embed.catalogue import MODELS, Recipe
from logo_embed.networks.blocks import apply_conv
from logo_embed.networks.portable import make_portable
from logo_embed.networks.precision import building_in, choose_precision
from logo_embed.pictures.framing import Framing
from logo_embed.study.framed import FramedStudy, frame_study, without_unused_colour
from logo_embed.study.reading import read_study
from logo_embed.training.batches import Batches
from logo_embed.training.devices import find_devices
from logo_embed.training.loop import Loop
from logo_embed.training.trainer import Trainer

Train = Callable[[int], object]  # Takes so many steps.

_BATCH, _STEPS = 128, 100


def prepare_plain(framed: FramedStudy) -> Train:
    """Our network and loss in Keras as it comes, with Adam and no augmentation."""
    network = make_portable(networks.build_trilinear())
    network.compile("adam", lambda brands, points: objectives.band_triplet_loss(points, brands))

    def train(steps: int) -> object:
        rows = np.resize(np.arange(len(framed.brands)), steps * _BATCH)
        return network.fit(framed.pictures[rows], framed.brands[rows], _BATCH, verbose=0)

    return train


def prepare_ours(framed: FramedStudy) -> Train:
    """What `train` does, with its augmentation and its costlier optimiser."""
    spec, rows = MODELS["deeprank"], np.arange(len(framed.brands))
    trainer = Trainer(spec, spec.tuned, framed, steps=_STEPS, precision=choose_precision("auto"))
    loop = trainer.warm_up(rows)
    return lambda steps: loop.run(_draw(framed, spec.tuned), steps, None)


def prepare_theirs(framed: FramedStudy) -> Train:
    """The peers' network and recipe, in our layers, loss and loop."""
    with building_in(choose_precision("auto")):
        model = objectives.TripletModel(_build_their_network())
    model.compile("adam", jit_compile=False)
    loop = Loop(model, find_devices())
    return lambda steps: loop.run(_draw(framed, Recipe()), steps, None)


def _build_their_network() -> keras.Model:
    """A full-size stem, and blocks that pool after their first convolution."""
    pictures = keras.Input((50, 50, 3))
    shades = layers.Rescaling(1 / 255)(pictures)
    x = layers.ReLU()(apply_conv(shades, 16, 3, name="stem"))
    for width in (16, 32, 64):
        skip = apply_conv(x, width, 1, stride=2, name=f"skip{width}")
        x = layers.ReLU()(apply_conv(x, width, 3, name=f"first{width}"))
        x = layers.MaxPooling2D(2, padding="same")(x)
        x = layers.ReLU()(apply_conv(x, width, 3, name=f"second{width}"))
        x = layers.ReLU()(apply_conv(x, width, 3, name=f"third{width}") + skip)
        x = networks.apply_identity_block(x, name=f"identity{width}")
    paths = [layers.Dense(32)(layers.GlobalAveragePooling2D()(x))]
    for shrink, stride, pool in ((2, 2, 3), (4, 1, 4)):
        x = layers.AveragePooling2D(shrink)(shades)
        x = layers.Conv2D(16, 8, stride, "same", activation="relu")(x)
        paths.append(layers.Flatten()(layers.MaxPooling2D(pool, padding="same")(x)))
    paths = [layers.UnitNormalization(dtype="float32")(path) for path in paths]
    x = layers.Dense(32, dtype="float32")(layers.Concatenate(dtype="float32")(paths))
    return keras.Model(pictures, layers.UnitNormalization(dtype="float32")(x))


def _draw(framed: FramedStudy, recipe: Recipe) -> Batches:
    return Batches(
        pictures=framed.pictures,
        brands=framed.brands,
        rows=np.arange(len(framed.brands)),
        references=framed.references,
        reference_brands=framed.reference_brands,
        colour=framed.framing.colour,
        recipe=recipe,
        seed=0,
    )


def main(way: str, study: str) -> None:
    framed = without_unused_colour(frame_study(read_study(Path(study)), Framing()))
    train = {"plain": prepare_plain, "ours": prepare_ours, "theirs": prepare_theirs}[way](framed)
    train(10)
    start = time.perf_counter()
    train(_STEPS)
    sys.stdout.write(f"{_STEPS * _BATCH / (time.perf_counter() - start):.0f} images/s\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
