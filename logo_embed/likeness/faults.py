"""Find what is wrong with a drawing of a flat logo, and what that costs its grade."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple, Self

import numpy as np
import scipy

from logo_embed.likeness.layouts import Logo
from logo_embed.likeness.matching import (
    KAPPA,
    TERMS,
    Match,
    Partners,
    embed,
    kernel,
    match,
    search,
)
from logo_embed.likeness.outlines import FAINT, Outline, link_strokes, thicken, to_pixels
from logo_embed.likeness.regions import dilate

FOUND = 0.5  # The evidence beyond which a fault counts as found.

_FLOOR = 0.25
# The measures at which each fault's evidence is 1/2.
_MIRRORED, _MISSING, _ADDED, _COLOUR, _DISTORTED = 0.12, 0.205, 0.26, 0.25, 0.22
_SYMMETRIC = 0.028  # Tracing alone can make a logo differ from its mirror image by 0.02.
_LOOSE = 0.3  # A point with more net surplus may belong to an addition.
_MISPLACED = 0.55  # The evidence of distortion that a part out of place is worth.
_LENIENCE = 1.5  # Whether a part is there at all is judged at this multiple of s.
# A curve may only be misshapen or displaced: the width in s of the window in which one is sought,
# and κ. The first takes any curve close by, and the second one that runs the same way.
_WINDOWS = (1.6, 0), (10, KAPPA)


@dataclass(frozen=True, kw_only=True, eq=False)
class Faults:
    """Evidence for each fault, from 0 to 1. It is a degree, and not a probability."""

    mirrored: float
    missing: float
    added: float
    colour: float
    distorted: float  # A poor fit all over.
    cost: float  # J, of the fit that the rest comes from: the mirror image's, if that is found.
    recolouring: float  # The part of J that is the price of wrong colours.
    layout: int
    warp: np.ndarray
    additions: np.ndarray  # The places on the logo of what is most likely to have been added.
    absence: np.ndarray  # For each point of the logo, as `weigh_absence` takes it.

    @property
    def fidelity(self) -> float:
        """F = 0.25 + 0.75 (1 - 0.9 distorted) Π (1 - e / 2), over the other four evidences e."""
        errors = self.mirrored, self.missing, self.added, self.colour
        kept = (1 - 0.9 * self.distorted) * math.prod(1 - error / 2 for error in errors)
        return _FLOOR + (1 - _FLOOR) * kept

    def pack(self) -> bytes:
        """For the cache."""
        fields = [*vars(self).values()]
        return np.hstack([len(self.additions), *fields], dtype="complex64").tobytes()

    @classmethod
    def unpack(cls, packed: bytes) -> Self:
        values = np.frombuffer(packed, "complex64")
        count, mirrored, missing, added, colour, distorted, cost, recolouring, layout = values[
            :9
        ].real.tolist()
        warp, additions, absence = np.split(values[9:], [TERMS, TERMS + int(count)])
        return cls(
            mirrored=mirrored,
            missing=missing,
            added=added,
            colour=colour,
            distorted=distorted,
            cost=cost,
            recolouring=recolouring,
            layout=int(layout),
            warp=warp,
            additions=additions,
            absence=absence.real,
        )


class Tolerances(NamedTuple):
    """What a logo asks of its drawings."""

    asymmetry: np.ndarray  # For each point, w shortfall² against the logo's own mirror image.
    detail: float  # The length of its curves, times the residual (at most 0.1) of a broad pen.
    conspicuity: np.ndarray  # For each point, the shortfall if its part alone were missing.

    @property
    def symmetric(self) -> bool:
        return bool(self.asymmetry.sum() < _SYMMETRIC)


def find_faults(drawing: Outline, logo: Logo) -> Faults:
    """Compare one drawing with one logo. Either may be too small or faint to have an outline."""
    if not len(drawing.points) or not len(logo.outline.points):
        return Faults(
            mirrored=0,
            missing=float(not len(drawing.points)),
            added=float(len(drawing.points) > 0),
            colour=0,
            distorted=1,
            cost=2,
            recolouring=0,
            layout=0,
            warp=np.eye(TERMS, dtype=complex)[1],
            additions=np.empty(0, complex),
            absence=np.ones(len(logo.outline.points)),
        )
    tolerances = find_tolerances(logo)
    fits = search(drawing, logo, mirror=not tolerances.symmetric)
    mirrored = _evidence(_measure_mirroring(fits, tolerances.asymmetry), _MIRRORED)
    fit = fits[mirrored > FOUND]

    drawn, true = fit.compare(_LENIENCE * logo.scale)
    places = drawn.places - logo.layouts[fit.layout].shifts[fit.nearest[1]]
    # What a scribbled fill leaves bare has edges too, and a logo's fine stripes pass for a fill.
    pixels = to_pixels(places)
    stray = logo.hull[*pixels] & dilate(drawing.gaps, 5)[*to_pixels(drawing.points)]
    stray |= dilate(logo.outline.gaps, 3)[*pixels]
    # Where two parts meet, a drawing may give each an edge of its own.
    x, y = (embed(each.places, 2 * each.directions, 3 * logo.scale) for each in (drawn, true))
    doubled = kernel(x, y[logo.outline.seams >= 0]).max(axis=1, initial=0)
    drawn = drawn._replace(lack=drawn.lack * (1 - np.maximum(0.7 * stray, doubled / 2)))
    absence = _measure_absence(fit, drawn, true)
    added, addition = _find_addition(fit, drawn, true)
    own, others, _ = fit.miscoloured
    # Nobody draws an intricate logo line for line, so it is allowed a looser fit.
    roughness = fit.residual + 5 * fit.strain + fit.slip / 20
    distorted = _evidence(roughness, _DISTORTED + tolerances.detail / 2)
    lost = weigh_absence(absence, logo, logo.owners, tolerances.conspicuity)
    part = logo.owners == lost.argmax()
    if lost.max() > FOUND and _could_be(drawn, addition, true, part):
        # It was drawn after all, but turned or out of place.
        absence, added, distorted = absence * ~part, 0, max(distorted, _MISPLACED)
    return Faults(
        mirrored=mirrored,
        missing=float(weigh_absence(absence, logo, logo.owners, tolerances.conspicuity).max()),
        added=_evidence((added + 0.03) * _weigh_penwork(drawing, logo.outline), _ADDED),
        # An unfilled drawing lacks much of the logo's colour, and black lines around the right
        # colours add some. Neither is wrong, so it takes both.
        colour=_evidence(math.sqrt(own * others), _COLOUR),
        distorted=distorted,
        cost=fit.cost,
        recolouring=fit.recolouring,
        layout=fit.layout,
        warp=fit.warp,
        additions=places[addition],
        absence=absence,
    )


def misfit(drawing: Outline, logo: Logo) -> float:
    """A distance between whole pictures, with no fault excused. It is near 0 for the same."""
    if not len(drawing.points) or not len(logo.outline.points):
        return 2
    fit = match(drawing, logo)
    return 2 * fit.residual + fit.extras


def weigh_absence(
    absence: np.ndarray, logo: Logo, owners: np.ndarray, conspicuity: np.ndarray
) -> np.ndarray:
    """The evidence that each part is missing, for any way of giving the logo's points to parts.

    Its measure is Σ w absence / (Σ w + 0.07) over the part's points, so that a small one needs
    more, divided by the part's mean conspicuity.
    """
    weights = logo.outline.weights
    shares = np.bincount(owners, weights)
    most = np.bincount(owners, weights * conspicuity) / np.maximum(shares, 1e-9)
    measures = np.bincount(owners, weights * absence) / (shares + 0.07) / np.maximum(most, 0.6)
    # A logo's only part cannot be missing from a drawing of it.
    return np.where(shares < 0.9, _evidence(measures, _MISSING), 0)


def measure_conspicuity(logo: Logo, owners: np.ndarray) -> np.ndarray:
    """For each point, its shortfall against the logo's other parts, which may stand in for it."""
    outline = logo.outline
    sites = embed(outline.points, KAPPA * outline.tangents, _LENIENCE * logo.scale)
    pairs = kernel(sites, sites)
    others = pairs * (owners[:, None] != owners)
    return 1 - (others.max(axis=1) + others @ outline.lengths / (pairs @ outline.lengths)) / 2


