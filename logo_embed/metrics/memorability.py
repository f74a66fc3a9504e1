"""How well grades order the brands."""

from typing import NamedTuple

import numpy as np
import scipy

from logo_embed.metrics.scales import round_off


class Correlation(NamedTuple):
    """Kendall's tau-b, from -1 to 1, and the two-sided chance of one as strong by luck."""

    tau: float
    p: float


def brand_means(values: np.ndarray, brands: np.ndarray) -> np.ndarray:
    """The mean value of each brand present, in sorted order. Of grades, that is memorability."""
    _, places, counts = np.unique(brands, return_inverse=True, return_counts=True)
    return np.bincount(places, values) / counts


def memorability_coefficient(
    likeness: np.ndarray, ratings: np.ndarray, brands: np.ndarray
) -> Correlation | None:
    """The rank correlation of brands' mean likeness with their mean rating.

    A NaN rating means unrated. None with fewer than three rated brands, or where either set of
    means is constant.
    """
    rated = ~np.isnan(ratings)
    counted = np.isin(brands, brands[rated])
    ours = round_off(brand_means(likeness[counted], brands[counted]))
    theirs = round_off(brand_means(ratings[rated], brands[rated]))
    if len(ours) < 3 or np.ptp(ours) == 0 or np.ptp(theirs) == 0:
        return None
    result = scipy.stats.kendalltau(ours, theirs)
    return Correlation(float(result.statistic), float(result.pvalue))
