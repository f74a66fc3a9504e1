"""Whether a picture is near a known brand, judged by drawings that the model never saw.

Its nearness is the cosine to the nearest logo or training drawing of a known brand. That rejects
far more strange pictures than the cosine to the logos alone. A logo that came after training has
no drawings, so a picture that is most like one is judged by its resemblance to that logo.
"""

from dataclasses import replace

import numpy as np

from logo_embed.runs.version import Version
from logo_embed.study.names import name_key

_ACCEPTED = 0.95  # The share of unseen drawings of known brands that should reach a threshold.
_FEWEST = 10  # Held-out drawings to set one on.
_ROWS_AT_ONCE = 2048


def set_thresholds(version: Version) -> Version:
    """The version with thresholds for its brands, if enough of their drawings were held out."""
    held = version.held_out
    features = held.features[_are_known(version, held.brands)].astype("float32")
    if len(features) < _FEWEST:
        return replace(version, thresholds=None)
    # A new drawing falls below the k-th lowest of n with a chance of k / (n + 1).
    place = max(int((1 - _ACCEPTED) * (len(features) + 1)) - 1, 0)
    measures = _near_drawings(version, features), version.grader.resemble(features).max(axis=1)
    return replace(version, thresholds=tuple(float(np.sort(each)[place]) for each in measures))


def measure_nearness(version: Version, features: np.ndarray) -> list[tuple[float, float] | None]:
    """Each picture's nearness and the threshold for it, or None if the version has none."""
    grader = version.grader
    if not version.thresholds:
        return [None] * len(features)
    resemblance = grader.resemble(features)
    new = np.isin(resemblance.argmax(axis=1), grader.brands[~_pair_logos(version).any(0)])
    nearness = np.where(new, resemblance.max(axis=1), _near_drawings(version, features))
    thresholds = np.where(new, version.thresholds[1], version.thresholds[0])
    return list(zip(nearness.tolist(), thresholds.tolist(), strict=True))


def _near_drawings(version: Version, features: np.ndarray) -> np.ndarray:
    grader, training = version.grader, version.training
    embeddings = grader.embed(features)
    nearness = np.max(embeddings @ grader.embed(grader.references).T, axis=1)
    known = _are_known(version, np.array(version.training_brands))[training.brands]
    for start in range(0, len(known), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        cosines = embeddings @ training.embeddings[rows].T
        nearness = np.maximum(nearness, cosines.max(axis=1, where=known[rows], initial=-1))
    return nearness


def _are_known(version: Version, brands: np.ndarray) -> np.ndarray:
    """Mark the brands, named as at training, whose name or logo the version still has."""
    renamed = version.held_out.reference_brands[_pair_logos(version).any(axis=1)]
    known = set(map(name_key, [*version.brands, *renamed]))
    return np.array([name_key(brand) in known for brand in brands], bool)


def _pair_logos(version: Version) -> np.ndarray:
    return version.held_out.pair_logos(version.grader.references, version.reference_brands)
