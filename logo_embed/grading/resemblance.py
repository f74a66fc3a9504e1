"""What makes a drawing look like a logo, from the references and from the drawings' brands."""

from typing import NamedTuple

import numpy as np

from logo_embed.grading.examples import Examples
from logo_embed.grading.ridge import Ridge

_LOOK_ALIKE = 0.04  # A reference this much further away, in cosine, counts 1/e as much as a rival.


class Recognition(NamedTuple):
    templates: np.ndarray  # Logos×D. Each gives about 1 for its logo's drawings and 0 for others.
    offsets: np.ndarray  # To add for each logo.
    unseen: np.ndarray  # What its own logo's gives each drawing, with its participant left out.


def contrast_references(examples: Examples) -> np.ndarray:
    """An R×D template for each reference: itself, plus what sets it apart from its look-alikes.

    So a drawing of any dog earns less than a drawing of this dog. It needs no drawings.
    """
    references, logos = examples.references, examples.reference_logos
    if not logos.any():
        return references
    closeness = np.exp((references @ references.T - 1) / _LOOK_ALIKE)
    copies = np.sum((logos[:, None] == logos) * closeness, axis=0)
    rivals = (logos[:, None] != logos) * closeness / copies
    return 2 * references - rivals / rivals.sum(axis=1, keepdims=True) @ references


def learn_to_recognise(examples: Examples, penalty: float) -> Recognition:
    """Regress which logo each drawing or reference is on its features."""
    count, references = len(examples.features), examples.references
    across = examples.features @ references.T
    kernel = np.block([[examples.cosines, across], [across.T, references @ references.T]])
    logos = np.concatenate([examples.logos, examples.reference_logos])
    groups = np.concatenate([examples.groups, np.full(len(references), -1)])
    # Each logo weighs the same, or a brand would be graded up for having more drawings.
    sizes = np.bincount(logos)
    ridge = Ridge(kernel, np.eye(len(sizes))[logos], penalty * sizes[logos] / sizes[logos].mean())
    weights = ridge.weights.T.astype("float32")
    templates = weights[:, :count] @ examples.features + weights[:, count:] @ references

    # Even so, a logo is learnt less well from fewer drawings. What it loses when they are halved
    # is about what it lacks of having endless ones, and is made up to the most that any logo has.
    own = np.arange(count), examples.logos
    unseen = ridge.predict_unseen(groups)[own]
    halves = np.where(groups < 0, -1, 2 * logos + _alternate(logos))
    singly = ridge.predict_unseen(np.arange(len(logos)))[own]
    loss = (
        np.bincount(examples.logos, singly - ridge.predict_unseen(halves)[own], len(sizes)) / sizes
    )
    offsets = np.maximum(loss, 0) * (1 - sizes / sizes.max())
    return Recognition(templates, offsets, unseen + offsets[examples.logos])


def _alternate(logos: np.ndarray) -> np.ndarray:
    """0 and 1 in turn, among each logo's rows."""
    return np.argsort(np.argsort(logos, kind="stable")) % 2
