"""Choose triplets before an epoch, from the embeddings of all the training drawings."""

import numpy as np

_DISTANCES_AT_ONCE = 2**21


def mine_triplets(
    embeddings: np.ndarray,
    brands: np.ndarray,
    anchors: np.ndarray,
    rng: np.random.Generator,
    *,
    margin: float,
    weights: np.ndarray | None = None,
) -> np.ndarray:
    """For each anchor, a row of three places: itself, a random positive and a random negative.

    The negative is semi-hard: d(a,p)² < d(a,n)² < d(a,p)² + margin. Where none is, it is the one
    nearest to that band. A brand's only drawing is its own positive. With `weights`, positives
    are drawn in proportion to them.
    """
    lengths = np.square(embeddings).sum(axis=1)
    count = max(1, _DISTANCES_AT_ONCE // len(embeddings))
    triplets = []
    for chunk in np.split(anchors, range(count, len(anchors), count)):
        each = np.arange(len(chunk))
        distances = lengths[chunk, None] + lengths - 2 * embeddings[chunk] @ embeddings.T
        same = brands[chunk, None] == brands
        luck = rng.random(distances.shape, "float32")
        # The largest of such powers wins in proportion to its weight.
        tickets = np.where(same, luck if weights is None else luck ** (1 / weights), -1)
        tickets[each, chunk] = -0.5
        positives = tickets.argmax(axis=1)
        outside = np.abs(distances - distances[each, positives][:, None] - margin / 2) - margin / 2
        negatives = np.where(same, -np.inf, np.where(outside < 0, luck, -outside)).argmax(axis=1)
        triplets.append(np.stack([chunk, positives, negatives], axis=1))
    return np.concatenate(triplets)