@lru_cache(maxsize=256)
def find_tolerances(logo: Logo) -> Tolerances:
    """Those of a logo that has an outline."""
    outline, blotted = logo.outline, thicken(logo.outline)
    return Tolerances(
        asymmetry=outline.weights * match(outline, logo, mirrored=True).partners[1].lack ** 2,
        detail=float(outline.lengths.sum()) * min(match(blotted, logo).residual, 0.1),
        conspicuity=measure_conspicuity(logo, logo.owners),
    )


def _evidence[Measure: (float, np.ndarray)](measure: Measure, half: float) -> Measure:
    """The Hill function m⁸ / (m⁸ + h⁸): flat for a steady hand's slips, and 1/2 at `half`."""
    return measure**8 / (measure**8 + half**8)


def _measure_mirroring(fits: list[Match], asymmetry: np.ndarray) -> float:
    """How much better the mirror image fits, where the logo differs from its own."""
    if len(fits) == 1:
        return 0
    lacks = [fit.partners[1].lack for fit in fits]
    # A point that both lack is missing, and says nothing of which way the drawing faces.
    telling = asymmetry * (1 - np.minimum(*lacks))
    straight, flipped = (float(telling @ lack**2) for lack in lacks)
    # A word that is stretched over a lost symbol can fit those points, but fits worse on the whole.
    gain = (fits[0].cost - fits[1].cost) / (fits[0].cost + fits[1].cost + 1e-9)
    better = (straight - flipped) / (straight + flipped + 0.005) + 1.3 * gain
    return max(0, min(better, _MIRRORED + 4 * (gain + 0.025)))


