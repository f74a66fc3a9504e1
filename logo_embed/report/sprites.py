"""Many small pictures in one WebP sheet, so that a page of thousands stays light."""

import base64
import io
import math

import numpy as np
from markupsafe import Markup
from PIL import Image


class Sprites:
    """Collects a page's pictures. Its `css` must go into the page, after the last `add`."""

    def __init__(self) -> None:
        self._rules: list[str] = []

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
        file = io.BytesIO()
        sheet.save(file, "WEBP", quality=quality, method=0)

        name, data = f"s{len(self._rules)}", base64.b64encode(file.getvalue()).decode()
        self._rules.append(
            f".{name}{{background-size:{across}00% {down}00%;"
            f"background-image:url(data:image/webp;base64,{data})}}"
        )
        return [
            Markup(
                f'class="tile {name}" style="background-position:'
                f'{100 * x / max(across - 1, 1):.5g}% {100 * y / max(down - 1, 1):.5g}%"'
            )
            for y, x in cells
        ]

    @property
    def css(self) -> Markup:
        return Markup("\n".join(self._rules))
