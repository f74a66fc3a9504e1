"""From a study's grades to what each attempt shows."""

from logo_embed.grades import Grades
from logo_embed.recall.records import Attempt, Recall


def tell_only_blanks(grades: Grades, why: str) -> Recall:
    """What holds whatever the references are: who drew nothing."""
    attempts = tuple(Attempt(drew="nothing" if blank else None) for blank in grades.framed.blank)
    return Recall(attempts=attempts, logos=(), absent=why, method="")


def find_recall(grades: Grades) -> Recall:
    return tell_only_blanks(grades, "Only the drawings with nothing on them are counted.")
