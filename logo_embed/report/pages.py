"""What every page shares: the templates, the axis of an interval chart, and sheets of pictures."""

import base64
import io
import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple, Self

import jinja2
import numpy as np
from markupsafe import Markup
from PIL import Image

from logo_embed.metrics.jackknife import Estimate
from logo_embed.report.formatting import format_interval, format_number, format_share, format_value
from logo_embed.study.names import count_of
from logo_embed.workers import start_workers


def render_page(template: str, **values: object) -> str:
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
    environment.filters.update(
        number=format_number,
        value=format_value,
        interval=format_interval,
        share=format_share,
        of=count_of,
    )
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


class _Sheet(NamedTuple):
    name: str
    image: Image.Image
    across: int
    down: int
    quality: int

    def format_rule(self) -> str:
        self.image.save(file := io.BytesIO(), "WEBP", quality=self.quality, method=0)
        data = base64.b64encode(file.getvalue()).decode()
        return (
            f".{self.name}{{background-size:{self.across}00% {self.down}00%;"
            f"background-image:url(data:image/webp;base64,{data})}}"
        )


class Sprites:
    """Collects a page's pictures. Its `css` must go into the page, after the last `add`."""

    def __init__(self) -> None:
        self._sheets: list[_Sheet] = []

    def add(self, pictures: np.ndarray, quality: int = 55) -> list[Markup]:
        """Make a sheet of N×side×side×3 bytes. Gives each picture's HTML attributes."""
        if not len(pictures):
            return []
        across, side = math.ceil(math.sqrt(len(pictures))), pictures.shape[1]
        down = math.ceil(len(pictures) / across)
        cells = [divmod(place, across) for place in range(len(pictures))]
        sheet = Image.new("RGB", (across * side, down * side), "white")
        for picture, (y, x) in zip(pictures, cells, strict=True):
            sheet.paste(Image.fromarray(picture), (x * side, y * side))
        name = f"s{len(self._sheets)}"
        self._sheets.append(_Sheet(name, sheet, across, down, quality))
        return [
            Markup(
                f'class="tile {name}" style="background-position:'
                f'{100 * x / max(across - 1, 1):.5g}% {100 * y / max(down - 1, 1):.5g}%"'
            )
            for y, x in cells
        ]

    @property
    def css(self) -> Markup:
        with start_workers(len(self._sheets), processes=False) as pool:
            return Markup("\n".join(pool.map(_Sheet.format_rule, self._sheets)))
