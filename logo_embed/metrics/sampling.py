"""Whether the drawings marked in `sample` could have been chosen at random from each brand.

Both tests allow for whole participants having been chosen, and for brands sampled at unequal rates.
"""

from typing import NamedTuple

import numpy as np
import scipy

from logo_embed.metrics.jackknife import Jackknife, divide, standard_error
from logo_embed.metrics.scales import standings

PLAIN = 0.0005  # The p-value below which a sample was not chosen at random.
SLIGHT = 0.1  # A share of the drawings, or a shift in standing, that is too small to matter.


class Shift(NamedTuple):
    """How far the sample's mean standing is from a half, within ±0.5, and the two-sided p-value."""

    size: float
    p: float

    @property
    def is_plain(self) -> bool:
        return self.p < PLAIN and abs(self.size) >= SLIGHT


def measure_shift(
    values: np.ndarray, sample: np.ndarray, brands: np.ndarray, jackknife: Jackknife
) -> Shift:
    """Whether the sample stands higher or lower by `values` than the rest of its brands.

    The statistic is T = Σ (r - p_b) (u - 1/2), for r of 1 in the sample and 0 outside it, the
    brand's rate p_b and the standing u. Its p-value is the larger of those for drawings chosen
    singly, where T has the variance Σ p_b (1 - p_b) (u - 1/2)², and for participants.
    """
    rates = divide(np.bincount(brands, sample), np.bincount(brands))[brands]
    centred = standings(values, brands) - 0.5
    variance = np.sum(rates * (1 - rates) * centred**2)
    if not variance:
        return Shift(0, 1)
    terms, whole = (sample - rates) * centred, np.zeros_like(brands)
    means = divide(jackknife.sums(terms, whole, 1), jackknife.sums(1, whole, 1))[:, 0]
    error, freedom = standard_error(means, jackknife.sizes(whole == 0))
    singly = scipy.special.ndtr(-abs(terms.sum()) / np.sqrt(variance))
    together = scipy.special.stdtr(freedom, -abs(means[0]) / error)
    return Shift(float(terms.sum() / sample.sum()), float(2 * np.fmax(singly, together)))


def find_unsampled(
    levels: np.ndarray, sample: np.ndarray, participants: np.ndarray
) -> tuple[np.ndarray, float]:
    """The levels, such as brands, with no row in the sample, and a bound on the chance of as many.

    For k of K levels that is C(K, k) times a factor for each participant. It is (1 - p)^m for their
    m rows in those levels and the sampled share p. For a participant who is not in the sample at
    all, it is at least the share q of such participants.
    """
    present = np.unique(levels)
    unsampled = np.setdiff1d(present, levels[sample])
    people = np.unique(participants, return_inverse=True)[1]
    m, absent = np.bincount(people, np.isin(levels, unsampled)), np.bincount(people, sample) == 0
    factors = np.maximum((1 - sample.mean()) ** m, absent * absent.mean())
    k, rest = len(unsampled), len(present) - len(unsampled)
    log_choices = -np.log1p(k + rest) - scipy.special.betaln(k + 1, rest + 1)
    log_chance = log_choices + scipy.special.xlogy(1, factors).sum()
    return unsampled, float(np.exp(min(log_chance, 0)))
