"""What a version keeps of its held-out drawings, so that its thresholds can follow its logos."""

from dataclasses import dataclass

import numpy as np

from logo_embed.grading.grader import Grader
from logo_embed.study.arrays import FramedStudy
from logo_embed.study.rows import Rows

_MOST_DRAWINGS = 2000
_MOST_VALUES = 2**22


@dataclass(frozen=True, kw_only=True)
class HeldOut:
    """The features of held-out drawings and of the references at training, with brands by name."""

    features: np.ndarray
    brands: np.ndarray
    references: np.ndarray
    reference_brands: np.ndarray

    @classmethod
    def choose(
        cls,
        framed: FramedStudy,
        features: Rows,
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
