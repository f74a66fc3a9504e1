"""Under tf.distribute each replica holds a share of the batch. These let it see the whole.

Shares may differ in size. Everything here is differentiable, and does nothing on one device.
"""

import keras
import tensorflow as tf


def count_replicas() -> int:
    """How many replicas run the calling code together."""
    context = tf.distribute.get_replica_context()
    return context.num_replicas_in_sync if context else 1


def add_up(value: tf.Tensor) -> tf.Tensor:
    """The sum of every replica's value."""
    if count_replicas() == 1:
        return value
    return tf.distribute.get_replica_context().all_reduce("SUM", value)


def gather(share: tf.Tensor) -> tf.Tensor:
    """Every replica's rows, in order. On several replicas they come as float32."""
    if count_replicas() == 1:
        return share
    # TensorFlow's own all_gather gives wrong gradients for unequal shares.
    padding = [_count_around(share)] + [(0, 0)] * (share.shape.rank - 1)
    return add_up(tf.pad(tf.cast(share, tf.float32), padding))


def own_rows(whole: tf.Tensor, share: tf.Tensor) -> tf.Tensor:
    """The rows of `whole` that lie where this replica's `share` does."""
    if count_replicas() == 1:
        return whole
    before, _ = _count_around(share)
    return whole[before : before + tf.shape(share)[0]]


class WholeBatchDropout(keras.layers.Dropout):
    """Drops what one device would. With the stock layer, every replica draws the same mask."""

    def call(self, inputs: tf.Tensor, training: bool = False) -> tf.Tensor:
        dropped = own_rows(super().call(gather(inputs), training), inputs)
        return tf.ensure_shape(tf.cast(dropped, inputs.dtype), inputs.shape)


def _count_around(share: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """How many rows the replicas before this one hold, and how many those after it."""
    place = tf.distribute.get_replica_context().replica_id_in_sync_group
    # As floats, which every kind of device can add up.
    own = tf.one_hot(place, count_replicas()) * tf.cast(tf.shape(share)[0], tf.float32)
    counts = tf.cast(add_up(own), tf.int32)
    return tf.reduce_sum(counts[:place]), tf.reduce_sum(counts[place + 1 :])
