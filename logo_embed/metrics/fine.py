"""How well grades order the drawings of one brand."""

from typing import Any, NamedTuple

import numpy as np
import scipy


class Fine(NamedTuple):
    """The fine coefficient, and the brands that it leaves out because their ratings don't vary."""

    coefficient: float | None
    left_out: list[Any]


def fine_coefficient(likeness: np.ndarray, ratings: np.ndarray, brands: np.ndarray) -> Fine:
    """The mean over brands of Kendall's tau-b between likeness and rating, from -1 to 1.

    Higher is closer in both, so agreement is positive. A NaN rating means unrated. A brand with
    constant grades counts as 0. The coefficient is None where every brand is left out.
    """
    taus, left_out = [], []
    for brand in np.unique(brands).tolist():
        rated = (brands == brand) & ~np.isnan(ratings)
        if len(np.unique(ratings[rated])) < 2:
            left_out.append(brand)
        elif np.ptp(likeness[rated]) == 0:
            taus.append(0.0)
        else:
            taus.append(scipy.stats.kendalltau(likeness[rated], ratings[rated]).statistic)
    return Fine(float(np.mean(taus)) if taus else None, left_out)
