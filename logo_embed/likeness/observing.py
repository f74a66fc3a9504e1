"""All that the `likeness` model makes of a study's pictures before it learns anything."""

from dataclasses import dataclass

import numpy as np

from logo_embed.arrays import LargeArray
from logo_embed.likeness.features import Describer
from logo_embed.likeness.network import label_parts
from logo_embed.likeness.ruler import Ruler, make_ruler
from logo_embed.study.framed import FramedStudy


@dataclass(frozen=True, kw_only=True)
class Observed:
    """Each array has one row for each drawing. None depends on any other drawing."""

    framed: FramedStudy
    features: LargeArray
    fidelity: np.ndarray  # NaN for a blank, and where the references are not flat graphics.
    ruler: Ruler


def observe(framed: FramedStudy, litert: bytes) -> Observed:
    """Observe a study that has references, through a network from `load_network`."""
    describe = Describer(litert)
    features, parts = describe(framed.pictures), label_parts(describe.size)
    ruler = make_ruler(
        framed.references,
        framed.reference_brands,
        describe,
        parts,
        colour=framed.framing.colour,
        flat=framed.study.flat,
    )
    fidelity = ruler.originals.measure_study(framed, features, framed.brands)
    return Observed(framed=framed, features=features, fidelity=fidelity, ruler=ruler)
