"""NumPy's names for the TensorFlow operations that framing and grading use.

TensorFlow's own NumPy layer would do, but it changes type promotion for the whole process.
"""

from functools import partial
from types import SimpleNamespace

import numpy as np
import tensorflow as tf


def _clip(values: tf.Tensor, low: tf.Tensor | float, high: tf.Tensor | float) -> tf.Tensor:
    """`tf.clip_by_value` takes two passes even between plain numbers, where one would do."""
    if np.isscalar(low) and np.isscalar(high):
        return tf.raw_ops.ClipByValue(t=values, clip_value_min=low, clip_value_max=high)
    return tf.clip_by_value(values, low, high)


TENSORS = SimpleNamespace(
    abs=tf.abs,
    all=tf.reduce_all,
    any=tf.reduce_any,
    arange=tf.range,
    astype=tf.cast,
    clip=_clip,
    concatenate=tf.concat,
    cond=tf.cond,
    cumsum=tf.cumsum,
    exp=tf.exp,
    inner=partial(tf.matmul, transpose_b=True),
    linalg=tf.linalg,
    log1p=tf.math.log1p,
    max=tf.reduce_max,
    maximum=tf.maximum,
    mean=tf.reduce_mean,
    min=tf.reduce_min,
    minimum=tf.minimum,
    reshape=tf.reshape,
    shape=tf.shape,
    sort=tf.sort,
    stack=tf.stack,
    sum=tf.reduce_sum,
    take=tf.gather,
    transpose=tf.transpose,
    where=tf.where,
)
