"""Lay a drawing's outline over a logo's with an elastic warp, and see what each lacks.

The warp is T(x) = t + a x + b conj(x) + Σ c exp(-|x - g|² / 2r²), for knots g on a grid, and each
part of the logo may also slip by its own d. These are fitted by expectation-maximisation, with
partners sought both ways, at a shrinking scale s. Sites at x and y, with directions u and v, are
partners by K = exp(-|x - y|² / 2s² - κ²|u - v|² / 2).
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from logo_embed.likeness.layouts import Logo
from logo_embed.likeness.outlines import Outline, nearness, to_pixels
from logo_embed.likeness.starts import Start, list_starts

_KNOTS = (np.linspace(-0.5, 0.5, 5) + 1j * np.linspace(-0.5, 0.5, 5)[:, None]).ravel()
_REACH = 0.25  # r.
TERMS = 3 + len(_KNOTS)  # Of a warp.
_OUTLIER = 0.5  # A site whose K sum to less than this has little pull.
# The ridge on t, a, b and each c, in units of s². A limper warp would explain errors away.
_STIFFNESS = np.array([1e-6, 0.5, 5, *[30] * len(_KNOTS)])
_TETHER = 0.5  # The ridge on a part's slip, as a multiple of its weight.
_SCALES = (2, 1.4, 1, 0.7)  # s at each step, as a multiple of the logo's.
_TRUSTED = 2  # Steps for which the points that a start leaves out have no pull.
KAPPA = 1.2  # κ in judging a fit. It is 1 in fitting, where more would trap a poor start.
_SPARE = 0.8  # An edge is read as a stroke's centre only where that fits clearly better.

_CLEAN = 0.11  # So good a fit of the whole leaves no room for another.
_MOST_STARTS, _MARGIN = 4, 0.08  # Besides the plain ones, if they cost this little over the best.
_HOPELESS = 0.25  # A mirror image whose start costs this much over the best is not fitted.
# What a fit pays for one part too many or too few, for its weight, for strain and for slips.
_OMISSION, _PER_SHARE, _STRAIN, _SLIP = 0.07, 0.15, 4, 0.08
_CLOSING = 1.1  # The factor for a closed gap, since a rough word fits with a letter less too.
_COLOUR = 0.3
_HUE = 0.8  # Colours this far apart are half unlike: a little more than red from orange.


class Partners(NamedTuple):
    """For each point of one outline: its best reading, and what that lacks in the other."""

    places: np.ndarray
    directions: np.ndarray
    masses: np.ndarray  # The length of curve, on the logo's scale.
    lack: np.ndarray  # From 0 to 1: the drawing's surplus, or the logo's shortfall.


@dataclass(frozen=True, kw_only=True, eq=False)
class Match:
    """A drawing laid over a logo."""

    drawing: Outline
    logo: Logo
    mirrored: bool  # Whether the drawing was flipped left to right before the warp.
    layout: int
    warp: np.ndarray  # t, a, b and each c.
    slips: np.ndarray  # d for each part.
    apart: np.ndarray  # For each of the drawing's points, whether it was taken for an addition.
    laid: np.ndarray  # Where the drawing's sites fall.

    @cached_property
    def targets(self) -> np.ndarray:
        """Where the logo's sites have moved. A letter whose gap was closed lies far away."""
        kept, shifts = self.logo.layouts[self.layout]
        moves = np.where(kept | ~shifts.any(), shifts + self.slips, 3)
        return self.logo.outline.places + moves[self.logo.site_owners]

    @cached_property
    def strain(self) -> float:
        """How far the warp stretches and bends: 0.4 |b / a|² + Σ |c|²."""
        _, a, b, *bends = abs(self.warp)
        return float(0.4 * b**2 / max(a**2, 1e-9) + np.dot(bends, bends))

    @cached_property
    def slip(self) -> float:
        """The mean |d|² / s²."""
        return float(self.logo.shares @ abs(self.slips) ** 2) / self.logo.scale**2

    @cached_property
    def partners(self) -> tuple[Partners, Partners]:
        return self.compare(self.logo.scale)

    @property
    def residual(self) -> float:
        """(Σ w surplus² + Σ w shortfall²) / 2, from 0 to 1."""
        surplus, shortfall = (each.lack for each in self.partners)
        return (
            float(self.drawing.weights @ surplus**2 + self.logo.outline.weights @ shortfall**2) / 2
        )

    @cached_property
    def nearest(self) -> tuple[np.ndarray, np.ndarray]:
        """How clear of the logo each drawn point lies, from 0 to 1, and its nearest part."""
        own, true = self.drawing.readings[:, 0], self.logo.outline.readings[::2, 0]
        gaps = _measure_gaps(self.laid[own], self.targets[true])
        clear = (gaps.min(axis=1) / self.logo.scale - 1.5).clip(0, 1)
        return clear, self.logo.owners[::2][gaps.argmin(axis=1)]

    @cached_property
    def cost(self) -> float:
        """J: the mean squares of surplus and shortfall, and `extras`. What is added clear of the
        logo, and one part that is missing, each count for a fixed price instead.
        """
        logo, (drawn, true) = self.logo, self.partners
        near = self.drawing.weights * (1 - self.nearest[0]) * ~self.apart
        clear = 1 - near.sum()
        surplus = near @ drawn.lack**2 / max(near.sum(), 1e-6)
        surplus += _OMISSION * min(1, clear / 0.1) + _PER_SHARE * clear

        lacks = np.bincount(logo.owners, logo.outline.weights * true.lack**2, len(logo.shares))
        kept = np.vstack([np.eye(len(lacks)) == 0, logo.layouts[self.layout].kept])
        shares = kept @ logo.shares
        excused = kept @ lacks / np.maximum(shares, 1e-6) + _OMISSION + _PER_SHARE * (1 - shares)
        shortfall = min(lacks.sum(), excused.min(where=shares > 0.15, initial=np.inf))

        closed = logo.layouts[self.layout].shifts.any()
        return float(surplus + shortfall + self.extras) * (_CLOSING if closed else 1)

    @property
    def extras(self) -> float:
        """The prices of strain, of slips and of wrong colours."""
        return _STRAIN * self.strain + _SLIP * self.slip + self.recolouring

    @property
    def recolouring(self) -> float:
        """The price of wrong colours, where the drawing has any colour."""
        return _COLOUR * self.miscoloured[0] if (abs(self.drawing.palette) > 0.3).any() else 0

    @cached_property
    def miscoloured(self) -> tuple[float, float, np.ndarray]:
        """The share of ink with no like hue nearby in the other picture: the drawing's, the
        logo's, and each part's.
        """
        (x, drawn), (y, true) = self.drawing.ink, self.logo.outline.ink
        kept, shifts = self.logo.layouts[self.layout]
        parts = self.logo.parts[*to_pixels(y)] - 1
        x, y = self.move(x), y + shifts[parts] + 3 * ~kept[parts]
        gaps = _measure_gaps(x, y) / np.float32(self.logo.scale)
        unlike = 1 - 1 / (1 + (_measure_gaps(drawn, true) / _HUE) ** 6)
        shares = []
        for axis in (1, 0):
            nearest = gaps.min(axis, keepdims=True)
            costs = (unlike + ((gaps - nearest) / 2) ** 2).min(axis)
            # Ink far from any of the other's is added or missing, whatever its colour.
            shares.append(float(np.average(costs, weights=1 / (1 + nearest.ravel() ** 2))))
        members = parts == np.arange(len(kept))[:, None]
        return shares[0], shares[1], members @ costs / (members.sum(axis=1) + 2)

    def move(self, places: np.ndarray) -> np.ndarray:
        """Where these places of the drawing fall on the logo."""
        return _basis(-places.conj() if self.mirrored else places) @ self.warp

    def compare(self, scale: float) -> tuple[Partners, Partners]:
        """For each point of either, the mean of 1 - max K and 1 - min(1, other's density / own).

        The densities are Σ mass K. They keep one stroke from standing for two that lie close.
        """
        drawing, logo = self.drawing, self.logo.outline
        u = _turn(drawing.directions.conj() if self.mirrored else drawing.directions, self.warp)
        x, y = (
            embed(self.laid, KAPPA * u, scale),
            embed(self.targets, KAPPA * logo.directions, scale),
        )
        pairs = kernel(x, y)
        # A line may stand for an edge or for a stroke's centre, but those are never each other.
        pairs *= ~(np.outer(drawing.on_edge, logo.spare) | np.outer(drawing.spare, logo.on_edge))
        own, true = (np.where(each.spare, _SPARE, 1).astype("float32") for each in (drawing, logo))
        i, p = _choose(drawing, own * (pairs * true).max(axis=1))
        j, q = _choose(logo, true * (pairs * own[:, None]).max(axis=0))
        p *= math.sqrt(abs(abs(self.warp[1]) ** 2 - abs(self.warp[2]) ** 2)) + 1e-6
        x, y, between = x[i], y[j], pairs[i][:, j]
        found = pairs.max(axis=1)[i] + np.minimum(1, between @ q / (kernel(x, x) @ p))
        drawn = pairs.max(axis=0)[j] + np.minimum(1, p @ between / (kernel(y, y) @ q))
        return (
            Partners(self.laid[i], u[i], p, np.maximum(0, 1 - found / 2)),
            Partners(self.targets[j], logo.directions[j], q, np.maximum(0, 1 - drawn / 2)),
        )


