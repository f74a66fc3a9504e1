"""Copies of a trained network that run anywhere: in float32, and of stock layers."""

from dataclasses import dataclass

import keras
import tensorflow as tf

from logo_embed.networks.normalisation import FusedBatchNormalization
from logo_embed.process import muted, sparing_root_logger


def make_portable(network: keras.Model) -> keras.Model:
    """The same network and weights, which plain Keras can load without this package."""

    def clone(layer: keras.Operation) -> keras.Operation:
        if isinstance(layer, keras.Model):
            return make_portable(layer)
        config, kind = layer.get_config(), type(layer)
        if isinstance(layer, keras.Layer):
            config["dtype"] = "float32"
        if kind is FusedBatchNormalization:
            kind = keras.layers.BatchNormalization
        return kind.from_config(config)

    copy = keras.models.clone_model(network, clone_function=clone)
    copy.set_weights(network.get_weights())
    return copy


@dataclass(frozen=True)
class Exported:
    """A network, the one graph of it that the signatures share, and that graph for LiteRT."""

    network: keras.Model | tf.Module  # A module holds the variables that `traced` reads.
    traced: tf.types.experimental.ConcreteFunction
    litert: bytes


def trace_network(network: keras.Model) -> tf.types.experimental.ConcreteFunction:
    """A network's graph for inference. Its weights are constants, which a server folds together."""
    weights = [
        [each.numpy() for each in variables]
        for variables in (network.trainable_variables, network.non_trainable_variables)
    ]

    @tf.function(autograph=False)
    def function(pictures: tf.Tensor) -> tf.Tensor:
        constants = tf.nest.map_structure(tf.constant, weights)
        return network.stateless_call(*constants, pictures, training=False)[0]

    return function.get_concrete_function(tf.TensorSpec(network.input_shape, name="pictures"))


def export(network: keras.Model) -> Exported:
    """Trace and convert a portable network."""
    traced = trace_network(network)
    with muted(), sparing_root_logger():
        # Given no trackable object, the converter freezes the graph without saving it first.
        litert = tf.lite.TFLiteConverter.from_concrete_functions([traced]).convert()
    return Exported(network, traced, litert)
