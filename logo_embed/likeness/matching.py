"""Lay one outline over another with an elastic warp, and see what each lacks of the other."""

from dataclasses import dataclass

import numpy as np

from logo_embed.likeness.outlines import Outline

TURN = 1.0
OUT = 0.05
STIFF = 0.02
RIGID = 0.003
WIDTH = 0.25
GRID = 5
COARSE = (0.12, 0.09, 0.07, 0.05, 0.04, 0.04)
FINE = tuple(np.geomspace(1.6, 0.6, 6))
SKETCH = 48
SCALE = 0.05
MT = 1.0
SH = 0.15
BEND = 0.5
SCALES = (0.7, 1.4)
SSH = 0.5
CG = 0


def _basis(places: np.ndarray) -> np.ndarray:
    line = np.linspace(-0.5, 0.5, GRID)
    knots = (line + 1j * line[:, None]).ravel()
    bumps = np.exp(-(abs(places[:, None] - knots) ** 2) / (2 * WIDTH**2))
    return np.c_[np.ones(len(places)), places, places.conj(), bumps]


@dataclass(frozen=True, kw_only=True, eq=False)
class Match:
    mirrored: bool
    warp: np.ndarray
    surplus: np.ndarray
    shortfall: np.ndarray
    residual: float
    strain: float

    def move(self, places: np.ndarray) -> np.ndarray:
        return _basis(-places.conj() if self.mirrored else places) @ self.warp


def _features(places: np.ndarray, directions: np.ndarray, scale: float) -> np.ndarray:
    return (
        np.stack([places / scale, directions * TURN], axis=-1).astype("complex64").view("float32")
    )


