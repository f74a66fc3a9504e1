"""Choose the drawings that a page shows. Each is a row of the study's drawings."""

from collections import Counter
from typing import NamedTuple

import numpy as np
import scipy

from logo_embed.grading.agreement import checkable
from logo_embed.grading.grades import Grades

MAX_WALL = 150
MAX_ON_WALLS = 3000
MIN_WALL = 3
MAX_MISTAKES = 8
EXAMPLES = 4
MAX_DISPUTES = 6


class Mistake(NamedTuple):
    meant: str
    taken_for: str
    drawings: int
    out_of: int
    examples: np.ndarray


class Dispute(NamedTuple):
    """Standings run from 0 for a brand's worst rated drawing to 1 for its best."""

    row: int
    by_grade: float
    by_rating: float


def choose_walls(grades: Grades) -> dict[str, np.ndarray]:
    """Each brand's drawings from best to worst, evenly thinned where there are too many."""
    framed = grades.framed
    order = np.argsort(-grades.likeness, kind="stable")
    order = order[~framed.blank[order]]
    counts = np.bincount(framed.brands[order], minlength=len(framed.study.brands))
    fitting = (n for n in range(MAX_WALL, MIN_WALL, -1) if counts.clip(0, n).sum() <= MAX_ON_WALLS)
    limit, brands = next(fitting, MIN_WALL), framed.brands[order]
    return {name: _thin(order[brands == i], limit) for i, name in enumerate(framed.study.brands)}


def choose_mistakes(grades: Grades) -> list[Mistake]:
    """The commonest cases of one brand's drawings being nearest to another's logo."""
    names, meant, nearest = grades.framed.study.brands, grades.framed.brands, grades.nearest_brand
    wrong = (nearest >= 0) & (nearest != meant)
    pairs = Counter(zip(meant[wrong].tolist(), nearest[wrong].tolist(), strict=True))
    return [
        Mistake(
            meant=names[own],
            taken_for=names[other],
            drawings=count,
            out_of=int(np.count_nonzero((meant == own) & (nearest >= 0))),
            examples=_thin(np.flatnonzero((meant == own) & (nearest == other)), EXAMPLES),
        )
        for (own, other), count in pairs.most_common(MAX_MISTAKES)
    ]


def choose_disputes(grades: Grades) -> tuple[list[Dispute], list[Dispute]]:
    """The drawings that stand furthest above, and furthest below, where the raters put them."""
    framed = grades.framed
    disputes: list[Dispute] = []
    shown = checkable(grades) & ~framed.blank
    for brand in np.unique(framed.brands[shown]):
        rows = np.flatnonzero(shown & (framed.brands == brand))
        if len(rows) > 2 and np.ptp(framed.ratings[rows]) > 0:
            ranks = scipy.stats.rankdata([grades.likeness[rows], framed.ratings[rows]], axis=1)
            disputes += map(Dispute, rows, *((ranks - 1) / (len(rows) - 1)))
    disputes.sort(key=lambda d: d.by_rating - d.by_grade)
    over = [d for d in disputes[:MAX_DISPUTES] if d.by_grade - d.by_rating > 0.25]
    under = [d for d in disputes[::-1][:MAX_DISPUTES] if d.by_rating - d.by_grade > 0.25]
    return over, under


def _thin(rows: np.ndarray, limit: int) -> np.ndarray:
    return rows[np.linspace(0, len(rows) - 1, min(limit, len(rows))).round().astype(int)]