def match(drawing: Outline, logo: Logo, *, mirrored: bool = False) -> Match:
    """Fit all of a drawing to all of a logo. Neither may be blank."""
    return _fit(drawing, logo, *list_starts(drawing, logo, mirrored=mirrored, whole=True))


def search(drawing: Outline, logo: Logo, *, mirror: bool) -> list[Match]:
    """The best fit, allowing for parts added or missing, and its mirror image's if that may win."""
    plain = match(drawing, logo)
    if plain.cost < _CLEAN:
        return [plain]
    ways = [
        list_starts(drawing, logo, mirrored=flip, whole=False)
        for flip in (False, True)[: 1 + mirror]
    ]
    least = min(start.cost for starts in ways for start in starts)
    rest = sorted((start for _, *starts in ways for start in starts), key=lambda start: start.cost)
    chosen = [start for start in rest[:_MOST_STARTS] if start.cost < least + _MARGIN]
    chosen += [first for first, *_ in ways[1:] if first.cost < least + _HOPELESS]
    fits = sorted(
        [plain, *(_fit(drawing, logo, start) for start in chosen)], key=lambda fit: -fit.cost
    )
    best = {fit.mirrored: fit for fit in fits}
    return [best[flip] for flip in sorted(best)]


def move_back(places: np.ndarray, warp: np.ndarray, mirrored: bool) -> np.ndarray:
    """The places of a drawing that fall on these of the logo, by fixed-point iteration."""
    x, (a, b) = np.zeros_like(places), warp[1:3]
    for _ in range(4):
        step = places - _basis(x) @ warp
        x = x + (a.conj() * step - b * step.conj()) / max(abs(a) ** 2 - abs(b) ** 2, 1e-6)
    return -x.conj() if mirrored else x