def _kernel(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    costs = x @ y.T
    costs -= (x * x).sum(axis=-1)[..., None] / 2
    costs -= (y * y).sum(axis=-1) / 2
    return np.exp(np.maximum(costs, -20, out=costs), out=costs)


def _turned(directions: np.ndarray, warp: np.ndarray) -> np.ndarray:
    tangents = np.sqrt(directions)
    moved = warp[..., 1:2] * tangents + warp[..., 2:3] * tangents.conj()
    return moved**2 * abs(directions) / np.maximum(abs(moved) ** 2, 1e-9)


def _sketch(outline: Outline) -> np.ndarray:
    own = outline.readings[:, 0]
    places = outline.places[own]
    gaps = np.full(len(own), np.inf)
    chosen = [0]
    for _ in range(min(SKETCH, len(own)) - 1):
        gaps = np.minimum(gaps, abs(places - places[chosen[-1]]))
        chosen.append(int(gaps.argmax()))
    return own[chosen]


def _box(z: np.ndarray) -> tuple[complex, complex]:
    low, high = complex(z.real.min(), z.imag.min()), complex(z.real.max(), z.imag.max())
    return (low + high) / 2, (high - low) / 2


def _start(x: np.ndarray, u: np.ndarray, y: np.ndarray, v: np.ndarray, grain: float) -> np.ndarray:
    (cx, hx), (cy, hy) = _box(x), _box(y)
    sx, sy = (hy.real + 0.02) / (hx.real + 0.02), (hy.imag + 0.02) / (hx.imag + 0.02)
    a, b = (sx + sy) / 2, (sx - sy) / 2
    starts = [(cy - a * cx - b * np.conj(cx), a, b), (0, 1, 0)]
    for scale in SCALES:
        for side in (0, 1, -1, 1j, -1j):
            shift = side * ((hy - scale * hx).real if side in (1, -1) else (hy - scale * hx).imag)
            starts.append((cy - scale * cx + shift, scale, 0))
    warps = np.array(starts, complex)
    basis = _basis(x)[:, :3]
    outer = (basis.conj()[:, :, None] * basis[:, None]).reshape(len(x), 9)
    ridge = np.diag([1e-9, RIGID / 10, RIGID]) * (grain / 0.05) ** 2
    prior = warps * (1, 1, 0)
    for scale in np.array(COARSE) * (grain / 0.05) ** CG:
        kernel = _kernel(
            _features(warps @ basis.T, _turned(u, warps), scale), _features(y, v, scale)
        )
        rows, cols = kernel.sum(2, keepdims=True), kernel.sum(1, keepdims=True)
        plan = kernel * (1 / len(x) / (rows + OUT) + 1 / len(y) / (cols + OUT))
        pulls = (plan @ np.c_[y.real, y.imag].astype("float32")) @ (1, 1j)
        warps = np.linalg.solve(
            (plan.sum(2) @ outer).reshape(-1, 3, 3) + ridge,
            (pulls @ basis.conj() + prior @ ridge)[..., None],
        )[..., 0]
    kernel = (
        _kernel(_features(warps @ basis.T, _turned(u, warps), scale), _features(y, v, scale)) ** 0.5
    )
    energy = (
        SSH * abs(warps[:, 2] / warps[:, 1]) ** 2 - kernel.max(2).mean(1) - kernel.max(1).mean(1)
    )
    return warps[energy.argmin()]


def _share(outline: Outline, support: np.ndarray) -> np.ndarray:
    each = support[outline.readings]
    shares = each * (outline.lengths / outline.lengths.sum() / (each.sum(1) + OUT))[:, None]
    return (np.bincount(outline.readings.ravel(), shares.ravel(), len(support)) / support).astype(
        "float32"
    )


def _resolve(outline: Outline, support: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    sites = outline.readings[np.arange(len(outline.lengths)), support[outline.readings].argmax(1)]
    return sites, outline.lengths * np.where(sites == outline.readings[:, 0], 1, 0.5)


def match(drawing: Outline, logo: Outline, mirrored: bool = False, grain: float = SCALE) -> Match:
    x, u = drawing.places, drawing.directions
    if mirrored:
        x, u = -x.conj(), u.conj()
    y, v = logo.places, logo.directions
    basis = _basis(x)
    warp = np.zeros(basis.shape[1], complex)
    if not len(x) or not len(y):
        warp[1] = 1
        return Match(
            mirrored=mirrored,
            warp=warp,
            surplus=drawing.lengths * 0 + 1,
            shortfall=logo.lengths * 0 + 1,
            residual=1,
            strain=0,
        )
    i, j = _sketch(drawing), _sketch(logo)
    warp[:3] = _start(x[i], u[i], y[j], v[j], grain)
    prior = warp.copy()
    prior[2] = 0
    ridge = np.r_[1e-9, RIGID / 10, RIGID, np.full(GRID**2, STIFF)] * (grain / 0.05) ** 2
    targets = np.c_[y.real, y.imag, np.ones(len(y))].astype("float32")
    for scale in np.array(FINE) * grain:
        kernel = _kernel(_features(basis @ warp, _turned(u, warp), scale), _features(y, v, scale))
        a, b = _share(drawing, kernel.sum(1)), _share(logo, kernel.sum(0))
        pulls = a[:, None] * (kernel @ targets) + kernel @ (b[:, None] * targets)
        warp = np.linalg.solve(
            (basis.conj().T * pulls[:, 2]) @ basis + np.diag(ridge),
            basis.conj().T @ (pulls[:, 0] + 1j * pulls[:, 1]) + ridge * prior,
        )
    fx, fy = _features(basis @ warp, MT * _turned(u, warp), grain), _features(y, MT * v, grain)
    kernel = _kernel(fx, fy)
    (i, a), (j, b) = _resolve(drawing, kernel.max(1)), _resolve(logo, kernel.max(0))
    fx, fy, a, b = fx[i], fy[j], a / a.sum(), b / b.sum()
    kernel = _kernel(fx, fy)
    surplus = np.maximum(0, 1 - kernel @ b / (_kernel(fx, fx) @ a))
    shortfall = np.maximum(0, 1 - a @ kernel / (_kernel(fy, fy) @ b))
    return Match(
        mirrored=mirrored,
        warp=warp,
        surplus=surplus,
        shortfall=shortfall,
        residual=float(a @ surplus**2 + b @ shortfall**2) / 2,
        strain=float(BEND * (abs(warp[3:]) ** 2).sum() + SH * abs(warp[2] / warp[1]) ** 2),
    )


def misfit(drawing: Outline, other: Outline) -> float:
    fit = match(drawing, other)
    return fit.residual + fit.strain
