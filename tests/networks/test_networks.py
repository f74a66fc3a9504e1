import keras
import numpy as np
import pytest

from logo_embed import networks
from logo_embed.networks.normalisation import FusedBatchNormalization
from logo_embed.networks.portable import make_portable
from logo_embed.networks.precision import building_in

PICTURES = np.random.default_rng(0).uniform(0, 255, (4, 50, 50, 3)).astype("float32")


@pytest.mark.parametrize("build", [networks.build_base, networks.build_trilinear])
@pytest.mark.parametrize("precision", ["float32", "mixed_bfloat16"])
def test_a_network_gives_32_values_of_length_1_and_survives_saving(build, precision, tmp_path):
    with building_in(precision):
        network = build()
    make_portable(network).save(tmp_path / "model.keras")

    embeddings = network(PICTURES).numpy()

    assert (embeddings.shape, embeddings.dtype) == ((4, 32), "float32")
    assert np.linalg.norm(embeddings, axis=1) == pytest.approx(1, abs=1e-5)
    loaded = keras.saving.load_model(tmp_path / "model.keras")
    assert all(type(layer).__module__.startswith("keras.") for layer in loaded.layers)
    np.testing.assert_allclose(
        loaded(PICTURES), embeddings, atol=1e-5 if precision == "float32" else 0.03
    )


def test_the_base_has_six_blocks_of_three_convolutions():
    layers = networks.build_base().layers

    assert sum(getattr(layer, "kernel_size", None) == (3, 3) for layer in layers) == 18
    assert sum(isinstance(layer, keras.layers.Add) for layer in layers) == 6


def test_blocks_keep_or_halve_the_size():
    x = keras.Input((13, 13, 8))

    assert networks.apply_identity_block(x, name="a").shape == x.shape
    assert networks.apply_projection_block(x, 24, name="b").shape == (None, 7, 7, 24)


@pytest.mark.parametrize("side", [32, 50, 61])
def test_the_decoder_paints_any_size(side):
    assert networks.build_decoder(side=side)(np.zeros((2, 32))).shape == (2, side, side, 3)


def test_fused_normalisation_matches_the_stock_layer():
    fused, stock = FusedBatchNormalization(momentum=0.5), keras.layers.BatchNormalization(-1, 0.5)

    for training in (True, False):
        np.testing.assert_allclose(
            fused(PICTURES, training=training), stock(PICTURES, training=training), atol=1e-3
        )
