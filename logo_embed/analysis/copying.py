"""How well each logo is copied with it in view, and so what drawing it from memory costs."""

from dataclasses import dataclass

import numpy as np

from logo_embed.grades import Grades
from logo_embed.metrics.jackknife import Estimate, Jackknife, divide, estimate


@dataclass(frozen=True, kw_only=True)
class CopyScore:
    """Both means are of grades, since no copy is rated."""

    brand: str
    copies: int
    copied: Estimate  # How easy the logo is to draw.
    remembered: Estimate  # Blanks included.
    loss: Estimate  # The first less the second, paired by participant.


def compare_with_copies(grades: Grades, seed: int) -> tuple[CopyScore, ...]:
    """Each brand that has both kinds, from the least loss to the most. A blank is no copy."""
    if not grades.copies:
        return ()
    framed, (copies, copied) = grades.framed, grades.copies
    people = {
        d.participant: group for d, group in zip(framed.study.drawings, framed.groups, strict=True)
    }
    strangers = framed.groups.max() + 1 + copies.groups
    makers = [
        people.get(d.participant, s) for d, s in zip(copies.study.drawings, strangers, strict=True)
    ]
    jackknife = Jackknife(np.r_[framed.groups, makers], seed)
    width = len(framed.study.brands)
    cells, counted = (
        np.r_[framed.brands, width + copies.brands],
        np.r_[np.ones(len(framed.brands)), ~copies.blank],
    )
    sums, counts = (
        jackknife.sums(v * counted, cells, 2 * width) for v in (np.r_[grades.likeness, copied], 1)
    )
    means, sizes = divide(sums, counts), jackknife.shares(counted, cells, 2 * width)
    scores = (
        CopyScore(
            brand=brand,
            copies=int(counts[0, copy]),
            copied=estimate(means[:, copy], sizes[:, copy]),
            remembered=estimate(means[:, memory], sizes[:, memory]),
            loss=estimate(means[:, copy] - means[:, memory], sizes[:, copy], sizes[:, memory]),
        )
        for memory, brand in enumerate(framed.study.brands)
        if counts[0, memory] and counts[0, copy := width + memory]
    )
    return tuple(sorted(scores, key=lambda score: score.loss.value))