def _measure_absence(fit: Match, drawn: Partners, true: Partners) -> np.ndarray:
    """For each point of the logo, its net shortfall over the roughness of the rest."""
    logo, (own, _, parts) = fit.logo, fit.miscoloured
    lacks = np.bincount(logo.owners, logo.outline.weights * true.lack, len(logo.shares))
    rests = (lacks.sum() - lacks) / np.maximum(1 - logo.shares, 1e-6)
    roughness = 1 + 2 * min(0.3, lacks.sum(), *rests[logo.shares < 0.85])
    roughness += 100 * fit.strain + 2 * fit.slip
    # A narrow letter that is out of place looks lost, but then there are as many marks as ever.
    found, wanted = (
        int((np.bincount(each.marks, each.lengths) > 0.06).sum())
        for each in (fit.drawing, logo.outline)
    )
    doubt = 1 + 0.6 * logo.letters[logo.owners] * (found >= min(wanted, len(logo.shares)) > 2)
    doubt[logo.outline.seams < FAINT] = np.inf
    # Where the colours that were used are right, a part's colour goes missing with it.
    # One that no other part has also vouches for it.
    uncoloured = max(0, 1 - own / 0.2) * parts - logo.singly_painted * np.maximum(0, 0.45 - parts)
    return (
        _balance(true, drawn, logo.scale, 0.85)
        * (1 + uncoloured[logo.owners])
        / (roughness * doubt)
    )


def _find_addition(fit: Match, drawn: Partners, true: Partners) -> tuple[float, np.ndarray]:
    """The measure of the largest connected run of net surplus, and its points."""
    drawing = fit.drawing
    excess = _balance(drawn, true, fit.logo.scale, 0.6)
    if excess.max() <= _LOOSE:
        return 0, np.empty(0, int)
    # A stroke that is only too long is no addition, so none counts for more than its mean.
    strokes = link_strokes(drawing.points, drawing.tangents * drawing.on_line, 0.075)
    means = np.bincount(strokes, excess * drawing.lengths) / np.bincount(strokes, drawing.lengths)
    excess = np.minimum(excess, means[strokes])
    if not len(loose := np.flatnonzero(excess > _LOOSE)):
        return 0, loose
    x, reach = drawing.points[loose], max(3 * float(np.median(drawing.lengths)), 0.03)
    runs = scipy.sparse.csgraph.connected_components(abs(x[:, None] - x) < reach, directed=False)[1]
    sums = np.bincount(runs, (drawing.weights * excess**1.5)[loose])
    roughness = 0.05 + 0.15 * fit.logo.outline.weights @ true.lack + 0.6 * fit.slip
    return float(sums.max() / roughness), loose[runs == sums.argmax()]


def _could_be(drawn: Partners, addition: np.ndarray, true: Partners, part: np.ndarray) -> bool:
    """Whether an addition is about as long as a part, and lies close to where that belongs."""
    if not len(addition):
        return False
    ratio = drawn.masses[addition].sum() / true.masses[part].sum()
    gaps = abs(drawn.places[addition, None] - true.places[part])
    return 0.55 < ratio < 1.6 and gaps.min() < 0.08 and gaps.mean() < 0.35


def _weigh_penwork(drawing: Outline, logo: Outline) -> float:
    """exp(g (Δends / 2 + Δforks / 4 + 2.5 Δlog length - 1.1)), for figures of lines, and else 1.

    A stroke that is added close beside another finds partners there, and one that is only out of
    place finds none. Counting tells them apart, as far as the figure is simple: g is 8 over the
    logo's ends and forks, and at most 1.
    """
    if not (true := logo.penwork) or not (own := drawing.penwork):
        return 1
    ends, forks = np.clip([own.ends - true.ends, own.forks - true.forks], -3, 3)
    excess = ends / 2 + forks / 4 + 2.5 * math.log(own.length / true.length) - 1.1
    return math.exp(excess * 8 / max(true.ends + true.forks, 8))


def _balance(own: Partners, other: Partners, scale: float, most: float) -> np.ndarray:
    """What each point lacks, less up to `most` of it where the other has as much to spare nearby.

    The factor for each window is 1 - most · min(1, Σ K mass lack² of the other / the same of own).
    """
    lack = own.lack
    for width, kappa in _WINDOWS:
        x, y = (embed(each.places, kappa * each.directions, width * scale) for each in (own, other))
        spare = kernel(x, y) @ (other.masses * other.lack**2)
        wanted = kernel(x, x) @ (own.masses * own.lack**2)
        lack = lack * (1 - most * np.minimum(1, spare / (wanted + 1e-9)))
    return lack
