"""Part a study by participant, so that a held-out figure is about people the model never met."""

from collections.abc import Sequence

import numpy as np
import scipy


def group_drawings(
    participants: Sequence[str | None], hashes: np.ndarray, blank: np.ndarray
) -> np.ndarray:
    """Number the sets of drawings that must stay together: one participant's, and exact copies."""
    first: dict[str | bytes, int] = {}
    links = [
        (row, first.setdefault(key, row))
        for row, participant in enumerate(participants)
        for key in (participant, None if blank[row] else bytes(hashes[row]))
        if key is not None
    ]
    ends = np.array(links, int).reshape(-1, 2).T
    graph = scipy.sparse.coo_array((np.ones(len(links)), tuple(ends)), shape=(len(hashes),) * 2)
    return scipy.sparse.csgraph.connected_components(graph, directed=False)[1]


def deal_groups(groups: np.ndarray, brands: np.ndarray, seed: int) -> np.ndarray:
    """Each drawing's place in a random queue of the groups.

    The queue runs brand by brand, so that taking every fifth place takes a fifth of each brand
    even where every participant drew only one.
    """
    _, first, groups = np.unique(groups, return_index=True, return_inverse=True)
    queue = np.lexsort((np.random.default_rng(seed).random(len(first)), brands[first]))
    return np.argsort(queue)[groups]


def hold_out(
    groups: np.ndarray, brands: np.ndarray, share: float, seed: int, fold: int = 0
) -> np.ndarray:
    """Mark about `share` of the groups, but never so that a brand has nothing left to train on.

    With a share of a fifth, folds 0 to 4 mark each group once, and so on for other shares.
    """
    places = deal_groups(groups, brands, seed) + fold
    held = _take_share(places, share)
    for brand in np.setdiff1d(brands, brands[~held]):
        if held[brands == brand].all():
            held[places == places[brands == brand][0]] = False
    return held


def mark_unseen(
    groups: np.ndarray,
    brands: np.ndarray,
    blank: np.ndarray,
    trained: np.ndarray,
    *,
    share: float | None = None,
    fold: int = 0,
) -> np.ndarray:
    """Mark the drawings of the groups that have none among the `trained`.

    Someone who drew only blanks never trains, so such groups are dealt to the two sides by `share`,
    or else as the others fell. All on one side, their easy grades would flatter it.
    """
    unseen, idle = ~np.isin(groups, groups[trained]), ~np.isin(groups, groups[~blank])
    if idle.any() and not idle.all():
        if share is None:
            share = len(np.unique(groups[unseen & ~idle])) / len(np.unique(groups[~idle]))
        unseen[idle] = _take_share(deal_groups(groups[idle], brands[idle], 0) + fold, share)
    return unseen


def _take_share(places: np.ndarray, share: float) -> np.ndarray:
    """Mark evenly spaced places in a queue."""
    return np.floor((places + 1) * share + 0.5) > np.floor(places * share + 0.5)
