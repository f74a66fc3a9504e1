from dataclasses import replace

import numpy as np
import pytest

from logo_embed.grading.grades import Grades
from logo_embed.study.arrays import frame_study
from logo_embed.study.framing import Framing
from logo_embed.study.reading import read_study


@pytest.fixture(scope="session")
def framed(study):
    return frame_study(read_study(study), Framing(side=48))


@pytest.fixture
def grade(framed):
    """Makes up grades for the simulated study: its ratings plus noise.

    `rows` picks drawings, `edit(row, drawing)` gives new fields for each. Grades gets the rest.
    """

    def make(rows=slice(None), edit=lambda row, drawing: {}, **fields):
        rows = np.arange(len(framed.brands))[rows]
        originals = [framed.study.drawings[row] for row in rows]
        drawings = tuple(replace(d, **edit(i, d)) for i, d in enumerate(originals))
        blank = framed.blank[rows] | np.array([d.file is None for d in drawings])
        people = [d.participant or str(i) for i, d in enumerate(drawings)]
        part = replace(
            framed,
            study=replace(framed.study, drawings=drawings),
            pictures=framed.pictures[rows],
            hashes=framed.hashes[rows],
            blank=blank,
            brands=framed.brands[rows],
            ratings=np.array([d.rating for d in drawings], float),
            groups=np.unique(people, return_inverse=True)[1],
        )
        rng = np.random.default_rng(0)
        likeness = framed.ratings[rows] + rng.normal(0, 1, len(rows))
        defaults = {
            "model": "likeness",
            "level": "brands",
            "simulated": True,
            "likeness": np.where(blank, -5, likeness).astype("float32"),
            "on_rating_scale": False,
            "ink": rng.random(len(rows)),
            "nearest_brand": np.where(blank, -1, np.where(rows % 7, part.brands, 0)),
            "nearest_version": np.where(
                blank, -1, np.searchsorted(framed.reference_brands, part.brands)
            ),
            "folds": part.groups % 2,
            "trained_on": None,
            "method": "The grades were made up.",
            "notes": (),
        }
        return Grades(framed=part, **defaults | fields)

    return make
