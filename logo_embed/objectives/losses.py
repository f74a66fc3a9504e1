"""The losses, as functions of a batch. Each is 0, never NaN, on a batch with nothing to learn."""

import tensorflow as tf

from logo_embed.objectives.distances import (
    pair_masks,
    safe_root,
    split_triplets,
    squared_distances,
)


def semi_hard_triplet_loss(
    embeddings: tf.Tensor, brands: tf.Tensor, *, margin: float = 0.2
) -> tf.Tensor:
    """FaceNet's triplet loss on squared distances, mined within the batch.

    A negative is semi-hard where d(a,p)² < d(a,n)² < d(a,p)² + margin. Each positive pair takes
    the mean loss over its semi-hard negatives, and the result is the mean over pairs that have any.
    """
    distances = squared_distances(embeddings)
    positive, negative = pair_masks(brands)
    # With each anchor's negatives sorted, a band is a slice and its sum is a difference of running
    # sums. That needs memory for N² values, where listing the triplets would need N³.
    beyond = tf.stop_gradient(tf.reduce_max(distances)) + 2 * margin
    ordered = tf.sort(distances * negative + beyond * (1 - negative), axis=1)
    running = tf.pad(tf.cumsum(ordered, axis=1), ((0, 0), (1, 0)))
    first = tf.searchsorted(ordered, distances, side="right")
    last = tf.searchsorted(ordered, distances + margin, side="left")
    count = tf.cast(last - first, tf.float32)
    total = tf.gather(running, last, batch_dims=1) - tf.gather(running, first, batch_dims=1)
    losses = distances + margin - total / tf.maximum(count, 1)
    return _masked_mean(losses, positive * tf.cast(count > 0, tf.float32))


def given_triplet_loss(embeddings: tf.Tensor, *, margin: float = 0.2) -> tf.Tensor:
    """The mean triplet loss, for rows that already run anchor, positive, negative."""
    positive, negative = split_triplets(embeddings)
    return tf.reduce_mean(tf.nn.relu(positive - negative + margin))


def contrastive_loss(
    embeddings: tf.Tensor, brands: tf.Tensor, *, margin: float = 0.5, push: float | None = None
) -> tf.Tensor:
    """Hadsell's loss over every pair: d² within a brand, and max(margin - d, 0)² between brands.

    By default it is the mean over all pairs. With `push` it is the mean within brands plus `push`
    times the mean between them, a balance that stays the same for any number of brands.
    """
    distances = squared_distances(embeddings)
    positive, negative = pair_masks(brands)
    shortfall = _squared_shortfall(distances, margin)
    if push is None:
        return _masked_mean(distances * positive + shortfall * negative, positive + negative)
    return _masked_mean(distances, positive) + push * _masked_mean(shortfall, negative)


def given_contrastive_loss(embeddings: tf.Tensor, *, margin: float = 0.5) -> tf.Tensor:
    """The mean contrastive loss of the two pairs in each anchor, positive and negative."""
    positive, negative = split_triplets(embeddings)
    return tf.reduce_mean(positive + _squared_shortfall(negative, margin)) / 2


def _squared_shortfall(squared: tf.Tensor, margin: float) -> tf.Tensor:
    return tf.square(tf.nn.relu(margin - safe_root(squared)))


def _masked_mean(values: tf.Tensor, mask: tf.Tensor) -> tf.Tensor:
    return tf.reduce_sum(values * mask) / tf.maximum(tf.reduce_sum(mask), 1)
