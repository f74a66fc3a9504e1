"""From a study's grades to what each attempt shows."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from logo_embed.arrays import map_chunks
from logo_embed.grades import Grades, Sightings
from logo_embed.likeness.faults import Faults
from logo_embed.likeness.pairs import list_faults, measure_misfits
from logo_embed.recall.colours import is_coloured
from logo_embed.recall.naming import Version, divide_references
from logo_embed.recall.overlaying import overlay
from logo_embed.recall.records import Attempt, Recall
from logo_embed.recall.verdicts import Evidence, Rival, defer_to_grades, judge
from logo_embed.study.framed import FramedStudy
from logo_embed.study.lures_and_parts import frame_lures, frame_parts

_CLEARLY = 0.75  # The nearest version of a logo has at most this share of the next one's cost.

_METHOD = (
    "To find errors, the outline of each drawing was laid over that of its logo with an elastic "
    "warp, as it was drawn and as its mirror image. A part of the logo with no curve to match it "
    "counts as missing, and a run of curves with none in the logo counts as added. Colours were "
    "compared place by place. A drawing that fitted a known wrong picture clearly better counts as "
    "that picture. A drawing is near perfect if it has none of these errors and is well drawn."
)
_PHOTOGRAPHS = (
    "The true pictures are treated as photographs, not as flat graphics. A good drawing of a "
    "photograph need not follow its outline, direction or colours, so errors in those would be "
    "guesses. Only the drawings with nothing on them are counted."
)
_SAVED_MODEL = (
    "The saved model that graded the drawings does not compare their outlines with flat logos, so "
    "it cannot tell what was misremembered. Only the drawings with nothing on them are counted."
)


def tell_only_blanks(grades: Grades, why: str) -> Recall:
    """What holds whatever the references are: who drew nothing."""
    attempts = tuple(Attempt(drew="nothing" if blank else None) for blank in grades.framed.blank)
    return Recall(attempts=attempts, logos=(), absent=why, method="")


def find_recall(grades: Grades) -> Recall:
    """Say what each attempt is a drawing of, and what it gets wrong."""
    framed, sightings = grades.framed, grades.sightings
    if sightings is None:
        return tell_only_blanks(grades, _PHOTOGRAPHS if grades.trained_on is None else _SAVED_MODEL)
    versions, fits = divide_references(framed, frame_parts(framed)), _list_fits(framed, sightings)
    evidence = _gather_evidence(framed, sightings, versions, fits)
    lure_pictures = frame_lures(framed)
    lures = _fit_lures(framed, lure_pictures, evidence)
    brands = _fit_other_brands(grades, sightings, evidence)

    attempts = [Attempt(drew="nothing", near_perfect=False)] * len(framed.blank)
    for row, each in evidence.items():
        attempts[row] = judge(each, lures.get(row), brands.get(row))
    attempts = defer_to_grades(attempts, grades.likeness, framed.brands)

    nearest = np.full(len(attempts), -1)
    for row, own in fits.items():
        nearest[row] = _find_nearest_version(own, attempts[row], evidence[row])
    drawn: list[dict[int, Faults]] = [{} for _ in versions]
    for row, attempt in enumerate(attempts):
        if attempt.version is not None:
            drawn[attempt.version][row] = evidence[row].faults
    return Recall(
        attempts=tuple(attempts),
        logos=tuple(map(partial(overlay, framed), versions, drawn, strict=True)),
        absent=None,
        method=_METHOD,
        lures=lure_pictures,
        nearest_versions=nearest,
    )


def _list_fits(framed: FramedStudy, sightings: Sightings) -> dict[int, dict[int, Faults]]:
    """By drawing, and then by version. Grading has left these in the cache."""
    fits: dict[int, dict[int, Faults]] = {}
    faults = list_faults(framed.pictures, sightings.rows, framed.references, sightings.versions)
    for each, row, version in zip(
        faults, sightings.rows.tolist(), sightings.versions.tolist(), strict=True
    ):
        fits.setdefault(row, {})[version] = each
    return fits


def _gather_evidence(
    framed: FramedStudy,
    sightings: Sightings,
    versions: Sequence[Version],
    fits: Mapping[int, Mapping[int, Faults]],
) -> dict[int, Evidence]:
    """For each drawing, against the version that gave it its grade."""
    coloured, logos_coloured = (
        map_chunks(is_coloured, framed.pictures, 64),
        is_coloured(framed.references),
    )
    evidence = {}
    for row, own in fits.items():
        place, faults = max(own.items(), key=lambda fit: fit[1].fidelity)
        evidence[row] = Evidence(
            version=versions[place],
            faults=faults,
            place=float(sightings.own[row]),
            writing=float(sightings.writing[row]),
            coloured=bool(coloured[row]),
            logo_coloured=bool(logos_coloured[place]) if framed.framing.colour else None,
        )
    return evidence


def _fit_lures(
    framed: FramedStudy, pictures: np.ndarray, evidence: Mapping[int, Evidence]
) -> dict[int, Rival]:
    """The lure of its brand that each doubtful drawing fits best."""
    study = framed.study
    pairs = [
        (row, place)
        for row, each in evidence.items()
        if each.may_be_lure
        for place, lure in enumerate(study.lures)
        if lure.brand == study.drawings[row].brand
    ]
    return _find_rivals(framed, pairs, pictures, [lure.name for lure in study.lures])


def _fit_other_brands(
    grades: Grades, sightings: Sightings, evidence: Mapping[int, Evidence]
) -> dict[int, Rival]:
    """The same for the versions of the brand that it looks most like, if that is another."""
    framed = grades.framed
    pairs = [
        (row, place)
        for row, each in evidence.items()
        if grades.nearest_brand[row] != framed.brands[row]
        and each.may_be_brand(sightings.best[row])
        for place in np.flatnonzero(framed.reference_brands == grades.nearest_brand[row]).tolist()
    ]
    return _find_rivals(
        framed, pairs, framed.references, [each.brand for each in framed.study.references]
    )


def _find_rivals(
    framed: FramedStudy, pairs: list[tuple[int, int]], pictures: np.ndarray, names: list[str]
) -> dict[int, Rival]:
    """For each drawing, the picture that fits it best of those that it is paired with."""
    rows, places = np.array(pairs, int).reshape(-1, 2).T
    misfits = measure_misfits(framed.pictures, rows, pictures, places)
    return {
        int(rows[i]): Rival(names[places[i]], float(misfits[i]), pictures[places[i]])
        for i in np.argsort(-misfits, kind="stable")
    }


def _find_nearest_version(fits: Mapping[int, Faults], attempt: Attempt, evidence: Evidence) -> int:
    """A brand's only version, or the one of several that a drawing of the logo is clearly of."""
    place = evidence.version.place
    others = [each.cost for version, each in fits.items() if version != place]
    clear = attempt.drew == "logo" and evidence.faults.cost < _CLEARLY * min(others, default=0)
    return place if clear or not others else -1
