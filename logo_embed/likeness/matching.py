"""Lay a drawing's outline over another with an elastic warp, and see what each lacks.

The warp is T(x) = t + a x + b conj(x) + Σ c exp(-|x - g|² / 2r²), for knots g on a grid. It is
fitted by expectation-maximisation, with partners sought both ways, at a shrinking scale s. Sites
at x and y, with directions u and v, are partners by K = exp(-|x - y|² / 2s² - κ²|u - v|² / 2).
"""

from dataclasses import dataclass

import numpy as np

from logo_embed.likeness.outlines import Outline, nearness

_KNOTS = (np.linspace(-0.5, 0.5, 5) + 1j * np.linspace(-0.5, 0.5, 5)[:, None]).ravel()
_REACH = 0.25  # r.
_OUTLIER = 0.5  # A site whose K sum to less than this has little pull.
# The ridge on t, a, b and each c, in units of s². A limper warp would explain errors away.
_STIFFNESS = np.array([1e-6, 0.5, 5, *[30] * len(_KNOTS)])
_COARSE = (0.12, 0.09, 0.07, 0.05, 0.04, 0.04)  # s, while the start is chosen.
_FINE = np.geomspace(1.6, 0.6, 6)  # Then s, as a multiple of the one asked for.
_KAPPA = 1.2  # κ in judging a fit. It is 1 in fitting, where more would trap a poor start.
_SPARE = 0.8  # An edge is read as a stroke's centre only where that fits clearly better.


@dataclass(frozen=True, kw_only=True, eq=False)
class Match:
    """A drawing laid over a logo."""

    mirrored: bool  # Whether the drawing was flipped left to right before the warp.
    warp: np.ndarray  # t, a, b and each c.
    surplus: np.ndarray  # For each point of the drawing, from 0 to 1: the logo lacks it.
    shortfall: np.ndarray  # For each point of the logo: the drawing lacks it.
    residual: float  # (Σ w surplus² + Σ w shortfall²) / 2, from 0 to 1.

    @property
    def strain(self) -> float:
        """How far the warp stretches and bends: 0.3 |b / a|² + Σ |c|²."""
        return float(0.3 * _stretch(self.warp) + (abs(self.warp[3:]) ** 2).sum())

    def move(self, places: np.ndarray) -> np.ndarray:
        """Where these places of the drawing fall on the logo."""
        return _basis(-places.conj() if self.mirrored else places) @ self.warp


def misfit(drawing: Outline, other: Outline) -> float:
    """A distance between shapes: near 0 for the same, and 1 if either is blank."""
    fit = match(drawing, other, 0.05)
    return fit.residual + fit.strain


def match(drawing: Outline, logo: Outline, scale: float, *, mirrored: bool = False) -> Match:
    """Fit the drawing to the logo. Curves about `scale` apart still count as partners."""
    x, u, y, v = drawing.places, drawing.directions, logo.places, logo.directions
    if mirrored:
        x, u = -x.conj(), u.conj()
    warp, ridge = np.zeros(len(_STIFFNESS), complex), _STIFFNESS * scale**2
    if not len(x) or not len(y):
        warp[1] = 1
        surplus, shortfall = np.ones(len(drawing.points)), np.ones(len(logo.points))
        return Match(mirrored=mirrored, warp=warp, surplus=surplus, shortfall=shortfall, residual=1)

    i, j = drawing.sketch, logo.sketch
    warp[:3] = _fit_affine(x[i], u[i], y[j], v[j], ridge[:3])
    basis, prior = _basis(x), np.r_[warp[:2], np.zeros(len(warp) - 2)]
    for s in _FINE * scale:
        kernel = _kernel(_embed(basis @ warp, _turn(u, warp), s), _embed(y, v, s))
        plan = kernel * (_share(drawing, kernel.sum(1))[:, None] + _share(logo, kernel.sum(0)))
        warp = _solve(basis, plan, y, ridge, prior)

    warped = _embed(basis @ warp, _KAPPA * _turn(u, warp), scale)
    surplus, shortfall = _compare(drawing, warped, logo, _embed(y, _KAPPA * v, scale))
    residual = float(drawing.weights @ surplus**2 + logo.weights @ shortfall**2) / 2
    return Match(
        mirrored=mirrored, warp=warp, surplus=surplus, shortfall=shortfall, residual=residual
    )


def _fit_affine(
    x: np.ndarray, u: np.ndarray, y: np.ndarray, v: np.ndarray, ridge: np.ndarray
) -> np.ndarray:
    """The best t, a and b from several starts, which are all fitted at once."""
    warps = _list_starts(x, y)
    basis, priors = _basis(x)[:, :3], warps * (1, 1, 0)
    for s in _COARSE:
        kernel = _kernel(_embed(warps @ basis.T, _turn(u, warps), s), _embed(y, v, s))
        rows, columns = kernel.sum(2, keepdims=True), kernel.sum(1, keepdims=True)
        plan = kernel * (1 / len(x) / (rows + _OUTLIER) + 1 / len(y) / (columns + _OUTLIER))
        warps = _solve(basis, plan, y, ridge, priors)
    closeness = np.sqrt(kernel.max(2)).mean(1) + np.sqrt(kernel.max(1)).mean(1)
    return warps[(closeness - 2 * _stretch(warps)).argmax()]


