"""Lay an embedding out in two dimensions, with room for every picture to show."""

import numpy as np
import scipy
from sklearn.manifold import TSNE

from logo_embed.study.framed import FramedStudy

MAX_ON_A_MAP = 400
MAX_LOGOS = 100
FEWEST_PICTURES = 5


def choose_pictures(framed: FramedStudy) -> tuple[np.ndarray, np.ndarray]:
    """The rows of the drawings and of the references to map: the same for every model."""
    logos = np.arange(len(framed.references))[:MAX_LOGOS]
    drawn = ~framed.blank
    if len(framed.references) > MAX_LOGOS:
        drawn &= np.isin(framed.brands, framed.reference_brands[logos])
    rows = np.flatnonzero(drawn)
    return np.sort(np.random.default_rng(0).permutation(rows)[:MAX_ON_A_MAP]), logos


def size_grid(pictures: int) -> tuple[int, int]:
    """Columns and rows, with about half of the cells to spare, so that clusters stand apart."""
    rows = max(9, int(np.ceil(np.sqrt(1.5 * pictures))))
    return round(rows * 4 / 3), rows


def lay_out(embeddings: np.ndarray) -> np.ndarray:
    """Each embedding's column and row: its place by t-SNE, moved to a cell of its own."""
    perplexity = min(30, (len(embeddings) - 1) / 3)
    tsne = TSNE(perplexity=perplexity, init="random", max_iter=500, random_state=0)
    points = tsne.fit_transform(embeddings)
    size = np.array(size_grid(len(points)))
    points = (points - points.min(axis=0)) / np.maximum(np.ptp(points, axis=0), 1e-9) * (size - 1)
    cells = np.indices(tuple(size)).reshape(2, -1).T
    costs = scipy.spatial.distance.cdist(points, cells, "sqeuclidean")
    return cells[scipy.optimize.linear_sum_assignment(costs)[1]]
