"""Batch normalisation through TensorFlow's fused kernel."""

import keras
import tensorflow as tf

from logo_embed.networks.replicas import add_up, count_replicas


@keras.saving.register_keras_serializable("logo_embed")
class FusedBatchNormalization(keras.layers.BatchNormalization):
    """The stock layer, with the same weights, for N×H×W×C input.

    Keras 3 spells the normalisation out in a dozen operations, which on a CPU take longer than
    the convolution before them. On several devices, the statistics are the whole batch's.
    """

    def call(self, inputs: tf.Tensor, training: bool | None = None) -> tf.Tensor:
        training = bool(training and self.trainable)
        if training and count_replicas() > 1:
            return self._normalise_together(inputs)
        outputs, mean, variance = tf.compat.v1.nn.fused_batch_norm(
            inputs,
            self.gamma.value,
            self.beta.value,
            self.moving_mean.value,
            self.moving_variance.value,
            epsilon=self.epsilon,
            is_training=training,
            exponential_avg_factor=1 - self.momentum,
        )
        if training:
            self.moving_mean.value.assign(mean, read_value=False)
            self.moving_variance.value.assign(variance, read_value=False)
        return outputs

    def _normalise_together(self, inputs: tf.Tensor) -> tf.Tensor:
        """What the fused kernel would do if it had every replica's share."""
        values, axes = tf.cast(inputs, tf.float32), (0, 1, 2)
        own_mean, own_variance = tf.nn.moments(values, axes)
        own_count = tf.cast(tf.reduce_prod(tf.shape(values)[:3]), tf.float32)
        # One exchange a layer, since each makes the devices wait for one another.
        moments = [tf.ones_like(own_mean), own_mean, own_variance + tf.square(own_mean)]
        count, total, squares = tf.unstack(add_up(own_count * tf.stack(moments)), 3)
        mean = total / count
        variance = tf.nn.relu(squares / count - tf.square(mean))
        unbiased = variance * count / tf.maximum(count - 1, 1)
        for moving, latest in ((self.moving_mean, mean), (self.moving_variance, unbiased)):
            moving.assign(self.momentum * moving.value + (1 - self.momentum) * latest)
        outputs = tf.nn.batch_normalization(
            values, mean, variance, self.beta.value, self.gamma.value, self.epsilon
        )
        return tf.cast(outputs, inputs.dtype)
