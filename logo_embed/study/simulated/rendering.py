"""Parts as a printer would give them: exact, centred and anti-aliased."""

from PIL import Image, ImageDraw

from logo_embed.study.simulated.colours import WHITE
from logo_embed.study.simulated.parts import Parts, fit

_OVERSAMPLING = 4


def render(parts: Parts, *, size: int = 256) -> Image.Image:
    """An RGB picture, `size` pixels square, on white."""
    side = size * _OVERSAMPLING
    picture = Image.new("RGB", (side, side), WHITE)
    draw = ImageDraw.Draw(picture)
    for part in fit(parts, side, span=0.86, anchor=(0.5, 0.5)):
        if part.width is None:
            draw.polygon(part.points.ravel().tolist(), part.colour)
        else:
            draw.line(part.points.ravel().tolist(), part.colour, round(part.width))
            # Discs round the ends and close the gaps at the corners.
            for point in part.points.tolist():
                draw.circle(point, part.width / 2 - 0.5, part.colour)
    return picture.reduce(_OVERSAMPLING)