def _fit(drawing: Outline, logo: Logo, start: Start) -> Match:
    x, u, outline, owners = drawing.places, drawing.directions, logo.outline, logo.site_owners
    if start.mirrored:
        x, u = -x.conj(), u.conj()
    kept, shifts = logo.layouts[start.layout]
    y, slips = outline.places + shifts[owners], np.zeros(len(kept), complex)
    warp, prior = np.zeros((2, TERMS), complex)
    warp[:3], prior[:2] = start.affine, start.affine[:2]
    left_out = np.ones(len(x), bool)
    left_out[drawing.readings[start.kept]] = False
    basis = _basis(x)
    laid = basis @ warp
    for step, s in enumerate(np.multiply(_SCALES, logo.scale)):
        targets = y + slips[owners]
        # What has no pull is put out of reach.
        sources = laid + 3j * (left_out & (start.apart or step < _TRUSTED))
        plan = kernel(
            embed(sources, _turn(u, warp), s),
            embed(targets + 3 * ~kept[owners], outline.directions, s),
        )
        plan *= _share(drawing, plan.sum(axis=1))[:, None] + _share(outline, plan.sum(axis=0))
        warp = _solve(basis, plan, targets, _STIFFNESS * logo.scale**2, prior)
        laid = basis @ warp
        if step:
            pulls, weights = _sum_plan(plan.T, laid)
            members = owners == np.arange(len(kept))[:, None]
            slips = (
                members @ (pulls - weights * y) / (members @ weights + _TETHER * logo.shares + 1e-9)
            )
    return Match(
        drawing=drawing,
        logo=logo,
        mirrored=start.mirrored,
        layout=start.layout,
        warp=warp,
        slips=slips,
        apart=~start.kept & start.apart,
        laid=laid,
    )


