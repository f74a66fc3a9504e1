"""The `likeness` method, in sentences for a paper."""

from logo_embed.catalogue import Level
from logo_embed.likeness.grader import LearntGrader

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
_LEARNING = (
    "A ridge regression, learnt from the study's drawings and references, then made that "
    "resemblance surer."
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
    sentences.append(_GRAPHICS if grader.flat.any() else _PHOTOGRAPHS)
    if level != "nothing":
        sentences.append(_LEARNING)
    if level in _AIMS:
        sentences.append(_RATINGS.format(aim=_AIMS[level]))
    return " ".join(sentences)
