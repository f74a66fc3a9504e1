"""Distances between embeddings, always in float32."""

import tensorflow as tf

NO_BRAND = -1  # A picture with this number is like no other, not even another with this number.
UNRATED = -1.0  # The relevance of a picture that nobody rated.


def squared_distances(embeddings: tf.Tensor) -> tf.Tensor:
    """The N×N squared Euclidean distances between N embeddings."""
    embeddings = tf.cast(embeddings, tf.float32)
    lengths = tf.reduce_sum(tf.square(embeddings), axis=1, keepdims=True)
    products = tf.matmul(embeddings, embeddings, transpose_b=True)
    return tf.nn.relu(lengths + tf.transpose(lengths) - 2 * products)


def split_triplets(embeddings: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """The squared distances to the positive and to the negative, for rows in threes.

    The rows run anchor, positive, negative, anchor, and so on.
    """
    embeddings = tf.cast(embeddings, tf.float32)
    positive, negative = (
        tf.reduce_sum(tf.square(embeddings[0::3] - embeddings[i::3]), axis=1) for i in (1, 2)
    )
    return positive, negative


def safe_root(squared: tf.Tensor) -> tf.Tensor:
    """A square root whose gradient at zero is zero, not NaN."""
    return tf.sqrt(tf.maximum(squared, 1e-12))


def pair_masks(brands: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """Two N×N masks of 0 and 1: other pictures of the same brand, and those of another."""
    brands = tf.reshape(tf.cast(brands, tf.int32), (-1, 1))
    same = tf.cast((brands == tf.transpose(brands)) & (brands != NO_BRAND), tf.float32)
    others = 1 - tf.eye(tf.shape(same)[0])
    return same * others, (1 - same) * others
