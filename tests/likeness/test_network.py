"""The network against a plain loop, in LiteRT and in TensorFlow, and the cache of its features."""

import sqlite3

import numpy as np
import pytest
import scipy
import stand_in

from logo_embed import cache
from logo_embed.graphs import Graph
from logo_embed.likeness import features, network
from logo_embed.likeness.features import Describer
from logo_embed.likeness.network import EDGES, HUES, KIND, SHARES, label_parts, load_network
from logo_embed.litert import LiteNetwork, run_litert


@pytest.fixture
def litert(stand_in_weights):
    return load_network(stand_in_weights, 48, exact=True)


def transform_plainly(picture, weights):
    """SigLIP as published, a patch and a head at a time. It gives the last tokens, normalised."""

    def get(name):
        return weights[f"vision_model.{name}.weight"], weights.get(f"vision_model.{name}.bias")

    def dense(x, name):
        return x @ get(name)[0].T + get(name)[1]

    def normalise(x, name=None):
        scale, shift = get(name) if name else (1, 0)
        return (x - x.mean(1, keepdims=True)) / np.sqrt(
            x.var(1, keepdims=True) + 1e-6
        ) * scale + shift

    planes, (kernel, bias) = (
        picture.transpose(2, 0, 1) / 127.5 - 1,
        get("embeddings.patch_embedding"),
    )
    x = get("embeddings.position_embedding")[0] + [
        np.sum(kernel * planes[:, top : top + 16, left : left + 16], axis=(1, 2, 3)) + bias
        for top in range(0, 224, 16)
        for left in range(0, 224, 16)
    ]
    for layer in (f"encoder.layers.{number}" for number in range(11)):
        given = normalise(x, f"{layer}.layer_norm1")
        heads = [np.hsplit(dense(given, f"{layer}.self_attn.{each}_proj"), 2) for each in "qkv"]
        mixed = [scipy.special.softmax(q @ k.T / 8, 1) @ v for q, k, v in zip(*heads, strict=True)]
        x = x + dense(np.hstack(mixed), f"{layer}.self_attn.out_proj")
        wide = dense(normalise(x, f"{layer}.layer_norm2"), f"{layer}.mlp.fc1")
        x = x + dense(wide * scipy.special.ndtr(wide), f"{layer}.mlp.fc2")
    return normalise(x)


@pytest.mark.parametrize(("exact", "error"), [(True, 0.01), (False, 0.02)])
def test_the_transformer_matches_a_plain_loop_to_8_bits(exact, error):
    weights = stand_in.make_weights(width=128)
    pictures = np.random.default_rng(0).integers(0, 256, (2, 224, 224, 3), "uint8")
    graph = Graph((224, 224, 3), exact=exact)
    tokens = network._apply_transformer(graph.input, lambda name: weights[f"vision_model.{name}"])

    found = run_litert(graph.finish(tokens[-1].reshape(196 * 128)), pictures)

    wanted = [transform_plainly(picture, weights).ravel() for picture in pictures]
    assert np.sqrt(np.mean((found - wanted) ** 2)) < error


def test_softening_is_a_gaussian_blur_at_full_strength():
    ink = np.pad(np.random.default_rng(0).random((2, 8, 8, 3)), ((0, 0), (12, 12), (9, 15), (0, 0)))
    graph = Graph((32, 32, 3), exact=True)
    softened = network._apply_softening(graph.input).reshape(32 * 32 * 3)

    found = run_litert(graph.finish(softened), ink.astype("float32"))

    wanted = scipy.ndimage.gaussian_filter(ink, 1.2, axes=(1, 2)).reshape(2, -1)
    np.testing.assert_allclose(found, wanted / wanted.max(axis=1, keepdims=True), atol=0.005)


def test_each_part_has_its_share_and_sees_its_own_thing(litert):
    bars = np.full((3, 48, 48, 3), 255, "uint8")
    bars[0, 20:28, 6:42], bars[1, 20:28, 6:42], bars[2, 6:42, 20:28] = (
        (255, 0, 0),
        (0, 0, 255),
        (255, 0, 0),
    )

    found = run_litert(litert, bars)

    parts = label_parts(found.shape[1])
    assert np.bincount(parts, found[0] ** 2) == pytest.approx(SHARES, abs=1e-5)
    edges, hues = (found[1:, parts == p] @ found[0, parts == p] / SHARES[p] for p in (EDGES, HUES))
    assert edges[0] > 0.999 > 0.7 > edges[1]
    assert hues[0] < 0.2 < 0.7 < hues[1]
    assert np.count_nonzero(parts == KIND) == 4 * 64


@pytest.mark.slow
def test_the_path_for_a_gpu_gives_the_same_features(litert, framed, own_cache, monkeypatch):
    monkeypatch.setattr(features, "has_gpu", lambda: True)
    monkeypatch.delattr(features, "LiteNetwork")

    found = Describer(litert)(framed.pictures[:5])

    np.testing.assert_allclose(found, run_litert(litert, framed.pictures[:5]), atol=1e-5)


def test_only_new_pictures_are_embedded_and_together(litert, framed, own_cache, monkeypatch):
    wanted, counts, run = run_litert(litert, framed.pictures), [], LiteNetwork.__call__
    Describer(litert)(np.delete(framed.pictures, [0, 50, 99], axis=0))
    monkeypatch.setattr(
        LiteNetwork, "__call__", lambda self, new, task: counts.append(len(new)) or run(self, new)
    )

    found = Describer(litert)(framed.pictures[::-1])

    assert counts == [3]
    np.testing.assert_allclose(found, wanted[::-1], atol=1e-6)


def test_the_network_is_written_once(stand_in_weights, own_cache, monkeypatch):
    first = load_network(stand_in_weights, 32, exact=False)
    monkeypatch.delattr(network, "Graph")

    assert load_network(stand_in_weights, 32, exact=False) == first


def change_a_value(file):
    with sqlite3.connect(file) as store:
        store.execute("UPDATE results SET value = zeroblob(length(value))")
    store.close()


@pytest.mark.parametrize(
    "damage",
    [
        change_a_value,
        lambda file: file.write_bytes(b"not a database" * 99),
        lambda file: file.write_bytes(file.read_bytes()[:9000]),
        lambda file: (file.unlink(), file.mkdir()),
    ],
    ids=["a value", "overwritten", "cut short", "a folder in its place"],
)
def test_a_damaged_cache_changes_no_feature(damage, litert, framed, own_cache):
    wanted = Describer(litert)(framed.pictures[:9])

    damage(own_cache)

    for _ in range(2):
        assert np.array_equal(Describer(litert)(framed.pictures[:9]), wanted)


def test_the_cache_drops_its_oldest_results_to_stay_within_its_size(own_cache, monkeypatch):
    monkeypatch.setattr(cache, "MOST_BYTES", 500_000)
    keys = [str(number) for number in range(200)]

    for key in keys:
        cache.keep({key: bytes(10_000)})

    kept = [key for key, value in zip(keys, cache.look_up(keys), strict=True) if value]
    assert 20 < len(kept) < 50
    assert kept == keys[-len(kept) :]
    assert own_cache.stat().st_size < 600_000
