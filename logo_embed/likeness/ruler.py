"""The scale that the references set, before any drawing is seen.

A picture's place on a reference's ruler is about 0 for a scribble, and 1 for a faithful drawing.
"""

from dataclasses import dataclass

import numpy as np
import scipy

from logo_embed.arrays import chunk_slices
from logo_embed.grades import same_logos
from logo_embed.likeness.features import Describe
from logo_embed.likeness.fidelity import Originals
from logo_embed.likeness.network import DETAIL, EDGES, HUES, KIND, SHARES
from logo_embed.likeness.redrawing import SCRIBBLES, recolour, redraw_all, scribble
from logo_embed.likeness.regions import are_flat

# The redrawings that are also shown backwards, an outlined and a filled one, and in other colours.
_MIRRORED, _RECOLOURED = [0, 4], [5]
# The places of a scribble and of a redrawing. Those are traced, so a faithful drawing from memory
# gets only about three quarters of the way there, and that must reach the top of the scale.
_BOTTOM, _TOP = -0.15, 1.45
_SAME_FEATURES = 0.995  # A cosine.
_SAME_PIXELS = 0.3  # The most that two framed copies differ anywhere, once blurred, from 0 to 1.
_LOOK_ALIKE = 0.04  # A reference this much further away, in cosine, counts 1/e as much as a rival.
_OF_PHOTOGRAPH = 0.5  # A drawing gets at most about this far from a scribble towards a photograph.


@dataclass(frozen=True, kw_only=True)
class Ruler:
    """For R references. Features f have the places f · `templates` + `offsets`."""

    originals: Originals
    logos: np.ndarray  # The number of each one's logo.
    parts: np.ndarray  # The part of the network that each feature comes from.
    emphasis: np.ndarray  # What each feature is multiplied by, before any cosine is taken.
    templates: np.ndarray
    offsets: np.ndarray

    @property
    def flat(self) -> bool:
        """Whether they count as flat graphics, which can be redrawn and have outlines."""
        return bool(self.originals.flat.all())

    def place(self, features: np.ndarray, brands: np.ndarray) -> np.ndarray:
        """Each drawing's place on its own brand's best ruler."""
        places = features @ self.templates.T + self.offsets
        return places.max(axis=1, where=brands[:, None] == self.originals.brands, initial=-np.inf)


def make_ruler(
    pictures: np.ndarray,
    brands: np.ndarray,
    describe: Describe,
    parts: np.ndarray,
    *,
    colour: bool,
    flat: bool | None = None,
) -> Ruler:
    """The ruler of these framed references. Unless `flat` says what they are, they are judged."""
    references = describe(pictures)[:]
    flat = are_flat(pictures, flat)
    originals = Originals(
        pictures=pictures, features=references, brands=brands, flat=np.full(len(brands), flat)
    )
    logos = _number_logos(originals, parts)
    shares = SHARES if flat else _share_for_photographs(references[:, parts == KIND], logos)
    emphasis = _emphasise(shares * np.r_[1, 1, 1, colour], parts)
    scribbles = describe(scribble(SCRIBBLES, pictures.shape[1]))[:].mean(axis=0) * emphasis

    if flat:
        each = [
            _measure_redrawings(
                pictures[rows], references[rows], scribbles, describe, emphasis, colour
            )
            for rows in chunk_slices(len(pictures), 64)
        ]
        templates, tops = map(np.concatenate, zip(*each, strict=True))
        bottom, tops = _BOTTOM, tops / (_TOP - _BOTTOM)
    else:
        bottom, r = 0.0, references * emphasis
        templates = r - 0.75 * _average_rivals(r, logos, scribbles) - 0.1 * scribbles
        # One length for all: a photograph with look-alikes is indeed harder to draw recognisably.
        tops = _OF_PHOTOGRAPH * np.mean(np.sum(templates * (r - scribbles), axis=1))
    templates /= np.maximum(tops, 1e-3).reshape(-1, 1)
    return Ruler(
        originals=originals,
        logos=logos,
        parts=parts,
        emphasis=emphasis,
        templates=templates * emphasis,
        offsets=bottom - templates @ scribbles,
    )


def same_features(references: np.ndarray, others: np.ndarray, parts: np.ndarray) -> np.ndarray:
    """For each pair of references' features, whether they could show one logo.

    It goes by edges and hues, since SigLIP sees a JPEG's blemishes more than what parts two cars.
    """
    if not parts.any():
        return same_logos(references, others)
    plain = np.isin(parts, (EDGES, HUES))
    return references[:, plain] @ others[:, plain].T > _SAME_FEATURES * SHARES[[EDGES, HUES]].sum()


