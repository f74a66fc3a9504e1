"""The `tuned` recipe's optimiser."""

import keras
import tensorflow as tf

_MOMENTUM = 0.9
_BOOST = 4  # An orthogonal update has small entries, so it takes this many times the rate.


@tf.function(autograph=False)  # Traced once for each shape, however many kernels share it.
def _orthogonalise(update: tf.Tensor) -> tf.Tensor:
    """Move a kernel's singular values close to 1, by Newton-Schulz iteration.

    The iteration runs on the small Gram matrix, so the tall one is multiplied only twice.
    """
    tall = tf.math.l2_normalize(tf.reshape(update, (-1, update.shape[-1])))
    gram = tf.matmul(tall, tall, transpose_a=True)
    identity = tf.eye(update.shape[-1])
    product = identity
    for _ in range(5):
        factor = 3.4445 * identity - 4.775 * gram + 2.0315 * gram @ gram
        product, gram = product @ factor, factor @ gram @ factor
    return tf.reshape(tall @ product, update.shape)


class Muon(keras.Optimizer):
    """Orthogonalised momentum for kernels larger than 1×1, and Adam elsewhere.

    Keras has a Muon too, which spells out every update and so is slow to trace.
    """

    def build(self, variables: list[keras.Variable]) -> None:
        super().build(variables)
        self.means, self.squares = self.add_optimizer_variables(variables, ["mean", "square"])

    def update_step(self, gradient: tf.Tensor, variable: tf.Variable, rate: tf.Tensor) -> None:
        index = self._get_variable_index(variable)
        mean = self.means[index].value
        if variable.shape.rank == 4 and variable.shape[0] > 1:
            ahead = gradient + _MOMENTUM * mean.assign(_MOMENTUM * mean + gradient)
            variable.assign_sub(_BOOST * rate * _orthogonalise(ahead), read_value=False)
            return
        # The rate's warm-up stands in for Adam's bias correction.
        tf.raw_ops.ResourceApplyAdam(
            var=variable.handle,
            m=mean.handle,
            v=self.squares[index].value.handle,
            beta1_power=0.0,
            beta2_power=0.0,
            lr=rate,
            beta1=_MOMENTUM,
            beta2=0.95,
            epsilon=1e-8,
            grad=gradient,
        )
