"""Run in TensorFlow a network that `graphs.py` wrote for LiteRT: to serve it, or to use a GPU."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import tensorflow as tf

from logo_embed.graphs import Quantised, read_graph
from logo_embed.networks.portable import Exported


def _dense(x: tf.Tensor, kernel: Any, bias: tf.Tensor) -> tf.Tensor:
    steps, scales = kernel if isinstance(kernel, Quantised) else (kernel, 1.0)
    rows = tf.matmul(tf.reshape(x, (-1, x.shape[-1])), tf.cast(steps, "float32"), transpose_b=True)
    return tf.reshape(rows * scales + bias, (-1, *x.shape[1:-1], steps.shape[0]))


# With the options that `graphs.py` gives them.
_OPERATIONS: dict[str, Callable[..., tf.Tensor]] = {
    "ADD": tf.add,
    "BATCH_MATMUL": tf.matmul,
    "CONCATENATION": lambda *parts: tf.concat(parts, axis=-1),
    "DEQUANTIZE": lambda kernel: kernel,  # `_dense` does that, with the smaller array to scale.
    "DIV": tf.divide,
    "FULLY_CONNECTED": _dense,
    "GELU": partial(tf.nn.gelu, approximate=True),
    "MEAN": partial(tf.reduce_mean, keepdims=True),
    "MUL": tf.multiply,
    "REDUCE_MAX": partial(tf.reduce_max, keepdims=True),
    "REDUCE_MIN": partial(tf.reduce_min, keepdims=True),
    "RELU": tf.nn.relu,
    "RESHAPE": tf.reshape,
    "RSQRT": tf.math.rsqrt,
    "SOFTMAX": tf.nn.softmax,
    "SQRT": tf.sqrt,
    "SQUARE": tf.square,
    "SUB": tf.subtract,
    "SUM": partial(tf.reduce_sum, keepdims=True),
    "TRANSPOSE": tf.transpose,
}


def replay(litert: bytes) -> Exported:
    """The network in a LiteRT file, in float32 arithmetic. Its 8-bit weights stay 8-bit.

    Raises KeyError if the file asks for any operation but the arithmetic above.
    """
    graph, holder = read_graph(litert), tf.Module()

    def hold(array: np.ndarray) -> Any:
        # As constants, matrices would be copied into every graph that is traced or saved.
        return tf.Variable(array, trainable=False) if array.ndim > 1 else array

    constants = tf.nest.map_structure(hold, graph.constants)
    holder.matrices = [each for each in tf.nest.flatten(constants) if isinstance(each, tf.Variable)]

    @tf.function(autograph=False)
    def run(pictures: tf.Tensor) -> tf.Tensor:
        tensors = {graph.input: pictures, **constants}
        for operation, inputs, output in graph.steps:
            tensors[output] = _OPERATIONS[operation](*(tensors[index] for index in inputs))
        return tensors[graph.output]

    given = tf.TensorSpec((None, *graph.shape), name="pictures")
    return Exported(holder, run.get_concrete_function(given), litert)
