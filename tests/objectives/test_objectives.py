import itertools
import math
import statistics

import keras
import numpy as np
import pytest
import tensorflow as tf
from hypothesis import given
from hypothesis import strategies as st

from logo_embed import objectives
from logo_embed.objectives.losses import given_contrastive_loss, given_triplet_loss
from logo_embed.objectives.mining import mine_triplets

BATCH_LOSSES = [
    objectives.semi_hard_triplet_loss,
    objectives.band_triplet_loss,
    objectives.contrastive_loss,
]


def random_batch(seed, count):
    rng = np.random.default_rng(seed)
    points = rng.normal(size=(count, 3)).astype("float32")
    return points / np.linalg.norm(points, axis=1, keepdims=True), rng.integers(0, 3, count)


@given(st.integers(0, 999), st.integers(1, 14))
def test_triplet_loss_and_its_gradient_match_a_loop(seed, count):
    points, brands = random_batch(seed, count)
    terms, slopes = [], []
    for a, p in itertools.permutations(range(count), 2):
        near = math.dist(points[a], points[p]) ** 2
        band = [
            n
            for n in range(count)
            if brands[n] != brands[a] and near < math.dist(points[a], points[n]) ** 2 < near + 0.7
        ]
        if brands[a] == brands[p] and band:
            far = statistics.fmean(math.dist(points[a], points[n]) ** 2 for n in band)
            terms.append(near - far + 0.7)
            slopes.append(np.zeros_like(points))
            for other, weight in [(p, 1), *((n, -1 / len(band)) for n in band)]:
                slopes[-1][[a, other]] += np.outer([2, -2], weight * (points[a] - points[other]))

    variable = tf.Variable(points)
    with tf.GradientTape() as tape:
        loss = objectives.band_triplet_loss(variable, brands, margin=0.7)

    assert float(loss) == pytest.approx(statistics.fmean(terms or [0]), abs=1e-5)
    expected = np.mean(slopes or [points * 0], axis=0)
    np.testing.assert_allclose(tape.gradient(loss, variable), expected, atol=1e-5)


@given(st.integers(0, 999), st.integers(2, 12))
def test_contrastive_loss_matches_a_loop(seed, count):
    points, brands = random_batch(seed, count)
    pulls, pushes = [], []
    for i, j in itertools.combinations(range(count), 2):
        distance = math.dist(points[i], points[j])
        if brands[i] == brands[j]:
            pulls.append(distance**2)
        else:
            pushes.append(max(1 - distance, 0) ** 2)

    plain = objectives.contrastive_loss(points, brands, margin=1)
    balanced = objectives.contrastive_loss(points, brands, margin=1, push=3)

    assert float(plain) == pytest.approx(np.mean(pulls + pushes), abs=1e-5)
    assert float(balanced) == pytest.approx(
        np.mean(pulls or [0]) + 3 * np.mean(pushes or [0]), abs=1e-5
    )


def test_losses_on_given_triplets():
    points = np.array([[0], [0.3], [0.4], [0], [0.1], [2]], "float32")

    assert float(given_triplet_loss(points)) == pytest.approx((0.09 - 0.16 + 0.2) / 2)
    assert float(given_contrastive_loss(points)) == pytest.approx((0.09 + 0.01 + 0.01) / 4)


@pytest.mark.parametrize("loss", BATCH_LOSSES)
@pytest.mark.parametrize("brands", [[0, 1, 2, 3], [0, 0, 0, 0], [0, 0, 1, 1], [0]])
@pytest.mark.parametrize("dtype", [tf.float32, tf.float16])
def test_coinciding_embeddings_give_no_nan(loss, brands, dtype):
    points = tf.Variable(tf.cast(tf.fill((len(brands), 4), 300.0), dtype))
    with tf.GradientTape() as tape:
        value = loss(points, np.array(brands))

    assert np.isfinite(value)
    assert np.isfinite(tape.gradient(value, points)).all()


