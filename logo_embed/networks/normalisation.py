"""Batch normalisation through TensorFlow's fused kernel."""

import keras
import tensorflow as tf


@keras.saving.register_keras_serializable("logo_embed")
class FusedBatchNormalization(keras.layers.BatchNormalization):
    """The stock layer, with the same weights, for N×H×W×C input.

    Keras 3 spells the normalisation out in a dozen operations, which on a CPU take longer than
    the convolution before them.
    """

    def call(self, inputs: tf.Tensor, training: bool | None = None) -> tf.Tensor:
        training = bool(training and self.trainable)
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
