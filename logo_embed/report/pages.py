"""What every page shares: the templates, and the axis of an interval chart."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import Self

import jinja2

from logo_embed.metrics.jackknife import Estimate
from logo_embed.report.formatting import format_interval, format_number
from logo_embed.study.names import count_of


def render(template: str, **values: object) -> str:
    """Fill a template. Every value is escaped, and a missing one is an error."""
    return _environment().get_template(template).render(values)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("logo_embed.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(number=format_number, interval=format_interval, of=count_of)
    return environment


@dataclass(frozen=True)
class Axis:
    """A scale that starts and ends on round numbers."""

    ticks: list[float]

    @classmethod
    def around(cls, estimates: Iterable[Estimate], least: float, most: float) -> Self:
        """Wide enough for every value, and for as much of each interval as is within the limits."""
        estimates = list(estimates)
        ends = [min(max(x, least), most) for e in estimates for x in e if x is not None]
        ends += [e.value for e in estimates]
        low, high = min(ends), max(ends)
        if math.isclose(low, high, abs_tol=1e-9):
            low, high = low - 0.5, high + 0.5
        power = 10 ** math.floor(math.log10((high - low) / 5))
        step = next(power * m for m in (1, 2, 5, 10, 20) if power * m * 5 >= high - low)
        first, last = math.floor(low / step + 1e-6), math.ceil(high / step - 1e-6)
        return cls([round(step * count, 12) for count in range(first, last + 1)])

    def place(self, value: float) -> float:
        """How far along a value lies, from 0 to 100."""
        share = (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])
        return round(100 * min(max(share, 0), 1), 2)
