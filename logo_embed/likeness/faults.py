"""Find what is wrong with a drawing of a flat logo, and what that costs its grade."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from logo_embed.likeness.matching import Match, match
from logo_embed.likeness.outlines import Outline, nearness, thicken

_FLOOR = 0.25
_ROUGHEST = 0.25  # Beyond this, most of the logo is absent, which no rough hand excuses.
_PART = 0.15  # The radius, in sides of the frame, over which a part's unpartnered points add up.


@dataclass(frozen=True, kw_only=True)
class Faults:
    """Evidence for each fault, from 0 to 1. It is a degree, and not a probability."""

    mirrored: float
    missing: float
    added: float
    colour: float
    distorted: float  # A poor fit all over.
    match: Match  # Of the mirror image, if `mirrored` is above 1/2.

    @property
    def fidelity(self) -> float:
        """F = 0.25 + 0.75 (1 - 0.9 distorted) Π (1 - e / 2), over the other four evidences e."""
        errors = self.mirrored, self.missing, self.added, self.colour
        kept = (1 - 0.9 * self.distorted) * math.prod(1 - error / 2 for error in errors)
        return _FLOOR + (1 - _FLOOR) * kept


@dataclass(frozen=True, kw_only=True, eq=False)
class _Tolerances:
    """What a logo asks of its drawings."""

    scale: float  # s: closely set curves must be drawn more exactly to be told apart.
    asymmetry: np.ndarray  # For each point, w shortfall² against the logo's own mirror image.
    detail: float  # The length of its curves, times the residual (at most 0.1) of a broad pen.


def find_faults(drawing: Outline, logo: Outline) -> Faults:
    """Compare one drawing with one logo. Either may be blank."""
    tolerances = _find_tolerances(logo)
    fits = [match(drawing, logo, tolerances.scale, mirrored=flip) for flip in (False, True)]
    # Only where the logo differs from its mirror image: elsewhere the two fits differ by chance.
    # A point that both lack is missing, and says nothing of which way the drawing faces.
    telling = tolerances.asymmetry * (1 - np.minimum(fits[0].shortfall, fits[1].shortfall))
    straight, flipped = (float(telling @ fit.shortfall**2) for fit in fits)
    mirrored = _evidence(max(0, straight - flipped) / (straight + flipped + 0.005), 0.15)
    # A blend of both fits, so that the grade does not jump where one overtakes the other.
    measures = [_measure(drawing, logo, fit, tolerances.scale) for fit in fits]
    missing, added, colour, distorted = np.dot([1 - mirrored, mirrored], measures).tolist()
    return Faults(
        mirrored=mirrored,
        missing=_evidence(missing, 0.65),
        added=_evidence(added, 0.25),
        colour=_evidence(colour, 0.25),
        # Nobody draws an intricate logo line for line, so it is allowed a looser fit.
        distorted=_evidence(distorted, 0.22 + tolerances.detail / 2),
        match=fits[mirrored > 0.5],
    )


def _evidence(measure: float, half: float) -> float:
    """The Hill function m⁴ / (m⁴ + h⁴): flat for a steady hand's slips, and 1/2 at `half`."""
    return measure**4 / (measure**4 + half**4)


@lru_cache(maxsize=256)
def _find_tolerances(logo: Outline) -> _Tolerances:
    length, scale = float(logo.lengths.sum()), 0.04
    if length:
        area = (np.ptp(logo.places.real) + 0.05) * (np.ptp(logo.places.imag) + 0.05)
        scale = 0.09 * math.sqrt(area / length)  # Area over length is the curves' mean spacing.
    return _Tolerances(
        scale=scale,
        asymmetry=logo.weights * match(logo, logo, scale, mirrored=True).shortfall ** 2,
        detail=length * min(match(thicken(logo), logo, scale).residual, 0.1),
    )


def _measure(drawing: Outline, logo: Outline, fit: Match, scale: float) -> list[float]:
    """How much is missing, added, miscoloured and distorted, under one fit."""
    if not len(drawing.points) or not len(logo.points):
        # Weights sum to 1 or, for a blank, 0: all of the other is missing, or added.
        return [10 * logo.weights.sum(), 10 * drawing.weights.sum(), 0, 1]
    # Stray curves within the logo's ink may come of a scribbled fill, or of another pen's width.
    surplus = fit.surplus * np.where(logo.is_filled(fit.move(drawing.points)), 0.4, 1)
    # A part stands out from the rest. Without this, a rough hand would pay three times over.
    median = np.quantile(fit.shortfall, 0.5, weights=logo.weights, method="inverted_cdf")
    roughness = min(0.04 + float(median), _ROUGHEST)
    return [
        _worst_part(logo, fit.shortfall) / roughness,
        _worst_part(drawing, surplus) / roughness,
        _miscoloured(drawing, logo, fit, scale),
        fit.residual + 6 * fit.strain,
    ]


def _worst_part(outline: Outline, lack: np.ndarray) -> float:
    """The largest sum of w lack² in a Gaussian window about any point."""
    windows = nearness(outline.points, outline.points, _PART)
    return float((windows @ (outline.weights * lack**2)).max())


def _miscoloured(drawing: Outline, logo: Outline, fit: Match, scale: float) -> float:
    """The share of ink with none of its colour nearby in the other picture.

    It is the geometric mean of the two ways round, because an unfilled drawing lacks much of the
    logo's colour, and black lines around the right colours add some, and neither is wrong.
    """
    (x, drawn), (y, true) = drawing.ink, logo.ink
    gaps = abs(fit.move(x)[:, None] - y).astype("float32") / scale
    unlike = 1 - 1 / (1 + (abs(drawn[:, None] - true).astype("float32") / 0.7) ** 4)
    shares = []
    for axis in (0, 1):
        nearest = gaps.min(axis, keepdims=True)
        costs = (unlike + ((gaps - nearest) / 2) ** 2).min(axis)
        # Ink far from any of the other's is added or missing, whatever its colour.
        shares.append(np.average(costs, weights=1 / (1 + nearest.ravel() ** 2)))
    return math.sqrt(math.prod(shares))
