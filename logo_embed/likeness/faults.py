"""What is wrong with a drawing of a flat logo, and what that costs."""

from dataclasses import dataclass

import numpy as np

from logo_embed.likeness.matching import Match, match
from logo_embed.likeness.outlines import Outline

G0 = 0.04
GP = 0.5
RR = 2.0
CR = 0.03
PW = 2


@dataclass(frozen=True, kw_only=True)
class Faults:
    mirrored: float
    missing: float
    added: float
    colour: float
    distorted: float
    match: Match
    raw: tuple[float, ...]

    @property
    def fidelity(self) -> float:
        kept = np.prod(
            [
                1 - 0.5 * e
                for e in (self.mirrored, self.missing, self.added, self.colour, self.distorted)
            ]
        )
        return float(0.25 + 0.75 * kept)


def _hill(x: float, half: float, n: int = 3) -> float:
    return float(x**n / (x**n + half**n))


def _worst(outline: Outline, lack: np.ndarray, radius: float) -> float:
    if not len(lack):
        return 0.0
    z = outline.places[outline.readings[:, 0]]
    near = np.exp(-(abs(z[:, None] - z) ** 2) / (2 * radius**2))
    return float((near @ (outline.lengths * lack**PW)).max() / outline.lengths.sum())


def _colour(drawing: Outline, logo: Outline, fit: Match) -> float:
    if not len(drawing.ink) or not len(logo.ink):
        return 0.0
    gaps = abs(fit.move(drawing.ink)[:, None] - logo.ink) / CR
    nearest = gaps.min(axis=1, keepdims=True)
    d = abs(drawing.colours[:, None] - logo.colours) ** 4
    wrong = np.minimum((d / (d + 0.7**4) + (gaps - nearest) ** 2 / 4).min(axis=1), 1)
    return float(np.average(wrong, weights=1 / (1 + nearest[:, 0] ** 2)))


def grain_of(logo: Outline) -> float:
    if not len(logo.places):
        return G0
    area = (np.ptp(logo.places.real) + 0.05) * (np.ptp(logo.places.imag) + 0.05)
    return float(G0 * (area / logo.lengths.sum() / 0.2) ** GP)


def find_faults(drawing: Outline, logo: Outline) -> Faults:
    grain = grain_of(logo)
    fits = [match(drawing, logo, flip, grain) for flip in (False, True)]
    a, b = (fit.residual + fit.strain for fit in fits)
    mirror = max(0.0, (a - b) / (a + b + 0.02))
    fit = fits[mirror > 0.1]
    raw = (
        mirror,
        _worst(logo, fit.shortfall, RR * grain),
        _worst(drawing, fit.surplus, RR * grain),
        _colour(drawing, logo, fit),
        fit.residual,
        fit.strain,
    )
    return Faults(
        mirrored=_hill(raw[0], 0.15),
        missing=_hill(raw[1], 0.05),
        added=_hill(raw[2], 0.05),
        colour=_hill(raw[3], 0.35),
        distorted=_hill(raw[4], 0.2),
        match=fit,
        raw=raw,
    )
