"""The `likeness` method, in sentences for a paper, and the notes beside its results."""

import numpy as np

from logo_embed.catalogue import Level
from logo_embed.likeness.grader import LearntGrader
from logo_embed.likeness.regions import PHOTOGRAPHIC, measure_shading
from logo_embed.study.framed import FramedStudy
from logo_embed.study.names import count_of

_FEATURES = (
    "Drawings were graded with logo-embed's likeness model. Each picture was cropped to its ink "
    "and described by {network}, with histograms of its edges' directions and, where drawings had "
    "colour, of its hues."
)
_SIGLIP = "layers 7 and 11 of SigLIP's vision transformer (Zhai et al., 2023)"
_RESNET = "the middle layers of a ResNet-50 pretrained on ImageNet"  # In runs of format 1.
_NOTES = "Notes and doodles clear of a drawing were set aside."
_GRAPHICS = (
    "A drawing's appearance was its resemblance to the nearest version of its logo, on a scale "
    "from model-made scribbles to model-made redrawings of that logo. This was lowered for the "
    "faults found by laying the drawing's outline over the logo's: mirroring, missing and added "
    "parts, wrong colours and distortion."
)
_PHOTOGRAPHS = (
    "A drawing was compared with the nearest version of its reference by cosine, discounting what "
    "that reference shares with the others most like it."
)
_OTHERS = "Some logos, which are flat graphics, were graded as follows instead."
_LEARNING = (
    "A ridge regression, learnt from drawings and references, then made that resemblance surer."
)
_RATINGS = "A second ridge regression, on the result and the same features, then {aim}."
_AIMS = {
    "ratings": "predicted the drawing's mean rating",
    "ranks": "corrected the order of each brand's drawings towards their ranks, and left the "
    "brand's level as it was",
}


def describe_method(grader: LearntGrader, level: Level) -> str:
    sentences = [_FEATURES.format(network=_RESNET)]
    if grader.on_siglip:
        sentences = [_FEATURES.format(network=_SIGLIP), _NOTES]
    if not grader.flat.all():
        sentences.append(_PHOTOGRAPHS)
    if grader.flat.any():
        sentences += [_GRAPHICS] if grader.flat.all() else [_OTHERS, _GRAPHICS]
    if level != "nothing":
        sentences.append(_LEARNING)
    if level in _AIMS:
        sentences.append(_RATINGS.format(aim=_AIMS[level]))
    return " ".join(sentences)


def note_references(framed: FramedStudy, *, flat: bool) -> list[str]:
    """What the reader must know of how the references were taken."""
    asked = framed.study.flat is not None
    if not flat:
        judgement = "are taken for photographs, as asked" if asked else "look like photographs"
        return [
            f"The references {judgement}, so drawings are graded on their likeness as a whole, "
            "and not for mirrored, missing or added parts."
        ]
    if asked:
        return ["The references are taken for flat graphics, as asked."]
    pairs = zip(framed.study.references, framed.references, strict=True)
    shaded = {
        each.brand: None for each, picture in pairs if measure_shading(picture) > PHOTOGRAPHIC
    }
    if not shaded:
        return []
    return [
        f"A reference for {', '.join(shaded)} looks like a photograph or a poor copy, among flat "
        "graphics. Drawings of it may be graded too low. Give a flat, clean one if you can."
    ]


def note_set_aside(noted: np.ndarray) -> list[str]:
    count = count_of(int(noted.sum()), "drawing")
    return [f"A note or stray mark was set aside in {count}."] if noted.any() else []
