"""Pictures on their way in and out. Either way they are decoded, and only their pixels go on."""

import base64
import io
from pathlib import Path

import numpy as np
from PIL import Image

from logo_embed.pictures.decoding import read_picture
from logo_embed.pictures.placeholder import is_placeholder
from logo_embed.pictures.transparency import lay_on_white

LARGEST_UPLOAD = 1024  # Pixels a side.
_MARGIN = 24  # Of white, so that a canvas that was filled to its edges is not taken for a desk.
_PALEST_INK = 245


def accept_upload(png: bytes) -> bytes | None:
    """A new PNG of a canvas, or None if it is blank. Raises ValueError, for the sender to read."""
    try:
        with Image.open(io.BytesIO(png), formats=["PNG"]) as file:
            if max(file.size) > LARGEST_UPLOAD:
                raise ValueError
            canvas = file.convert("RGBA")
    # Each decoder has its own idea of what to raise on a damaged file.
    except Exception as error:
        raise ValueError(
            f"The drawing must be a PNG picture of at most {LARGEST_UPLOAD:,} pixels a side."
        ) from error
    if is_placeholder(canvas):
        raise ValueError("Your browser hid the drawing. Allow this page to read its canvas.")
    sheet = Image.new("RGB", (canvas.width + 2 * _MARGIN, canvas.height + 2 * _MARGIN), "white")
    sheet.paste(canvas, (_MARGIN, _MARGIN), canvas)
    if np.asarray(sheet).min() > _PALEST_INK:
        return None
    stream = io.BytesIO()
    sheet.save(stream, "PNG", compress_level=1)
    return stream.getvalue()


def show_file(path: Path, side: int = 800) -> bytes:
    """A JPEG of a picture as it was made, on white. Raises StudyError if it cannot be read."""
    planes = np.moveaxis(read_picture(path), 2, 0)[None]
    return show_pixels(np.moveaxis(lay_on_white(planes, np)[0], 0, 2), side)


def show_pixels(pixels: np.ndarray, side: int = 800) -> bytes:
    picture = Image.fromarray(pixels[..., 0] if pixels.shape[2] == 1 else pixels)
    picture.thumbnail((side, side))
    stream = io.BytesIO()
    picture.save(stream, "JPEG", quality=90, subsampling=0)
    return stream.getvalue()


def as_url(jpeg: bytes) -> str:
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"
