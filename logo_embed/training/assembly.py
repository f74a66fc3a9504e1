"""From a row of the catalogue to a compiled Keras model, and back to its embedding network."""

import keras
import tensorflow as tf

from logo_embed import networks, objectives
from logo_embed.catalogue import ModelSpec, Recipe
from logo_embed.objectives.objective import Objective
from logo_embed.training.muon import Muon

EMBEDDING_SIZE = 32
_WARM_UP = 0.08
# Keras starts at 2**15, and spends a short run's first steps on halving that. The VAE's loss is a
# sum over pixels, so its gradients are far larger than the others'.
_LOSS_SCALE, _VAE_LOSS_SCALE = 2.0**13, 2.0**6
_STEPS_TO_DOUBLE_SCALE = 200


class WarmUpThenDecay(keras.optimizers.schedules.LearningRateSchedule):
    """Rises in a straight line to `peak`, then falls in one to zero at the last step."""

    def __init__(self, peak: float, steps: int) -> None:
        self.peak, self.steps = peak, steps

    def __call__(self, step: tf.Tensor) -> tf.Tensor:
        done = (tf.cast(step, tf.float32) + 0.5) / self.steps
        return self.peak * tf.minimum(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))


def assemble(
    spec: ModelSpec, recipe: Recipe, *, brands: int, steps: int, seed: int, xla: bool | None = None
) -> Objective:
    """Build and compile a model, with weights that depend on the seed alone.

    Unless `xla` says, Keras chooses it for a single GPU, and not for several or for a CPU.
    """
    keras.utils.set_random_seed(seed)
    model = _build_objective(spec, recipe, brands, seed)
    kind = Muon if recipe.optimiser == "muon" else keras.optimizers.Adam
    optimiser = kind(WarmUpThenDecay(recipe.rate, steps))
    if model.compute_dtype == "float16":
        scale = _VAE_LOSS_SCALE if spec.objective == "vae" else _LOSS_SCALE
        optimiser = keras.optimizers.LossScaleOptimizer(optimiser, scale, _STEPS_TO_DOUBLE_SCALE)
    model.compile(optimiser, jit_compile="auto" if xla is None else xla)
    model.optimizer.build(model.trainable_weights)
    return model


def _build_objective(spec: ModelSpec, recipe: Recipe, brands: int, seed: int) -> Objective:
    if spec.objective == "vae":
        encoder = networks.build_base(size=2 * EMBEDDING_SIZE, normalise=False)
        decoder = networks.build_decoder(size=EMBEDDING_SIZE)
        return objectives.VariationalAutoencoder(encoder, decoder, beta=recipe.beta, seed=seed)
    if spec.network == "trilinear":
        network = networks.build_trilinear(size=EMBEDDING_SIZE, dropout=recipe.dropout)
    else:
        network = networks.build_base(size=EMBEDDING_SIZE)
    if spec.objective == "softmax":
        return objectives.SoftmaxModel(
            network, brands, scale=recipe.scale, smoothing=recipe.smoothing
        )
    kind = objectives.TripletModel if spec.objective == "triplet" else objectives.ContrastiveModel
    return kind(network, margin=recipe.margin, mined=recipe.batching == "mined")


def finished_networks(model: Objective) -> dict[str, keras.Model]:
    """What is worth keeping, by name: "model" gives embeddings, and a VAE has its two halves."""
    if not isinstance(model, objectives.VariationalAutoencoder):
        return {"model": model.network}
    mean = model.network.output[:, :EMBEDDING_SIZE]
    embedding = keras.layers.UnitNormalization(dtype="float32", name="embedding")(mean)
    return {
        "model": keras.Model(model.network.input, embedding),
        "encoder": model.network,
        "decoder": model.decoder,
    }
