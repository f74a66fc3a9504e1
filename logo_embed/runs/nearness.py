"""Whether a picture is near a known brand, judged by drawings that the model never saw.

Its nearness is the cosine to the nearest logo or training drawing of a known brand. That rejects
far more strange pictures than the cosine to the logos alone. A logo that came after training has
no drawings, so a picture that is most like one is judged by its resemblance to that logo.
"""

from dataclasses import replace

import numpy as np

from logo_embed.runs.version import HeldOut, Version
from logo_embed.study.names import name_key

_ACCEPTED = 0.95  # The share of unseen drawings of known brands that should reach a threshold.
_FEWEST = 10  # Held-out drawings to set one on.
_SAME_FILE = 0.9999
_ROWS_AT_ONCE = 2048


def set_thresholds(version: Version) -> Version:
    """The version with thresholds for its brands, if enough of their drawings were held out."""
    if held := version.held_out:
        features = held.features[_are_known(version, held, held.brands)].astype("float32")
        if len(features) >= _FEWEST:
            # One more drawing is as likely to fall into any of the gaps between these.
            place = max(int((1 - _ACCEPTED) * (len(features) + 1)) - 1, 0)
            by_drawings, by_logo = (
                float(np.sort(nearness)[place])
                for nearness in (
                    _near_drawings(version, held, features),
                    version.grader.resemble(features).max(axis=1),
                )
            )
            return replace(version, thresholds=(by_drawings, by_logo))
    return replace(version, thresholds=None)


def measure_nearness(version: Version, features: np.ndarray) -> list[tuple[float, float] | None]:
    """Each picture's nearness and the threshold for it, or None if the version has none."""
    grader, held = version.grader, version.held_out
    if not held or not version.thresholds:
        return [None] * len(features)
    resemblance = grader.resemble(features)
    new = np.isin(resemblance.argmax(axis=1), grader.brands[~_pair_logos(version, held).any(0)])
    nearness = np.where(new, resemblance.max(axis=1), _near_drawings(version, held, features))
    thresholds = np.where(new, version.thresholds[1], version.thresholds[0])
    return list(zip(nearness.tolist(), thresholds.tolist(), strict=True))


def _near_drawings(version: Version, held: HeldOut, features: np.ndarray) -> np.ndarray:
    grader, training = version.grader, version.training
    embeddings = grader.embed(features)
    nearness = np.max(embeddings @ grader.embed(grader.references).T, axis=1)
    known = _are_known(version, held, np.array(version.training_brands))[training.brands]
    for start in range(0, len(known), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        cosines = embeddings @ training.embeddings[rows].T
        nearness = np.maximum(nearness, cosines.max(axis=1, where=known[rows], initial=-1))
    return nearness


def _are_known(version: Version, held: HeldOut, brands: np.ndarray) -> np.ndarray:
    """Mark the brands, named as at training, whose name or logo the version still has."""
    renamed = held.reference_brands[_pair_logos(version, held).any(axis=1)]
    known = set(map(name_key, [*version.brands, *renamed]))
    return np.array([name_key(brand) in known for brand in brands], bool)


def _pair_logos(version: Version, held: HeldOut) -> np.ndarray:
    """Whether each reference at training is the same picture as each of today's."""
    return held.references @ version.grader.references.T > _SAME_FILE
