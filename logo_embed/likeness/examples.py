"""The drawings that the `likeness` model learns from, and how much they let it learn."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import scipy

from logo_embed.arrays import LargeArray
from logo_embed.catalogue import Level
from logo_embed.grades import same_logos
from logo_embed.metrics import brand_means
from logo_embed.metrics.scales import standings
from logo_embed.study.framed import FramedStudy

MOST_EXAMPLES = 4000  # Learning takes time cubic in their number.

LEAST_PARTICIPANTS = 4
LEAST_RATED = 20
STRAY = 8  # A rating this many times the others' spread away from them is no rating.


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
    framed: FramedStudy, features: LargeArray, references: np.ndarray, usable: np.ndarray, seed: int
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
    linked = owners.T @ same_logos(references, references) @ owners
    return scipy.sparse.csgraph.connected_components(linked, directed=False)[1]


def choose_level(
    examples: Examples, asked: Level | None, folds: np.ndarray
) -> tuple[Level, list[str]]:
    """The most that the examples allow, up to what was asked, and why it is no more.

    What is left when any one of `folds` is held out must allow it too. Ratings that are ranks
    within a brand give the level "ranks".
    """
    if asked == "nothing":
        return "nothing", []
    if len(np.unique(examples.groups)) < LEAST_PARTICIPANTS:
        return "nothing", [
            f"Learning takes at least {LEAST_PARTICIPANTS} participants whose drawings are not "
            "blank or copies, so these are compared with the references alone."
        ]
    notes = []
    if asked == "ratings" or (asked is None and not np.isnan(examples.ratings).all()):
        if not (reason := _fault_in_ratings(examples, folds)):
            return "ranks" if examples.ranked else "ratings", _note_small_brands(examples)
        notes.append(f"The ratings were not learnt from: {reason}")
    if len(np.unique(examples.logos)) > 1:
        return "brands", notes + _note_small_brands(examples)
    return "nothing", [*notes, "Learning from brands takes drawings of at least two logos."]


def _fault_in_ratings(examples: Examples, folds: np.ndarray) -> str | None:
    rated = ~np.isnan(examples.ratings)
    ratings, folds = examples.ratings[rated], folds[rated]
    if (
        len(ratings) < LEAST_RATED
        or len(np.unique(examples.groups[rated])) < LEAST_PARTICIPANTS
        or any(len(np.unique(ratings[folds != fold])) < 2 for fold in np.unique(folds))
    ):
        return (
            f"that takes at least {LEAST_RATED} rated drawings, by {LEAST_PARTICIPANTS} "
            "participants, and ratings that vary."
        )
    low, high = np.quantile(ratings, (0.1, 0.9), method="nearest")
    stray = ratings[np.abs(ratings - (low + high) / 2).argmax()]
    if abs(stray - (low + high) / 2) > STRAY * (high - low) > 0:
        return (
            f"{stray:g} lies far from the rest. If it stands for no rating, leave its cell empty."
        )
    # Grades on the raters' scale are float32, here and in a server.
    largest = np.abs(ratings).max()
    if largest > 1e12 or np.ptp(ratings) < max(1e-6, 1e-4 * largest):
        return (
            f"they run from {ratings.min():.10g} to {ratings.max():.10g}, a scale too large or too "
            "fine to give grades on. Rescale them, to run from 0 to 100 for instance."
        )
    nearness, logos = examples.match(examples.references)[rated], examples.logos[rated]
    nearness -= brand_means(nearness, logos)[np.unique(logos, return_inverse=True)[1]]
    # Learnt as they are, such ratings would give the true logo the lowest grade.
    if np.ptp(nearness) and np.corrcoef(nearness, ratings)[0, 1] < -3 / len(ratings) ** 0.5:
        return "drawings closer to their logo have lower ones. A higher rating must mean closer."
    return None


def _note_small_brands(examples: Examples) -> list[str]:
    _, sizes = np.unique(examples.logos, return_counts=True)
    if sizes.min() >= sizes.max() / 3:
        return []
    return [
        f"Brands have from {sizes.min():,} to {sizes.max():,} drawings to learn from. One with "
        "only a few may be graded a little too low, which its interval does not show."
    ]
