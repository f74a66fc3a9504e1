"""Our losses beside the real TensorFlow Addons, in the environment that .ci/run makes for it."""

import itertools
import json
import subprocess
from functools import partial
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf

from logo_embed.objectives import contrastive_loss, semi_hard_triplet_loss

pytestmark = pytest.mark.slow

LOSSES = {
    "triplet": partial(semi_hard_triplet_loss, squared=False),
    "squared triplet": semi_hard_triplet_loss,
    "contrastive": contrastive_loss,
}


def list_batches():
    rng = np.random.default_rng(0)
    for count, brands, margin in itertools.product((2, 7, 32, 128), (1, 3, 10), (0.2, 1.0)):
        points = rng.normal(size=(count, 32))
        points /= np.linalg.norm(points, axis=1, keepdims=True)
        yield rng.integers(0, brands, count).tolist(), points.tolist(), margin
    # Each picture twice, on a grid where the arithmetic is exact: distances are 0, and they tie.
    for count in (4, 12):
        brands, points = rng.integers(0, 3, count), rng.integers(0, 64, (count, 4)) / 64
        yield 2 * brands.tolist(), 2 * points.tolist(), 0.5
    yield [0, 1, 2], np.eye(3).tolist(), 0.2


BATCHES = list(list_batches())


@pytest.fixture(scope="module")
def addons(tmp_path_factory, lacking):
    python = Path(__file__).parents[2] / ".venv/addons/bin/python"
    if not python.exists():
        lacking("TensorFlow Addons is not installed: .ci/run puts it in .venv/addons")
    folder = tmp_path_factory.mktemp("addons")
    (folder / "batches.json").write_text(json.dumps(BATCHES))
    command = [python, Path(__file__).with_name("addons_oracle.py"), "batches.json", "answers.json"]
    subprocess.run(command, cwd=folder, check=True)
    return json.loads((folder / "answers.json").read_text())


@pytest.mark.parametrize("name", LOSSES)
def test_losses_and_gradients_match_wherever_addons_is_finite(name, addons):
    compared = 0
    for (brands, points, margin), (value, slope) in zip(BATCHES, addons[name], strict=True):
        variable = tf.Variable(points, dtype=tf.float32)
        with tf.GradientTape() as tape:
            loss = LOSSES[name](variable, np.array(brands), margin=margin)
        gradient = tape.gradient(loss, variable)

        assert np.isfinite([loss, *np.ravel(gradient)]).all()
        if np.isfinite([value, *np.ravel(slope)]).all():
            assert float(loss) == pytest.approx(value, abs=1e-5)
            np.testing.assert_allclose(gradient, slope, rtol=0, atol=1e-5)
            compared += 1
    # Addons gives NaN only for the few batches with no two pictures of a brand.
    assert compared >= len(BATCHES) - 6