def test_mined_negatives_are_semi_hard_wherever_one_is():
    points, brands = random_batch(0, 1600)
    anchors = np.arange(1600)

    triplets = mine_triplets(points, brands, anchors, np.random.default_rng(0), margin=0.2)

    assert (triplets[:, 0] == anchors).all()
    for a, p, n in triplets:
        assert a != p
        assert brands[a] == brands[p] != brands[n]
        distances = np.square(points - points[a]).sum(axis=1)
        band = (brands != brands[a]) & (np.abs(distances - distances[p] - 0.1) < 0.0999)
        assert abs(distances[n] - distances[p] - 0.1) < 0.1001 or not band.any()


def own_network(size, *last):
    hidden = keras.layers.Dense(32, activation="relu")
    layers = [keras.layers.Rescaling(1 / 255), keras.layers.Flatten(), hidden]
    return keras.Sequential([keras.Input((4, 4, 1)), *layers, keras.layers.Dense(size), *last])


@pytest.fixture
def patterns():
    """Three patterns under noise, in a number that leaves a last batch of one."""
    keras.utils.set_random_seed(0)
    rng = np.random.default_rng(0)
    brands = np.arange(97) % 3
    pictures = rng.integers(0, 2, (3, 4, 4, 1))[brands] * 120 + rng.uniform(0, 135, (97, 4, 4, 1))
    return pictures.astype("float32"), brands


def separation(embeddings, brands):
    distances = np.linalg.norm(embeddings[:, None] - embeddings, axis=2)
    same = brands[:, None] == brands
    return distances[~same].mean() / distances[same].mean()


@pytest.mark.slow
@pytest.mark.parametrize("jit_compile", [False, True])
@pytest.mark.parametrize(
    "wrap",
    [
        objectives.TripletModel,
        objectives.ContrastiveModel,
        lambda network: objectives.SoftmaxModel(network, 3),
    ],
    ids=["triplet", "contrastive", "softmax"],
)
def test_fit_draws_brands_together_in_a_users_network(wrap, jit_compile, patterns):
    model = wrap(own_network(8, keras.layers.UnitNormalization()))
    model.compile(keras.optimizers.Adam(0.01), jit_compile=jit_compile)
    before = separation(model.predict(patterns[0], verbose=0), patterns[1])

    history = model.fit(*patterns, epochs=20, validation_data=patterns, verbose=0).history

    assert np.isfinite(history["loss"] + history["val_loss"]).all()
    assert separation(model.predict(patterns[0], verbose=0), patterns[1]) > 1.3 * before


@pytest.mark.slow
def test_a_users_vae_redraws_its_input_and_not_the_mean(patterns):
    pictures = 255 * (patterns[0] > 127).astype("float32")
    decoder = keras.Sequential(
        [keras.Input((4,)), keras.layers.Dense(16), keras.layers.Reshape((4, 4, 1))]
    )
    model = objectives.VariationalAutoencoder(own_network(8), decoder)
    model.compile(keras.optimizers.Adam(0.02))

    model.fit(pictures, epochs=40, verbose=0)

    error = np.abs(model.reconstruct(pictures) - pictures).mean()
    assert error < np.abs(pictures.mean(axis=0) - pictures).mean() / 2
    assert np.linalg.norm(model(pictures), axis=1) == pytest.approx(1)


def test_a_scaled_loss_takes_the_same_step(patterns):
    def step(wrap):
        keras.utils.set_random_seed(0)
        model = objectives.ContrastiveModel(own_network(8))
        model.compile(wrap(keras.optimizers.SGD(0.1)))
        model.train_on_batch(*patterns)
        return model.network.get_weights()[0]

    scaled, plain = step(keras.optimizers.LossScaleOptimizer), step(lambda optimiser: optimiser)

    np.testing.assert_allclose(scaled, plain, atol=1e-6)
