"""How much a study lets the `likeness` model learn."""

import numpy as np

from logo_embed.catalogue import Level
from logo_embed.errors import StudyError
from logo_embed.grading.examples import Examples

LEAST_PARTICIPANTS = 4
LEAST_RATED = 20


def choose_level(
    examples: Examples, asked: Level | None, folds: np.ndarray
) -> tuple[Level, list[str]]:
    """The most that the examples allow, up to what was asked, and why it is no more.

    What is left when any one of `folds` is held out must allow it too.
    """
    rated = ~np.isnan(examples.ratings)
    if asked == "ratings" and not rated.any():
        raise StudyError("No drawing has a rating to learn from. Add some, or learn from brands.")
    if asked == "nothing":
        return "nothing", []
    if len(np.unique(examples.groups)) < LEAST_PARTICIPANTS:
        return "nothing", [
            f"Learning takes drawings by at least {LEAST_PARTICIPANTS} participants, "
            "so these are compared with the references alone."
        ]
    notes = []
    if asked != "brands" and rated.any():
        parts = (rated & (folds != fold) for fold in np.unique(folds))
        if (
            rated.sum() >= LEAST_RATED
            and len(np.unique(examples.groups[rated])) >= LEAST_PARTICIPANTS
            and all(len(np.unique(examples.ratings[part])) > 1 for part in parts)
        ):
            return "ratings", []
        notes.append(
            f"The ratings were not learnt from: that takes at least {LEAST_RATED} rated drawings, "
            f"by {LEAST_PARTICIPANTS} participants, and ratings that vary."
        )
    if len(np.unique(examples.logos)) > 1:
        return "brands", notes
    return "nothing", [*notes, "Learning from brands takes drawings of at least two logos."]
