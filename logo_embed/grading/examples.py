"""The drawings and references that the `likeness` model learns from."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import scipy

from logo_embed.metrics.scales import standings
from logo_embed.study.arrays import FramedStudy
from logo_embed.study.rows import Rows

MOST_EXAMPLES = 4000  # Learning takes time cubic in their number.
_SAME_LOGO = 0.985  # References with a higher cosine than this are copies of one logo.


@dataclass(frozen=True, kw_only=True)
class Examples:
    """N drawings, none blank, as features of length 1, with the R references' features."""

    features: np.ndarray
    cosines: np.ndarray  # N×N, between the drawings.
    brands: np.ndarray
    groups: np.ndarray
    ratings: np.ndarray  # NaN where unrated.
    references: np.ndarray
    reference_brands: np.ndarray
    ranked: bool = False  # Whether `ratings` are standings within a brand.

    def take(self, rows: np.ndarray) -> "Examples":
        """Some of the drawings, with all the references."""
        return replace(
            self,
            features=self.features[rows],
            cosines=self.cosines[np.ix_(rows, rows)],
            brands=self.brands[rows],
            groups=self.groups[rows],
            ratings=self.ratings[rows],
        )

    def match(self, templates: np.ndarray) -> np.ndarray:
        """Each drawing's best product with its own brand's templates, one for each reference."""
        own = self.brands[:, None] == self.reference_brands
        return np.where(own, self.features @ templates.T, -np.inf).max(axis=1)

    @property
    def logos(self) -> np.ndarray:
        """The logo that each drawing was meant to be."""
        return self._brand_logos[self.brands]

    @property
    def reference_logos(self) -> np.ndarray:
        return self._brand_logos[self.reference_brands]

    @cached_property
    def _brand_logos(self) -> np.ndarray:
        return _number_logos(self.references, self.reference_brands)


def gather_examples(
    framed: FramedStudy, features: Rows, references: np.ndarray, usable: np.ndarray, seed: int
) -> tuple[Examples, np.ndarray]:
    """The examples among the drawings marked usable, and their rows in the study.

    Copies of a drawing count once. A large study gives a random few thousand, rated ones first.
    """
    rows = np.random.default_rng(seed).permutation(np.flatnonzero(usable))
    rows = rows[np.argsort(np.isnan(framed.ratings[rows]), kind="stable")]
    _, firsts = np.unique(framed.hashes[rows], return_index=True)
    rows = np.sort(rows[np.sort(firsts)[:MOST_EXAMPLES]])
    chosen, ratings, brands = features[rows], framed.ratings[rows], framed.brands[rows]
    examples = Examples(
        features=chosen,
        cosines=chosen @ chosen.T,
        brands=brands,
        groups=framed.groups[rows],
        ratings=standings(ratings, brands) if framed.study.ranked else ratings,
        ranked=framed.study.ranked,
        references=references,
        reference_brands=framed.reference_brands,
    )
    return examples, rows


def _number_logos(references: np.ndarray, brands: np.ndarray) -> np.ndarray:
    """A number for each brand's logo, from 0. Brands that share a logo share the number.

    Learning tells logos apart, not names, so two names for one logo cannot pull each other down.
    """
    owners = np.eye(brands.max() + 1)[brands]
    linked = owners.T @ (references @ references.T > _SAME_LOGO) @ owners
    return scipy.sparse.csgraph.connected_components(linked, directed=False)[1]
