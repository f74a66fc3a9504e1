"""What the attempts of a study show, without looking at a picture."""

import numpy as np
from made_up import make_up

from logo_embed.grades import Grades
from logo_embed.recall.records import Attempt, Part, Recall, Remembered


def make_up_grades(brands, people, extras=None, **fields):
    """An unrated study of these attempts. `fields` go to `make_up`."""
    brands = np.array(brands)
    quality = np.random.default_rng(0).random(len(brands))
    framed, *_ = make_up(brands, people, quality, [[]] * len(brands), extras=extras, **fields)
    return Grades(
        framed=framed,
        model="likeness",
        level="brands",
        simulated=False,
        likeness=quality,
        on_rating_scale=False,
        ink=quality,
        nearest_brand=brands,
        nearest_version=brands,
        folds=np.zeros_like(brands),
        trained_on=None,
        method="The grades were made up.",
        notes=(),
    )


def draw_logo(version=0, **errors):
    """A faithful drawing, but for `errors`."""
    faithful = {"mirrored": False, "colours": "right", "missing": (), "added": False}
    perfect = all(faithful.get(name, True) == value for name, value in errors.items())
    return Attempt(drew="logo", version=version, **faithful | {"near_perfect": perfect} | errors)


def remember(*names, side=4):
    """A logo of these parts, each a band down the picture."""
    white, empty = np.full((side, side, 3), 255, "uint8"), np.zeros((side, side))
    bands = 1 + empty + np.arange(side) * len(names) // side
    return Remembered(
        parts=tuple(
            Part(number=n, name=name, named=not name.startswith("part"), mask=bands == n)
            for n, name in enumerate(names, 1)
        ),
        drawings=1,
        average=white,
        surroundings=white,
        additions=empty,
        true_colours=(),
        used_colours=(),
    )


def make_up_recall(grades, attempts=None, *, logos=None, rng=None):
    """These attempts, or random ones. Each logo has a crown and a part 2 unless `logos` differ."""

    def pick(*choices):
        return choices[rng.integers(len(choices))]

    def invent(brand, blank):
        logo = draw_logo(
            brand,
            mirrored=pick(True, False, None),
            colours=pick("right", "wrong", "none", None),
            missing=pick((), ("crown",), ("crown", "part 2"), None),
            near_perfect=pick(False, None),
        )
        others = Attempt(drew="lure", instead="old"), Attempt(drew="words"), Attempt(drew=None)
        return Attempt(drew="nothing") if blank else pick(logo, logo, pick(*others))

    framed = grades.framed
    side = framed.framing.side
    return Recall(
        attempts=tuple(attempts or map(invent, framed.brands.tolist(), framed.blank, strict=True)),
        logos=logos or (remember("crown", "part 2", side=side),) * len(framed.references),
        absent=None,
        method="The errors were made up.",
    )
