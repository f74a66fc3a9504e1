"""The drawings that the `likeness` model learns from, and how much they let it learn."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from logo_embed.catalogue import Level
from logo_embed.likeness.observing import Observed
from logo_embed.likeness.ruler import Ruler
from logo_embed.metrics import brand_means
from logo_embed.metrics.jackknife import Jackknife
from logo_embed.metrics.sampling import measure_shift
from logo_embed.metrics.scales import is_workable_scale, standings

MOST_EXAMPLES = 4000  # Learning takes time cubic in their number.

LEAST_PARTICIPANTS = 4
LEAST_RATED = 20


@dataclass(frozen=True, kw_only=True)
class Examples:
    """N drawings, none blank. Their features have the ruler's emphasis, and are of length 1."""

    features: np.ndarray
    cosines: np.ndarray  # N×N, between the drawings.
    places: np.ndarray  # On their own brands' rulers.
    fidelity: np.ndarray
    brands: np.ndarray
    groups: np.ndarray
    ratings: np.ndarray  # NaN where unrated.
    ruler: Ruler
    ranked: bool  # Whether `ratings` are standings within a brand.

    def take(self, rows: np.ndarray) -> Examples:
        """Some of the drawings."""
        names = "features", "places", "fidelity", "brands", "groups", "ratings"
        taken = {name: getattr(self, name)[rows] for name in names}
        return replace(self, cosines=self.cosines[rows].take(rows, axis=1), **taken)

    @cached_property
    def logos(self) -> np.ndarray:
        """The logo that each drawing was meant to be."""
        _, firsts = np.unique(self.ruler.originals.brands, return_index=True)
        return self.ruler.logos[firsts][self.brands]


def gather_examples(
    observed: Observed, usable: np.ndarray, seed: int
) -> tuple[Examples, np.ndarray]:
    """The examples among the drawings marked usable, and their rows in the study.

    Copies of a drawing count once. A large study gives a random few thousand, rated ones first.
    """
    framed, ruler = observed.framed, observed.ruler
    rows = np.random.default_rng(seed).permutation(np.flatnonzero(usable & ~framed.blank))
    rows = rows[np.argsort(np.isnan(framed.ratings[rows]), kind="stable")]
    _, firsts = np.unique(framed.hashes[rows], return_index=True)
    rows = np.sort(rows[np.sort(firsts)[:MOST_EXAMPLES]])
    chosen, ratings, brands = observed.features[rows], framed.ratings[rows], framed.brands[rows]
    places = ruler.place(chosen, brands)
    chosen *= ruler.emphasis
    examples = Examples(
        features=chosen,
        cosines=chosen @ chosen.T,
        places=places,
        fidelity=observed.fidelity[rows],
        brands=brands,
        groups=framed.groups[rows],
        ratings=standings(ratings, brands) if framed.study.ranked else ratings,
        ruler=ruler,
        ranked=framed.study.ranked,
    )
    return examples, rows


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
    # Grades on the raters' scale are float32, here and in a server.
    if not is_workable_scale(ratings):
        return (
            f"they run from {ratings.min():.10g} to {ratings.max():.10g}, a scale too large or too "
            "fine to give grades on. Rescale them, to run from 0 to 100 for instance."
        )
    nearness, logos = examples.places[rated], examples.logos[rated]
    nearness -= brand_means(nearness, logos)[np.unique(logos, return_inverse=True)[1]]
    # Learnt as they are, such ratings would give the true logo the lowest grade.
    if np.ptp(nearness) and np.corrcoef(nearness, ratings)[0, 1] < -3 / len(ratings) ** 0.5:
        return "drawings closer to their logo have lower ones. A higher rating must mean closer."
    # Learnt from the best drawings alone, a scribble would get the lowest of their ratings.
    grades = examples.places * np.nan_to_num(examples.fidelity, nan=1)
    shift = measure_shift(grades, rated, examples.logos, Jackknife(examples.groups))
    if shift.is_plain:
        return (
            f"the rated drawings are mostly the {'best' if shift.size > 0 else 'worst'} ones. "
            "Have a random sample of all the drawings rated."
        )
    return None


def _note_small_brands(examples: Examples) -> list[str]:
    _, sizes = np.unique(examples.logos, return_counts=True)
    if examples.ruler.flat or sizes.min() >= sizes.max() / 3:
        return []
    return [
        f"Brands have from {sizes.min():,} to {sizes.max():,} drawings to learn from. One with "
        "only a few may be graded a little too low, which its interval does not show."
    ]
