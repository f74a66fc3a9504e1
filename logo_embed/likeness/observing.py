"""All that the `likeness` model makes of a study's pictures before it learns anything."""

from dataclasses import dataclass, replace

import numpy as np

from logo_embed.arrays import LargeArray
from logo_embed.catalogue import LIKENESS_SIDE
from logo_embed.likeness.features import Describe, Describer
from logo_embed.likeness.network import label_parts
from logo_embed.likeness.regions import are_flat
from logo_embed.likeness.ruler import Ruler, make_ruler
from logo_embed.pictures.framing import Framing, is_blank
from logo_embed.pictures.loading import frame_files
from logo_embed.study.framed import FramedStudy
from logo_embed.study.records import Study


@dataclass(frozen=True, kw_only=True)
class Observed:
    """Each array has one row for each drawing. None depends on any other drawing."""

    framed: FramedStudy
    features: LargeArray
    fidelity: np.ndarray  # NaN for a blank, and where the references are not flat graphics.
    ruler: Ruler
    describe: Describe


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
    return Observed(
        framed=framed, features=features, fidelity=fidelity, ruler=ruler, describe=describe
    )


def observe_beside(observed: Observed, framed: FramedStudy) -> Observed:
    """Other drawings of the same logos."""
    features = observed.describe(framed.pictures)
    fidelity = observed.ruler.originals.measure_study(framed, features, framed.brands)
    return replace(observed, framed=framed, features=features, fidelity=fidelity)


def judge_references(study: Study, *, colour: bool) -> bool | None:
    """Whether `observe` would take them for flat graphics. None if none can be read."""
    framing = Framing(side=LIKENESS_SIDE, colour=colour)
    paths = [study.root / reference.file for reference in study.references]
    pictures = frame_files(paths, framing, logos=True).pictures[:]
    if not (usable := ~is_blank(pictures)).any():
        return None
    return are_flat(pictures[usable], study.flat)