def _list_starts(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Frame on frame; box on box; and smaller or larger, centred or against each side.

    A part that is added or missing changes the framing of all the rest.
    """
    (from_centre, from_half), (to_centre, to_half) = _box(x), _box(y)
    across, down = to_half.real / from_half.real, to_half.imag / from_half.imag
    a, b = (across + down) / 2, (across - down) / 2
    starts = [(0, 1, 0), (to_centre - a * from_centre - b * from_centre.conjugate(), a, b)]
    for size in (0.7, 1.4):
        slack = to_half - size * from_half
        shifts = (0, slack.real, -slack.real, 1j * slack.imag, -1j * slack.imag)
        starts += [(to_centre - size * from_centre + shift, size, 0) for shift in shifts]
    return np.array(starts, complex)


def _box(places: np.ndarray) -> tuple[complex, complex]:
    """The centre, and half the width and height, with a margin so that a line has both."""
    low = complex(places.real.min(), places.imag.min())
    high = complex(places.real.max(), places.imag.max())
    return (low + high) / 2, (high - low) / 2 + 0.02 + 0.02j


def _solve(
    basis: np.ndarray, plan: np.ndarray, y: np.ndarray, ridge: np.ndarray, prior: np.ndarray
) -> np.ndarray:
    """The warp that minimises Σ plan_ij |T(x_i) - y_j|² + Σ ridge |warp - prior|²."""
    sums = plan @ np.stack([y.real, y.imag, np.ones(len(y))], axis=1, dtype="float32")
    normal = (basis.conj().T * sums[..., None, :, 2]) @ basis + np.diag(ridge)
    pulls = (sums[..., 0] + 1j * sums[..., 1]) @ basis.conj() + ridge * prior
    return np.linalg.solve(normal, pulls[..., None])[..., 0]


def _share(outline: Outline, support: np.ndarray) -> np.ndarray:
    """Each site's pull per unit of K: a point's weight is shared among its readings' partners."""
    pulls = outline.weights / (support[outline.readings].sum(1) + _OUTLIER)
    return np.bincount(outline.readings.ravel(), pulls.repeat(3)).astype("float32")


def _compare(
    drawing: Outline, x: np.ndarray, logo: Outline, y: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each point of either, the mean of 1 - max K and 1 - min(1, other's density / own).

    The densities are Σ mass K. They keep one stroke from standing for two that lie close.
    """
    kernel = _kernel(x, y)
    # A line may stand for an edge or for a stroke's centre, but those are never each other.
    kernel *= ~(np.outer(drawing.on_edge, logo.spare) | np.outer(drawing.spare, logo.on_edge))
    liked = kernel * np.outer(_SPARE**drawing.spare, _SPARE**logo.spare)
    (i, p), (j, q) = _choose(drawing, liked.max(1)), _choose(logo, liked.max(0))
    x, y, between = x[i], y[j], kernel[i][:, j]
    found = kernel.max(1)[i] + np.minimum(1, between @ q / (_kernel(x, x) @ p))
    drawn = kernel.max(0)[j] + np.minimum(1, p @ between / (_kernel(y, y) @ q))
    return np.maximum(0, 1 - found / 2), np.maximum(0, 1 - drawn / 2)


def _choose(outline: Outline, support: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each point's best reading, and its share of the mass. Two edges make one centre."""
    readings = outline.readings
    sites = readings[np.arange(len(readings)), support[readings].argmax(axis=1)]
    masses = outline.lengths * np.where(sites == readings[:, 0], 1, 0.5)
    return sites, (masses / masses.sum()).astype("float32")


def _basis(places: np.ndarray) -> np.ndarray:
    return np.column_stack(
        [np.ones(len(places)), places, places.conj(), nearness(places, _KNOTS, _REACH)]
    )


def _stretch(warp: np.ndarray) -> np.ndarray:
    """|b / a|²: 0 for a similarity, and 1 for a map that flattens the plane to a line."""
    return abs(warp[..., 2]) ** 2 / np.maximum(abs(warp[..., 1]) ** 2, 1e-9)


def _turn(directions: np.ndarray, warp: np.ndarray) -> np.ndarray:
    """Directions after the warp's affine part. The rest is too stiff to turn them much."""
    a, b = warp[..., 1:2], warp[..., 2:3]
    # This is (a e + b conj(e))² for the tangent e, whose square is the direction.
    turned = a * a * directions + 2 * a * b * abs(directions) + b * b * directions.conj()
    return turned * (abs(directions) / np.maximum(abs(turned), 1e-9))


def _embed(places: np.ndarray, directions: np.ndarray, s: float) -> np.ndarray:
    """Four real coordinates for each site, in which K is a unit Gaussian."""
    return np.stack([places / s, directions], axis=-1, dtype="complex64").view("float32")


def _kernel(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    exponents = x @ y.T
    exponents -= (x * x).sum(axis=-1)[..., None] / 2
    exponents -= (y * y).sum(axis=-1) / 2
    # The floor keeps out subnormal numbers, which are slow.
    return np.exp(np.maximum(exponents, -20, out=exponents), out=exponents)
