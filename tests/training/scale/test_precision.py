import json

import keras
import numpy as np
import pytest
import shallow
import tensorflow as tf

from logo_embed.errors import TrainingError
from logo_embed.networks.precision import choose_precision
from logo_embed.training.batches import Batches

pytestmark = pytest.mark.slow

ROWS = np.arange(100)


@pytest.fixture(scope="module")
def trainer(framed):
    return shallow.build_trainer("softmax", framed, steps=4, precision="mixed_float16")


def overflow_at(steps, monkeypatch):
    """Make these steps' pictures too bright for float16."""
    draw = Batches.draw

    def brighten(self, step, order):
        pictures, labels = draw(self, step, order)
        return pictures * np.float32(1e9 if step in steps else 1), labels

    monkeypatch.setattr(Batches, "draw", brighten)


@pytest.mark.parametrize(("scale", "brightness"), [(2**40, 1), (2**8, 1e9)], ids=["back", "forth"])
def test_an_overflow_changes_nothing_but_the_scale(scale, brightness, trainer, framed):
    loop = trainer.warm_up(ROWS)
    optimiser, pictures = loop.model.optimizer, framed.pictures.astype("float32")
    kept = [*loop.model.weights, *optimiser.inner_optimizer.variables]
    before = [variable.numpy() for variable in kept]
    optimiser.dynamic_scale.assign(scale)

    logs = loop.take_step((pictures * brightness, framed.brands))

    assert (logs["skipped"], optimiser.dynamic_scale.numpy()) == (1, scale / 2)
    assert np.isfinite([logs["loss"], logs["spread"]]).all()
    assert all((now.numpy() == then).all() for now, then in zip(kept, before, strict=True))
    optimiser.dynamic_scale.assign(2**8)
    assert loop.take_step((pictures, framed.brands))["skipped"] == 1
    assert (kept[0].numpy() != before[0]).any()


def test_training_goes_on_past_skipped_steps_and_keeps_to_its_schedule(trainer, monkeypatch):
    overflow_at({0, 2}, monkeypatch)
    optimiser = trainer.warm_up(ROWS).model.optimizer

    history = trainer.fit(ROWS, 0)

    assert [logs["skipped"] for logs in history] == [1, 0, 1, 0]
    assert ["loss" in logs for logs in history] == [False, True, False, True]
    assert optimiser.iterations.numpy() == 4
    assert np.isfinite(shallow.join_weights(trainer.networks["model"])).all()


@pytest.mark.parametrize(("steps", "message"), [(4, "4 of the first 4"), (99, "of the first 18 ")])
def test_endless_overflow_stops_training(steps, message, trainer, monkeypatch):
    overflow_at(range(steps), monkeypatch)
    monkeypatch.setattr(trainer, "steps", steps)

    with pytest.raises(TrainingError, match=message):
        trainer.fit(ROWS, 0)


def test_float16_is_announced_and_exported_as_float32(cli, study, tmp_path):
    options = ("--data", study, "--out", tmp_path, "--epochs", 2, "--precision", "mixed_float16")

    assert " in mixed_float16." in cli("train", "--model", "vae", *options).stderr

    history, _ = shallow.read_saved(tmp_path / "1")
    assert [logs["skipped"] for logs in history] == [0, 0]
    for name in ("model", "encoder", "decoder"):
        network = keras.saving.load_model(tmp_path / f"1/assets.extra/{name}.keras")
        assert {layer.compute_dtype for layer in network.layers} == {"float32"}


def test_a_model_with_no_steps_stays_in_float32_and_says_so(cli, study, tmp_path):
    options = ("--data", study, "--out", tmp_path, "--precision", "mixed_bfloat16")

    assert "stays in float32" in cli("train", "--model", "pixels", *options).stderr

    record = json.loads((tmp_path / "1/assets.extra/run.json").read_text())
    assert record["settings"]["precision"] == "float32"


@pytest.mark.parametrize(
    ("capabilities", "precision"),
    [([(9, 0)], "mixed_bfloat16"), ([(8, 6), (7, 5)], "mixed_float16"), ([(6, 1)], "float32")],
)
def test_auto_goes_by_the_oldest_gpu(capabilities, precision, monkeypatch):
    gpus = [{"compute_capability": capability} for capability in capabilities]
    monkeypatch.setattr(tf.config, "get_visible_devices", lambda _: gpus)
    monkeypatch.setattr(tf.config.experimental, "get_device_details", dict)

    assert choose_precision("auto") == precision


def test_tf32_is_off_while_training_and_as_it_was_afterwards(framed, monkeypatch):
    enabled, seen = tf.config.experimental.tensor_float_32_execution_enabled, []
    monkeypatch.setattr("logo_embed.training.loop.check_step", lambda *_: seen.append(enabled()))

    shallow.train(shallow.build_trainer("triplet", framed))

    assert (seen, enabled()) == ([False, False], True)