def same_pictures(these: Originals, those: Originals, parts: np.ndarray) -> np.ndarray:
    """For each pair of references, whether they show one logo, however it was saved."""
    same = same_features(these.features, those.features, parts)
    if these.pictures.size and those.pictures.size:  # A run of format 1 kept none.
        for i, j in np.argwhere(same):
            apart = (these.pictures[i].astype("float32") - those.pictures[j]) / 255
            if apart.any():
                same[i, j] = (
                    abs(scipy.ndimage.gaussian_filter(apart, 2, axes=(0, 1))).max() < _SAME_PIXELS
                )
    return same


def _number_logos(originals: Originals, parts: np.ndarray) -> np.ndarray:
    """A number for each reference's logo, from 0. Brands that share a logo share the number.

    Learning tells logos apart, not names, so two names for one logo cannot pull each other down.
    """
    brands = originals.brands
    owners = np.eye(brands.max() + 1)[brands]
    linked = owners.T @ same_pictures(originals, originals, parts) @ owners
    return scipy.sparse.csgraph.connected_components(linked, directed=False)[1][brands]


def _measure_redrawings(
    pictures: np.ndarray,
    references: np.ndarray,
    z: np.ndarray,
    describe: Describe,
    emphasis: np.ndarray,
    colour: bool,
) -> tuple[np.ndarray, np.ndarray]:
    """Each flat graphic's template t = m - z/2 + b + c, and the mean t · (f - z) of its redrawings.

    m is the mean of the reference and its redrawings, z that of the scribbles, b what the
    redrawings lose by being shown backwards, and c by being recoloured, if colour counts.
    """
    redrawn = redraw_all(pictures)
    count = redrawn.shape[1]
    recoloured = recolour(redrawn[:, _RECOLOURED]) if colour else redrawn[:, _RECOLOURED]
    shown = np.concatenate([redrawn, redrawn[:, _MIRRORED, :, ::-1], recoloured], axis=1)
    features = describe(shown.reshape(-1, *shown.shape[2:]))[:].reshape(*shown.shape[:2], -1)
    right, backwards, miscoloured = np.split(
        features * emphasis, [count, -len(_RECOLOURED)], axis=1
    )
    m = (references * emphasis + right.sum(axis=1)) / (count + 1)
    b = np.mean(right[:, _MIRRORED] - backwards, axis=1)
    c = np.mean(right[:, _RECOLOURED] - miscoloured, axis=1)
    t = m - z / 2 + b + c
    # A template flatters what it was made from. So these are the redrawings that b and c do not
    # use, and each is measured by the template as it would be without that one.
    f = np.delete(right, _MIRRORED + _RECOLOURED, axis=1)
    without = t[:, None] + (m[:, None] - f) / count
    return t, np.sum(without * (f - z), axis=2).mean(axis=1)


def _share_for_photographs(kinds: np.ndarray, logos: np.ndarray) -> np.ndarray:
    """Details count as far as the references are things of one kind, which only details tell apart.

    Asked for "a dog" among cups and hats, nobody is wrong to draw another dog in another pose.
    """
    kinds = kinds / np.linalg.norm(kinds, axis=1, keepdims=True)
    nearest = np.max(kinds @ kinds.T, axis=1, where=logos[:, None] != logos, initial=0.7)
    details = np.interp(np.median(nearest), (0.7, 0.85), (0.1, 0.75))
    shares = {KIND: 1 - details, DETAIL: 0.75 * details, EDGES: 0.25 * details, HUES: SHARES[HUES]}
    return np.array(list(shares.values()))


def _emphasise(shares: np.ndarray, parts: np.ndarray) -> np.ndarray:
    """Factors that give the parts these shares of the features' squared length, which stays 1."""
    if not parts.any():  # A network in one part has nothing to weigh.
        return np.ones(len(parts), "float32")
    return np.sqrt(shares / shares.sum() / SHARES).astype("float32")[parts]


def _average_rivals(references: np.ndarray, logos: np.ndarray, z: np.ndarray) -> np.ndarray:
    """For each reference, the mean of other logos', weighted by how much they look like it.

    Taking that away leaves what sets the logo apart, so any dog earns less than this dog. With no
    other logo, the scribbles' mean z stands in.
    """
    if not logos.any():
        return z
    closeness = np.exp((references @ references.T - 1) / _LOOK_ALIKE)
    copies = np.sum((logos[:, None] == logos) * closeness, axis=0)
    rivals = (logos[:, None] != logos) * closeness / copies
    return rivals / rivals.sum(axis=1, keepdims=True) @ references
