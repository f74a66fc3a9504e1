"""What features say of each drawing beside its grade, which `recall` reads with its outline."""

from functools import cache

import numpy as np

from logo_embed.arrays import LargeArray, map_chunks
from logo_embed.grades import Sightings
from logo_embed.likeness.features import Describe
from logo_embed.likeness.fidelity import Originals
from logo_embed.likeness.redrawing import SCRIBBLES, scribble
from logo_embed.pictures.framing import Framing, frame
from logo_embed.simulated import Word, draw_by_hand
from logo_embed.study.framed import FramedStudy

_WRITTEN = "Word", "brand name", "LOGO", "something", "no\nidea", "MARK", "I do not\nknow it"


def sight_drawings(
    framed: FramedStudy,
    features: LargeArray,
    references: np.ndarray,
    resemblance: np.ndarray,
    describe: Describe,
) -> Sightings:
    """From the features of a study with flat references, and N×brands resemblances to those."""
    originals = Originals(
        pictures=framed.references,
        features=references,
        brands=framed.reference_brands,
        flat=np.ones(len(references), bool),
    )
    rows = np.flatnonzero(~framed.blank)
    which, versions = originals.pair(features, rows, framed.brands[rows])
    return Sightings(
        own=resemblance[np.arange(len(resemblance)), framed.brands],
        best=resemblance.max(axis=1),
        writing=_measure_writing(features, describe, framed.framing.side),
        rows=rows[which],
        versions=versions,
    )


def _measure_writing(features: LargeArray, describe: Describe, side: int) -> np.ndarray:
    """How far each lies along the line from model-made scribbles, 0, to model-made words, 1."""
    z, words = (
        describe(each)[:].mean(axis=0) for each in (scribble(SCRIBBLES, side), _write(side))
    )
    line = (words - z) / max(float((words - z) @ (words - z)), 1e-9)
    return map_chunks(lambda part: (part - z) @ line, features)


@cache
def _write(side: int) -> np.ndarray:
    rng, pictures = np.random.default_rng(0), []
    for number, text in enumerate(_WRITTEN):
        lines = enumerate(text.splitlines())
        words = [Word(line, y=50 + 34 * row, slant=number % 3 / 10) for row, line in lines]
        strokes = tuple(stroke for word in words for stroke in word.parts)
        written = draw_by_hand(strokes, rng, pen=2 + number % 2, span=0.95, steadiness=0.9)
        pictures.append(np.asarray(written.convert("RGB")))
    return frame(np.stack(pictures), Framing(side=side))
