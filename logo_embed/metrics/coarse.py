"""How well an embedding tells brands apart."""

import numpy as np

_DISTANCES_AT_ONCE = 2**22


def nearest_neighbours(
    queries: np.ndarray, known: np.ndarray, *, itself: np.ndarray | None = None
) -> np.ndarray:
    """For each of Q×D queries, the row of the nearest of K×D known embeddings, by Euclid.

    `itself` gives a row that each query may not choose. Memory does not grow with Q×K.
    """
    # Centred, so that float32 can tell apart embeddings that lie close together.
    centre = known.mean(axis=0, dtype="float32")
    known = known - centre
    half_lengths = np.einsum("kd,kd->k", known, known) / 2
    nearest = np.empty(len(queries), int)
    count = max(1, _DISTANCES_AT_ONCE // len(known))
    for start in range(0, len(queries), count):
        rows = slice(start, start + count)
        closeness = (queries[rows] - centre) @ known.T
        closeness -= half_lengths
        if itself is not None:
            closeness[np.arange(len(closeness)), itself[rows]] = -np.inf
        nearest[rows] = closeness.argmax(axis=1)
    return nearest


def coarse_coefficient(
    embeddings: np.ndarray,
    brands: np.ndarray,
    known: np.ndarray | None = None,
    known_brands: np.ndarray | None = None,
) -> float | None:
    """The share of drawings whose nearest neighbour has their brand: 0 to 1, higher is better.

    Unseen drawings look among `known`, the training drawings. Without it, drawings look among
    each other, and none is its own neighbour. None where there is no drawing or no neighbour.
    """
    itself = None
    if known is None or known_brands is None:
        known, known_brands, itself = embeddings, brands, np.arange(len(embeddings))
    if not len(embeddings) or len(known) < (1 if itself is None else 2):
        return None
    nearest = nearest_neighbours(embeddings, known, itself=itself)
    return float(np.mean(known_brands[nearest] == brands))
