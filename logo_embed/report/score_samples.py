"""Which drawings the page of `score` shows. However large the study, they are a few thousand."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from logo_embed.analysis.agreement import checkable
from logo_embed.grades import Grades
from logo_embed.metrics.scales import rank_highest_first, standings

MAX_WALL = 150
MAX_DRAWINGS = 3000
MIN_WALL = 3
ENOUGH_EVIDENCE = 12  # Drawings behind a finding.
MAX_OVERALL = 48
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
    """A drawing, and where its grade puts it among its brand's rated drawings. 1 is the best."""

    row: int
    place: int
    out_of: int
    gap: float  # Its standing by grade less that by rating, where each runs from 0 to 1.


def choose_walls(grades: Grades, *, evidence: bool = False) -> dict[str, np.ndarray]:
    """Each brand's drawings from best to worst, evenly thinned where there are too many.

    With `evidence`, they leave half of the page's room for what `choose_evidence` adds.
    """
    framed, room = grades.framed, MAX_DRAWINGS // 2 if evidence else MAX_DRAWINGS
    order = np.argsort(-grades.likeness, kind="stable")
    order = order[~framed.blank[order]]
    counts = np.bincount(framed.brands[order], minlength=len(framed.study.brands))
    fitting = (n for n in range(MAX_WALL, MIN_WALL, -1) if counts.clip(0, n).sum() <= room)
    limit, brands = next(fitting, MIN_WALL), framed.brands[order]
    return {name: _thin(order[brands == i], limit) for i, name in enumerate(framed.study.brands)}


def choose_evidence(wall: np.ndarray, behind: Sequence[np.ndarray]) -> list[np.ndarray]:
    """Of the rows behind each of a brand's findings, those to show.

    The wall's drawings cost nothing more. The findings then take turns to add one of their own,
    until each has enough or as many were added as the wall holds. None is picked for its looks.
    """
    shown = set(wall.tolist())
    offers = [_thin(rows, ENOUGH_EVIDENCE).tolist() for rows in behind]
    for wanted in range(1, ENOUGH_EVIDENCE + 1):
        for rows, offered in zip(behind, offers, strict=True):
            if len(shown) < 2 * len(wall) and len(shown.intersection(rows.tolist())) < wanted:
                shown.update([row for row in offered if row not in shown][:1])
    return [_thin(rows[np.isin(rows, list(shown))], len(wall)) for rows in behind]


def choose_among(rows: np.ndarray, shown: set[int]) -> np.ndarray:
    """For a finding over all brands, some of its rows that the page holds anyway."""
    return _thin(rows[np.isin(rows, list(shown))], MAX_OVERALL)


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
            ours, theirs = (
                standings(values[rows], framed.brands[rows], ends=True)
                for values in (grades.likeness, framed.ratings)
            )
            # Among tied ratings, any of their places agrees with the raters.
            _, which, ties = np.unique(
                framed.ratings[rows], return_inverse=True, return_counts=True
            )
            slack = (ties[which] - 1) / (2 * (len(rows) - 1))
            theirs = ours.clip(theirs - slack, theirs + slack)
            places = rank_highest_first(grades.likeness[rows])
            disputes += map(
                Dispute, rows.tolist(), places, [len(rows)] * len(rows), ours - theirs, strict=True
            )
    disputes.sort(key=lambda dispute: -dispute.gap)
    over = [dispute for dispute in disputes[:MAX_DISPUTES] if dispute.gap > 0.25]
    under = [dispute for dispute in disputes[::-1][:MAX_DISPUTES] if dispute.gap < -0.25]
    return over, under


def _thin(rows: np.ndarray, limit: int) -> np.ndarray:
    return rows[np.linspace(0, len(rows) - 1, min(limit, len(rows))).round().astype(int)]
