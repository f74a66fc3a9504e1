"""Studies made of arrays, for testing all that follows the network without running it."""

from pathlib import Path
from unittest import mock

import numpy as np

from logo_embed.analysis.evaluation import evaluate_outcome
from logo_embed.grades import Outcome
from logo_embed.likeness import cross_fitting, ruler
from logo_embed.likeness.observing import Observed
from logo_embed.pictures.framing import Framing
from logo_embed.study.framed import FramedStudy
from logo_embed.study.records import Drawing, Rating, Reference, Study


def make_up(brands, people, quality, ratings, *, blank=None, extras=None, seed=0, **fields):
    """A framed study, its drawings' features and its references'.

    A drawing's features are as near to its logo's as its `quality`, from 0 to 1, says. `ratings`
    has a list for each drawing. `fields` go to the Study, and may name its `brands` as `names`.
    """
    rng, count = np.random.default_rng(seed), len(brands)
    names = fields.pop("names", [f"brand{i}" for i in range(max(brands) + 1)])
    brands, quality = np.array(brands), np.array(quality)[:, None]
    blank = np.zeros(count, bool) if blank is None else np.array(blank)
    logos = unit(rng.normal(size=(len(names), 40)))
    features = unit(quality * logos[brands] + (1 - quality) * unit(rng.normal(size=(count, 40))))
    drawings = tuple(
        Drawing(
            file=f"drawings/{names[brands[i]]}/{i}.png",
            brand=names[brands[i]],
            participant=f"p{people[i]}",
            ratings=tuple(Rating(value=float(value)) for value in ratings[i]),
            extras=extras[i] if extras else {},
        )
        for i in range(count)
    )
    references = tuple(Reference(file=f"references/{name}.png", brand=name) for name in names)
    pictures = rng.integers(0, 256, (count + len(names), 4, 4, 3), "uint8")
    pictures[:count][blank] = 255
    framed = FramedStudy(
        study=Study(
            root=Path("study"),
            brands=tuple(names),
            drawings=drawings,
            references=references,
            **fields,
        ),
        framing=Framing(side=4),
        pictures=pictures[:count],
        hashes=np.arange(count).astype("S32"),
        blank=blank,
        brands=brands,
        ratings=np.array([drawing.rating for drawing in drawings], float),
        groups=np.unique(people, return_inverse=True)[1],
        references=pictures[count:],
        reference_brands=np.arange(len(names)),
    )
    return framed, features, logos


def observe(framed, features, logos):
    """What `make_up` gave, as drawings of photographs."""

    def describe(pictures):
        return logos if pictures is framed.references else np.zeros_like(logos)

    parts = np.zeros(logos.shape[1], int)
    with mock.patch.object(ruler, "are_flat", return_value=False):
        made = ruler.make_ruler(
            framed.references, framed.reference_brands, describe, parts, colour=True
        )
    nothing = np.full(len(features), np.nan)
    return Observed(
        framed=framed, features=features, fidelity=nothing, ruler=made, describe=describe
    )


def cross_fit(framed, features, logos, level, seed):
    observed = observe(framed, features, logos)
    return cross_fitting.cross_fit(observed, np.zeros(len(features), bool), level, seed)


def unit(rows):
    return (rows / np.linalg.norm(rows, axis=1, keepdims=True)).astype("float32")


def evaluate(model, framed, embeddings, trained, likeness=None):
    """The figures of made-up embeddings and, if there are any, grades."""
    likeness = np.full(len(embeddings), np.nan) if likeness is None else likeness
    outcome = Outcome(drawings=embeddings, references=embeddings[:0], likeness=likeness)
    return evaluate_outcome(model, framed, outcome, trained)