def _solve(
    basis: np.ndarray, plan: np.ndarray, y: np.ndarray, ridge: np.ndarray, prior: np.ndarray
) -> np.ndarray:
    """The warp that minimises Σ plan_ij |T(x_i) - y_j|² + Σ ridge |warp - prior|²."""
    pulls, weights = _sum_plan(plan, y)
    normal = (basis.conj().T * weights) @ basis + np.diag(ridge)
    return np.linalg.solve(normal, pulls @ basis.conj() + ridge * prior)


def _sum_plan(plan: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each row, Σ plan y and Σ plan."""
    across, down, weights = np.array([y.real, y.imag, np.ones(len(y))], "float32") @ plan.T
    return across + 1j * down, weights


def _share(outline: Outline, support: np.ndarray) -> np.ndarray:
    """Each site's pull per unit of K: a point's weight is shared among its readings' partners."""
    pulls = outline.weights / (support[outline.readings].sum(1) + _OUTLIER)
    return np.bincount(outline.readings.ravel(), pulls.repeat(3)).astype("float32")


def _choose(outline: Outline, support: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each point's best reading, and its mass. Two edges make one centre."""
    readings = outline.readings
    sites = readings[np.arange(len(readings)), support[readings].argmax(axis=1)]
    return sites, (outline.lengths * np.where(sites == readings[:, 0], 1, 0.5)).astype("float32")


def _measure_gaps(these: np.ndarray, those: np.ndarray) -> np.ndarray:
    return abs(these.astype("complex64")[:, None] - those.astype("complex64"))


def _basis(places: np.ndarray) -> np.ndarray:
    return np.column_stack(
        [np.ones(len(places)), places, places.conj(), nearness(places, _KNOTS, _REACH)]
    )


def _turn(directions: np.ndarray, warp: np.ndarray) -> np.ndarray:
    """Directions after the warp's affine part. The rest is too stiff to turn them much."""
    a, b = warp[1:3]
    # This is (a e + b conj(e))² for the tangent e, whose square is the direction.
    turned = a * a * directions + 2 * a * b * abs(directions) + b * b * directions.conj()
    return turned * (abs(directions) / np.maximum(abs(turned), 1e-9))


def embed(places: np.ndarray, directions: np.ndarray, s: float) -> np.ndarray:
    """Four real coordinates for each site, in which K is a unit Gaussian."""
    return np.array([places / s, directions], "complex64").T.copy().view("float32")


def kernel(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """K for every pair of embedded sites."""
    exponents = x @ y.T
    exponents -= np.einsum("ij,ij->i", x, x)[:, None] / 2
    exponents -= np.einsum("ij,ij->i", y, y) / 2
    # The floor keeps out subnormal numbers, which are slow.
    return np.exp(np.maximum(exponents, -20, out=exponents), out=exponents)
