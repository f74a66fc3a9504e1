"""The losses, as functions of a batch. None is ever NaN, even with no pair to learn from."""

import tensorflow as tf

from logo_embed.objectives.distances import (
    UNRATED,
    pair_masks,
    safe_root,
    split_triplets,
    squared_distances,
)


def semi_hard_triplet_loss(
    embeddings: tf.Tensor, brands: tf.Tensor, *, margin: float = 0.2, squared: bool = True
) -> tf.Tensor:
    """The triplet loss as TensorFlow Addons defines it, mined within the batch.

    Each positive pair takes the nearest negative beyond the positive, or else the farthest. The
    result is the mean over pairs. Distances are squared, as in the paper, unless told otherwise.
    """
    distances = squared_distances(embeddings)
    distances = distances if squared else safe_root(distances)
    positive, negative = pair_masks(brands)
    ordered = _sort_negatives(distances, negative, margin)
    count = tf.cast(tf.reduce_sum(negative, axis=1, keepdims=True), tf.int32)
    places = tf.minimum(tf.searchsorted(ordered, distances, side="right"), tf.maximum(count - 1, 0))
    chosen = tf.gather(ordered, places, batch_dims=1)
    # Negatives that tie share the gradient. The value stays free of the running sums' rounding.
    shared = _mean_of_slices(
        ordered, *(tf.searchsorted(ordered, chosen, side=side) for side in ("left", "right"))
    )
    chosen = (shared + tf.stop_gradient(chosen - shared)) * tf.cast(count > 0, tf.float32)
    return _masked_mean(tf.maximum(distances - chosen + margin, 0), positive)


def band_triplet_loss(
    embeddings: tf.Tensor, brands: tf.Tensor, *, margin: float = 0.2
) -> tf.Tensor:
    """FaceNet's triplet loss on squared distances, over every semi-hard triplet in the batch.

    A negative is semi-hard where d(a,p)² < d(a,n)² < d(a,p)² + margin. Each positive pair takes
    the mean loss over its semi-hard negatives, and the result is the mean over pairs that have any.
    """
    distances = squared_distances(embeddings)
    positive, negative = pair_masks(brands)
    ordered = _sort_negatives(distances, negative, margin)
    first = tf.searchsorted(ordered, distances, side="right")
    last = tf.searchsorted(ordered, distances + margin, side="left")
    losses = distances + margin - _mean_of_slices(ordered, first, last)
    return _masked_mean(losses, positive * tf.cast(last > first, tf.float32))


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


def ordering_loss(
    embeddings: tf.Tensor,
    brands: tf.Tensor,
    relevance: tf.Tensor,
    *,
    margin: float = 0.05,
    gap: float = 0.25,
) -> tf.Tensor:
    """The triplet loss within brands, after Wang et al. 2014. Relevance runs from 0 to 1.

    Of two pictures whose relevance differs by `gap` or more, the better should lie nearer to a
    query of their brand, by `margin`. The query is averaged over, in proportion to its relevance.
    """
    relevance = tf.reshape(tf.cast(relevance, tf.float32), [-1])
    rated = tf.cast(relevance != UNRATED, tf.float32)
    mates = pair_masks(brands)[0] * rated * rated[:, None]
    to_query = _masked_mean(squared_distances(embeddings), mates * relevance, axis=1)
    better = mates * tf.cast(relevance[:, None] - relevance >= gap, tf.float32)
    return _masked_mean(tf.nn.relu(to_query[:, None] - to_query + margin), better)


def _sort_negatives(distances: tf.Tensor, negative: tf.Tensor, margin: float) -> tf.Tensor:
    """Each anchor's distances to its negatives in rising order, then some too far to matter.

    Searching these needs memory for N² values, where listing the triplets would need N³.
    """
    beyond = tf.stop_gradient(tf.reduce_max(distances)) + 2 * margin
    return tf.sort(distances * negative + beyond * (1 - negative), axis=1)


def _mean_of_slices(rows: tf.Tensor, first: tf.Tensor, last: tf.Tensor) -> tf.Tensor:
    """The mean of rows[i, first[i, j]:last[i, j]], from running sums. 0 where that is empty."""
    running = tf.pad(tf.cumsum(rows, axis=1), ((0, 0), (1, 0)))
    total = tf.gather(running, last, batch_dims=1) - tf.gather(running, first, batch_dims=1)
    return total / tf.maximum(tf.cast(last - first, tf.float32), 1)


def _squared_shortfall(squared: tf.Tensor, margin: float) -> tf.Tensor:
    return tf.square(tf.nn.relu(margin - safe_root(squared)))


def _masked_mean(values: tf.Tensor, mask: tf.Tensor, axis: int | None = None) -> tf.Tensor:
    return tf.math.divide_no_nan(tf.reduce_sum(values * mask, axis), tf.reduce_sum(mask, axis))
