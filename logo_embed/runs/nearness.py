"""How near to a known brand a picture must be, judged by drawings that the model never saw."""

from dataclasses import dataclass

import numpy as np

from logo_embed.grading.grader import Grader
from logo_embed.study.arrays import FramedStudy
from logo_embed.study.names import fold

ACCEPTED = 0.95  # The share of unseen drawings of known brands that should pass the threshold.
FEWEST = 10  # Held-out drawings to set one on.
_MOST_DRAWINGS = 2000
_MOST_VALUES = 2**22
_SAME_FILE = 0.9999


@dataclass(frozen=True, kw_only=True)
class HeldOut:
    """The features of held-out drawings and of the references at training, with brands by name.

    A version keeps these and not a number, so that its threshold follows its references.
    """

    features: np.ndarray
    brands: np.ndarray
    references: np.ndarray
    reference_brands: np.ndarray

    @classmethod
    def choose(
        cls,
        framed: FramedStudy,
        features: np.ndarray,
        trained: np.ndarray,
        grader: Grader,
        names: tuple[str, ...],
    ) -> "HeldOut":
        """An even sample of the drawings that did not train. `names` are the grader's brands."""
        rows = np.flatnonzero(~trained & ~framed.blank)
        count = min(len(rows), _MOST_DRAWINGS, _MOST_VALUES // features.shape[1])
        rows = rows[np.linspace(0, len(rows) - 1, count).round().astype(int)]
        return cls(
            features=features[rows].astype("float16"),
            brands=np.array(framed.study.brands)[framed.brands[rows]],
            references=grader.references,
            reference_brands=np.array(names)[grader.brands],
        )

    def find_threshold(self, grader: Grader, names: tuple[str, ...]) -> float | None:
        """The resemblance that most drawings of the grader's brands reach. None from too few."""
        renamed = (self.references @ grader.references.T > _SAME_FILE).any(axis=1)
        known = set(map(fold, [*names, *self.reference_brands[renamed]]))
        features = self.features[np.array([fold(brand) in known for brand in self.brands], bool)]
        if len(features) < FEWEST:
            return None
        nearness = np.sort(grader.resemble(features.astype("float32")).max(axis=1))
        # One more drawing is as likely to fall into any of the gaps between these.
        place = max(int((1 - ACCEPTED) * (len(nearness) + 1)) - 1, 0)
        return float(nearness[place])
