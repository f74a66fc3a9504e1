"""The scale that raters answer on: the one in study.toml, or the one that the study has."""

import math
from typing import NamedTuple

from logo_embed.errors import StudyError
from logo_embed.study.records import Study
from logo_embed.study.scales import list_named_scales
from logo_embed.web.settings import FILE, RatingSettings

MOST_POINTS = 1001
_DEFAULT = 1, 7
_USUAL = {(1, 5), (1, 7), (1, 9), (1, 10), (0, 10), (0, 100), (1, 100), (-2, 2), (-3, 3)}
_MOST_OF = 0.75
_ENOUGH = 20  # Ratings, for their lowest and highest to show the ends of their scale.


class Scale(NamedTuple):
    worst: float
    best: float
    step: float

    @property
    def name(self) -> str:
        """For the column `scale`. Not "1-7", which a spreadsheet would turn into a date."""
        return f"{self.worst:g} to {self.best:g}"

    @property
    def points(self) -> list[str]:
        """From the least alike to the most."""
        step, count = math.copysign(self.step, self.best - self.worst), round(self.steps) + 1
        return [f"{round(self.worst + i * step, 9):z.9g}" for i in range(count)]

    @property
    def steps(self) -> float:
        return abs(self.best - self.worst) / self.step


def choose_scale(study: Study, settings: RatingSettings) -> Scale:
    """Raises StudyError where new ratings might not be on the scale of those that it has."""
    file = study.root / FILE
    apart = (
        "To start afresh on another scale, move the ratings out of the table. For those that were "
        "given on the page, erase their raters on the private page first."
    )
    if study.ranked:
        raise StudyError(f"{study.table}: it holds ranks, which ratings cannot join. {apart}")
    rated = [each for each in (*study.drawings, *study.excluded) if each.ratings]
    values = [(-1 if study.negated else 1) * r.value for each in rated for r in each.ratings]
    if len(named := list_named_scales(study)) > 1:
        listed = " and ".join(f"{worst:g} to {best:g}" for worst, best in sorted(named))
        raise StudyError(f"{study.table}: it has the scales {listed}, so nothing can join it.")
    known = named.pop() if named else _infer(values, study)
    ends = settings.scale or known or (None if values else _DEFAULT)
    spread = f"from {min(values, default=0):g} to {max(values, default=0):g}"
    if ends is None:
        raise StudyError(
            f"{file}: the study's ratings run {spread}, which does not show what scale they were "
            f'given on. Set "scale" under [rating] to its two ends, as in scale = '
            f"[{math.floor(min(values))}, {math.ceil(max(values))}]."
        )
    worst, best = sorted(ends, reverse=True) if study.negated else ends
    scale = Scale(worst, best, settings.step)
    if not 1 <= scale.steps < MOST_POINTS or abs(scale.steps - round(scale.steps)) > 1e-6:
        raise StudyError(
            f'{file}: "scale" and "step" under [rating] must give from 2 to {MOST_POINTS:,} evenly '
            "spaced points, as scale = [1, 7] and step = 1 do."
        )
    outside = not _could_be_on(values, scale, vouched=bool(known))
    if outside or (known and known != (worst, best)):
        had = f"are on the scale {known[0]:g} to {known[1]:g}" if known else f"run {spread}"
        raise StudyError(
            f'{file}: "scale" under [rating] is {scale.name}, but the study\'s ratings '
            f"{f'run {spread}' if outside else had}. Make it theirs. If theirs is {scale.name} "
            f'after all, write that in a column "scale" of their rows. {apart}'
        )
    if len(settings.labels) not in (2, 3, len(scale.points)):
        raise StudyError(
            f'{file}: "labels" under [rating] has {len(settings.labels)} labels, and the scale has '
            f"{len(scale.points)} points. Give 2, 3, or one for each point."
        )
    return scale


def _could_be_on(values: list[float], scale: Scale, *, vouched: bool) -> bool:
    """Ratings that leave much of a scale unused were most likely given on a shorter one."""
    low, high = sorted((scale.worst, scale.best))
    used = max(values, default=0) - min(values, default=0)
    least = _MOST_OF if len(values) >= _ENOUGH else 0.1
    narrow = not vouched and 0 < used < least * (high - low)
    return not narrow and all(low <= value <= high for value in values)


def _infer(values: list[float], study: Study) -> tuple[float, float] | None:
    if len(values) < _ENOUGH or any(value % 1 for value in values):
        return None
    if (ends := (min(values), max(values))) not in _USUAL:
        return None
    return ends[::-1] if study.negated else ends
