"""Pixels of any depth and mode to 8-bit grey, RGB or RGBA."""

import numpy as np
from PIL import ExifTags, Image, ImageFile, ImageOps, TiffImagePlugin

# Scanners and cameras store values of these depths in 16 bits, and seldom say so.
STORED_DEPTHS = (8, 10, 12, 14, 16)
_DEEP_GREY_MODES = ("I;16", "I;16L", "I;16B", "I;16N", "I", "F")


def rescale_colour_key(file: ImageFile.ImageFile) -> None:
    """Pillow brings these PNGs' pixels to 8 bits, but leaves their transparent colour as it was."""
    if file.format != "PNG" or "transparency" not in file.info:
        return
    key = file.info["transparency"]
    match file.tile[0].args:
        case "L;2":
            file.info["transparency"] = key * 85
        case "L;4":
            file.info["transparency"] = key * 17
        case "RGB;16B":
            file.info["transparency"] = tuple(channel >> 8 for channel in key)


def to_eight_bits(image: Image.Image) -> Image.Image:
    if image.mode in _DEEP_GREY_MODES:
        image = _scale_deep_grey(image)
    opaque_mode = "L" if image.mode in ("1", "L") else "RGB"
    mode = "RGBA" if image.has_transparency_data else opaque_mode
    return image if image.mode == mode else image.convert(mode)


def _scale_deep_grey(image: Image.Image) -> Image.Image:
    """Pillow's own conversion clips at 255, which turns nearly all of a 16-bit picture white."""
    values = np.asarray(image)
    most, inverted = values.max(), _is_white_zero(image)
    if image.mode in ("F", "I"):
        # 32-bit files don't say which value is white, so take the least usual one that fits.
        whites = (1, 255, 65535) if image.mode == "F" else (255, 65535, 2**31 - 1)
        white = next((white for white in whites if most < 1.5 * white), whites[-1])
    else:
        # Where white is zero, low values are a pale page and say nothing of the depth.
        white = 65535 if inverted else next(2**bits - 1 for bits in STORED_DEPTHS if most < 2**bits)
    # Of 16 bits this keeps the upper eight, as every other decoder does.
    scaled = np.multiply(values, 256 / (white + (white > 1)), dtype=np.float32)
    grey = Image.fromarray(scaled.clip(0, 255, out=scaled).astype(np.uint8))
    if inverted:
        grey = ImageOps.invert(grey)
    if "transparency" in image.info:
        grey.putalpha(Image.fromarray(values != image.info["transparency"]))
    return grey


def _is_white_zero(image: Image.Image) -> bool:
    """Pillow heeds this in a TIFF of up to 8 bits, and in none deeper."""
    is_tiff = isinstance(image, TiffImagePlugin.TiffImageFile)
    return is_tiff and image.getexif().get(ExifTags.Base.PhotometricInterpretation) == 0
