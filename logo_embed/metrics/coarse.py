"""How well an embedding tells brands apart."""

from typing import Any

import numpy as np

_KNOWN_AT_ONCE = 2048
_QUERIES_AT_ONCE = 512


def nearest_neighbours(
    queries: np.ndarray,
    known: np.ndarray,
    *,
    itself: np.ndarray | None = None,
    unlike: tuple[np.ndarray, np.ndarray] | None = None,
) -> np.ndarray:
    """For each of Q×D queries, the row of the nearest of K×D known embeddings, by Euclid.

    `itself` gives a row that each query may not choose. `unlike` labels the queries and the known,
    and a query may not choose one with its own label. Neither set is ever copied whole.
    """
    # Centred, so that float32 can tell apart embeddings that lie close together.
    centre = known.mean(axis=0, dtype="float32")
    nearest, best = np.zeros(len(queries), int), np.full(len(queries), -np.inf)
    for first in range(0, len(known), _KNOWN_AT_ONCE):
        block = known[first : first + _KNOWN_AT_ONCE] - centre
        half_lengths = np.einsum("kd,kd->k", block, block) / 2
        for start in range(0, len(queries), _QUERIES_AT_ONCE):
            rows = slice(start, start + _QUERIES_AT_ONCE)
            closeness = (queries[rows] - centre) @ block.T
            closeness -= half_lengths
            if itself is not None:
                own = itself[rows] - first
                here = np.flatnonzero((own >= 0) & (own < len(block)))
                closeness[here, own[here]] = -np.inf
            if unlike is not None:
                closeness[unlike[0][rows, None] == unlike[1][first : first + len(block)]] = -np.inf
            found = closeness.argmax(axis=1)
            values = closeness[np.arange(len(found)), found]
            nearest[rows] = np.where(values > best[rows], first + found, nearest[rows])
            best[rows] = np.maximum(values, best[rows])
    return nearest


def find_hits(
    embeddings: np.ndarray,
    brands: np.ndarray,
    known: np.ndarray,
    known_brands: np.ndarray,
    **barred: Any,
) -> tuple[np.ndarray, np.ndarray]:
    """Whether each drawing's nearest neighbour has its brand, and that neighbour's row.

    `barred` says which it may not choose, as for `nearest_neighbours`.
    """
    nearest = nearest_neighbours(embeddings, known, **barred)
    return known_brands[nearest] == brands, nearest


def coarse_coefficient(
    embeddings: np.ndarray,
    brands: np.ndarray,
    known: np.ndarray | None = None,
    known_brands: np.ndarray | None = None,
    *,
    sample: int | None = None,
) -> float | None:
    """The share of drawings whose nearest neighbour has their brand: 0 to 1, higher is better.

    Unseen drawings look among `known`, the training drawings. Without it, drawings look among
    each other, and none is its own neighbour. None where there is no drawing or no neighbour.

    With `sample`, only that many drawings, chosen at random, look for theirs among all the rest.
    """
    among_themselves, rows = False, np.arange(len(embeddings))
    if known is None or known_brands is None:
        known, known_brands, among_themselves = embeddings, brands, True
    if not len(embeddings) or len(known) < (2 if among_themselves else 1):
        return None
    if sample is not None:
        rows = np.random.default_rng(0).permutation(rows)[:sample]
        embeddings, brands = embeddings[rows], brands[rows]
    itself = rows if among_themselves else None
    return float(np.mean(find_hits(embeddings, brands, known, known_brands, itself=itself)[0]))
