"""How many more ratings would bring the ranking's intervals to a given width.

Of a brand's M attempts, N have ink, and n of those are rated. If the ratings of all M would have
the variance s², and those with ink scatter about the grades' line with the variance r², then

    Var(mean) = s² / M + (N / M)² (1 / n - 1 / N) r².

Ratings shrink only the second term. The first takes more participants.
"""

from bisect import bisect_left
from dataclasses import dataclass

import numpy as np
import scipy

from logo_embed.analysis.correction import Correction
from logo_embed.errors import UsageError
from logo_embed.grades import Grades
from logo_embed.study.scales import find_ends

_SHARE = 0.1  # Of the scale: the width that is planned for unless another is given.


@dataclass(frozen=True, kw_only=True)
class Plan:
    """Widths are from one end of a 95% interval to the other, averaged over the brands."""

    width: float  # That which is wanted.
    now: float
    narrowest: float  # With every drawing rated.
    unrated: int
    more: int | None  # The ratings that it takes, dealt as `rate` does. None if none would do.


def check_width(width: float | None) -> None:
    if width is not None and not 0 < width < np.inf:
        raise UsageError(f"--width must be above 0, not {width:g}.")


def plan_ratings(
    grades: Grades, correction: Correction | None, widths: list[float], width: float | None
) -> Plan | None:
    """None unless ratings correct the means, whose intervals now have these `widths`."""
    if not (correction and widths):
        return None
    framed, y = grades.framed, correction.ratings
    brands = np.unique(framed.brands, return_inverse=True)[1]
    rated, inked = ~np.isnan(y) & ~framed.blank, ~framed.blank
    every, pool, n = (np.bincount(brands, rows) for rows in (None, inked, rated))

    def centre(values: np.ndarray, rows: np.ndarray) -> np.ndarray:
        sums = np.bincount(brands, np.where(rows, values, 0))
        return values - (sums / np.maximum(np.bincount(brands, rows), 1))[brands]

    f, gaps = centre(grades.likeness * correction.uses_grades, rated), centre(y, rated)
    slope = max(f[rated] @ gaps[rated], 0) / max(f[rated] @ f[rated], 1e-12)
    freedom = max(rated.sum() - np.count_nonzero(n) - 1, 1)
    r2 = ((gaps - slope * f)[rated] ** 2).sum() / freedom
    levels = np.where(
        n > 0, np.bincount(brands, np.where(rated, y, 0)) / np.maximum(n, 1), y[rated].mean()
    )
    fitted = np.where(inked, levels[brands] + slope * f, y)
    s2 = np.bincount(brands, centre(fitted, np.ones_like(inked)) ** 2) / np.maximum(every - 1, 1)
    s2 += r2 * pool / every

    def predict(level: int) -> float:
        """With each brand rated up to this many."""
        m, whole = np.maximum(np.minimum(pool, np.maximum(n, level)), 2), np.maximum(pool, 2)
        variance = s2 / every + (pool / every) ** 2 * (1 / m - 1 / whole) * r2
        return float(np.mean(2 * scipy.special.stdtrit(m - 1, 0.975) * np.sqrt(variance)))

    now, top = float(np.mean(widths)), int(pool.max())
    worst, best = find_ends(framed.study, np.nanmin(y), np.nanmax(y))
    width = width or float(f"{_SHARE * (best - worst):.1g}")
    narrowest = min(predict(top), now) if correction.unrated else now
    start = int(n[n < pool].min(initial=top)) + 1
    level = start + bisect_left(
        range(start, top + 1), True, key=lambda each: predict(each) <= width
    )
    more = int((np.minimum(pool, np.maximum(n, level)) - n).sum()) if narrowest <= width else None
    return Plan(
        width=width,
        now=now,
        narrowest=narrowest,
        unrated=correction.unrated,
        more=0 if now <= width else more,
    )
