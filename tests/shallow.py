"""Training with one residual block in place of six, which traces and compiles far sooner.

Run as a script, this is the `logo-embed` command with such networks. It keeps every step, and is
killed during the one in KILL_AT.
"""

# ruff: noqa: E402

import json
import os
import signal
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import numpy as np

from logo_embed.process import start_tensorflow

start_tensorflow()

import keras

from logo_embed.catalogue import look_up
from logo_embed.cli import main
from logo_embed.networks import blocks, encoders
from logo_embed.pictures.framing import Framing
from logo_embed.study.framed import frame_study, open_study
from logo_embed.training import checkpoints, loop
from logo_embed.training.trainer import Trainer

# Between them: every objective, both optimisers, both kinds of mining, dropout and relevance.
CASES = {
    "softmax": ("visnet", "tuned", "brand"),
    "triplet": ("deeprank", "tuned", "relevance"),
    "contrastive": ("ranknet", "tuned", "brand"),
    "vae": ("vae", "tuned", "brand"),
    "mined-triplet": ("deeprank", "paper", "brand"),
    "mined-contrastive": ("ranknet", "paper", "relevance"),
}


def apply_one_block(x):
    x = blocks.apply_conv(x, 8, 5, stride=4, name="stem")
    x = blocks.apply_projection_block(x, 8, name="block")
    return keras.layers.Flatten()(keras.layers.AveragePooling2D(3)(x))


def one_block():
    return mock.patch.object(encoders, "_apply_deep", apply_one_block)


def frame(root):
    return frame_study(open_study(Path(root)), Framing())


def build_trainer(case, framed, *, steps=2, precision="float32", **options):
    model, recipe, sampling = CASES[case]
    spec, method = look_up(model, recipe, sampling=sampling)
    return Trainer(spec, method, framed, steps=steps, precision=precision, **options)


def train(trainer):
    """The losses, and all the weights in a row."""
    history = trainer.fit(np.arange(len(trainer.framed.pictures)), 0, None)
    return [logs["loss"] for logs in history], join_weights(*trainer.networks.values())


@contextmanager
def stopping_at(step, number=signal.SIGINT):
    """Send this process a signal during a step, counted from 0."""

    def check(logs, done, steps, check_step=loop.check_step):
        if done == step + 1:
            signal.raise_signal(number)
        check_step(logs, done, steps)

    # A shell starts background jobs with Ctrl-C ignored.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with mock.patch.object(loop, "check_step", check):
            yield
    finally:
        signal.signal(signal.SIGINT, before)


def assert_alike(one, other):
    """Adam takes a whole step on a gradient that is only rounding, so a few weights may differ."""
    np.testing.assert_allclose(one[0], other[0], rtol=1e-3)
    assert np.mean(np.abs(one[1] - other[1]) > 3e-4) < 0.01  # Under a tenth of a step.


def join_weights(*models):
    return np.concatenate([weight.ravel() for model in models for weight in model.get_weights()])


def read_saved(version):
    """A version's history, and its weights as they are served."""
    extras = version / "assets.extra"
    history = json.loads((extras / "run.json").read_text())["history"]
    return history, join_weights(keras.saving.load_model(extras / "model.keras"))


if __name__ == "__main__":
    encoders._apply_deep, checkpoints._SECONDS_APART = apply_one_block, 0
    checkpoints._WORK_PER_WRITE = 0
    with stopping_at(int(os.environ["KILL_AT"]), signal.SIGKILL):
        main()
