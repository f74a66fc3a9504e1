"""How much a study lets the `likeness` model learn."""

import numpy as np

from logo_embed.catalogue import Level
from logo_embed.grading.examples import Examples
from logo_embed.metrics import brand_means

LEAST_PARTICIPANTS = 4
LEAST_RATED = 20
STRAY = 8  # A rating this many times the others' spread away from them is no rating.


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
