"""Picture files to arrays: upright, in proportion, 8 bits deep, and no larger than is needed."""

import io
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import BinaryIO

import numpy as np
from PIL import (
    ExifTags,
    Image,
    ImageFile,
    ImageOps,
    ImageSequence,
    TiffImagePlugin,
    UnidentifiedImageError,
)

from logo_embed.errors import StudyError
from logo_embed.pictures.placeholder import PLACEHOLDER, is_placeholder, repeats
from logo_embed.pictures.resolution import EXIF_ERRORS, make_pixels_square, read_pixel_aspect
from logo_embed.pictures.svg import draw_svg
from logo_embed.pictures.svg_errors import SvgError

WORKING_SIDE = 500
# A small drawing on a large, flat canvas is shrunk less, to keep this many pixels across,
DRAWING_SIDE = 100
LARGEST_SIDE = 1600  # as long as the canvas comes within this.
MAX_PIXELS = 150_000_000  # An A4 page scanned at 1,200 dpi has 139 million.
JPEG_RATIOS = (1, 2, 4, 8)  # What a JPEG's decoder can shrink by, at a fraction of the work.

# Named one by one, because Pillow would also hand an EPS file to Ghostscript.
_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "PPM", "TIFF", "WEBP", "AVIF", "JPEG2000", "ICO")


_PREVIEW_OR_MASK = 0b101  # Among a TIFF directory's flags.
_THUMBNAIL_SIDE = 256  # Some scanners leave the flag off theirs.
_MOST_DIRECTORIES = 100
_IMPORT_PAGES = (
    "Keep it outside the study, and add each page as a drawing with `logo-embed import files`."
)

# Scanners and cameras store values of these depths in 16 bits, and seldom say so.
STORED_DEPTHS = (8, 10, 12, 14, 16)
_DEEP_GREY_MODES = ("I;16", "I;16L", "I;16B", "I;16N", "I", "F")


class PagesError(Exception):
    """Its message gives the cause and what to do."""


def read_picture(path: Path, side: int = WORKING_SIDE) -> np.ndarray:
    """Decode a picture, whatever its extension says, to uint8 H×W×C.

    C is 1 for grey, 3 for colour, and 4 (straight alpha) where the file has a means of
    transparency. A large one is shrunk by a whole factor, as a rule to about `side`.
    """
    with _opened(path) as file:
        full_size = file.size
        _shrink_while_decoding(file, side)
        shrunk = file.size != full_size
        image = _decode(file)
        doubtful = shrunk and repeats(image)
        if max(image.size) >= 2 * side:
            image = image.reduce(_choose_factor(image, side))
        pixels = np.atleast_3d(np.array(image))
    if doubtful:
        read_full_size(path)  # Shrinking averages a placeholder's stripes away.
    return pixels


def read_full_size(path: Path, content: bytes | None = None) -> Image.Image:
    """The same picture unshrunk, in the mode L, RGB or RGBA. With `content`, `path` is its name."""
    with _opened(path, content) as file:
        return _decode(file).copy()


def list_tiff_pages(file: Image.Image, most: int = _MOST_DIRECTORIES) -> list[int]:
    """Which of the first `most` directories are pages, and not previews or masks."""
    sides = {
        number: max(page.size)
        for number, page in enumerate(islice(ImageSequence.Iterator(file), most))
        if not page.getexif().get(ExifTags.Base.NewSubfileType, 0) & _PREVIEW_OR_MASK
    }
    thumbnail = min(_THUMBNAIL_SIDE, max(sides.values(), default=0) / 4)
    return [number for number, side in sides.items() if side > thumbnail]


def read_tiff_page(file: ImageFile.ImageFile, directory: int) -> Image.Image:
    """One of `list_tiff_pages`, as `read_full_size` would give it alone."""
    file.seek(directory)
    _require_few_pixels(file)
    return _decode(file).copy()


@contextmanager
def explaining(path: Path) -> Iterator[None]:
    """Turns any failure in the block into a StudyError that says what to do."""
    try:
        yield
    # Each decoder has its own idea of what to raise on a damaged file.
    except Exception as error:
        raise StudyError(f"{path}: {_explain(error)}") from error


@contextmanager
def _opened(path: Path, content: bytes | None = None) -> Iterator[ImageFile.ImageFile]:
    # Given a name, Pillow maps a plain TIFF into memory, and scrambles a rotated one.
    with (
        explaining(path),
        path.open("rb") if content is None else io.BytesIO(content) as stream,
        _open(stream) as file,
    ):
        _require_one_page(file)
        _require_few_pixels(file)
        yield file


def _require_few_pixels(file: Image.Image) -> None:
    if file.width * file.height > MAX_PIXELS:
        raise Image.DecompressionBombError


def _open(stream: BinaryIO) -> ImageFile.ImageFile:
    start = stream.read(256)
    stream.seek(0)
    if not start:
        raise PagesError("the file is empty. Copy it again from its source, or remove it.")
    if start.lstrip().startswith(b"%PDF-"):
        raise PagesError(
            f"the file is a PDF. {_IMPORT_PAGES} For a logo, export it as a PNG or an SVG."
        )
    if start.lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"<"):
        stream = draw_svg(stream, side=2 * WORKING_SIDE - 1, max_pixels=MAX_PIXELS)
    elif start[:2] == b"BM" and start[28:30] in (b"\4\0", b"\x08\0") and start[46:48] == b"\2\0":
        # Pillow reads a palette of just black and white as one bit a pixel, whatever the depth.
        # Told of a third colour, it does not.
        stream = io.BytesIO(start[:46] + b"\3" + stream.read()[47:])
    try:
        return Image.open(stream, formats=_FORMATS)
    except UnidentifiedImageError:
        import pillow_heif

        stream.seek(0)
        if not pillow_heif.is_supported(stream):
            raise
        # Not `register_heif_opener`, which would change what the caller's Pillow opens.
        return pillow_heif.HeifImageFile(stream)


def _decode(file: ImageFile.ImageFile) -> Image.Image:
    _rescale_colour_key(file)
    aspect = read_pixel_aspect(file)
    image = _to_eight_bits(_turn_upright(file))
    _require_drawn_start(file, image)
    if is_placeholder(image):
        raise PagesError(
            f"{PLACEHOLDER} Remove the file, and ask participants to let the page read its canvas."
        )
    return make_pixels_square(image, aspect, MAX_PIXELS)


def _choose_factor(image: Image.Image, wanted: int) -> int:
    """What to shrink by. The drawing is whatever differs from the first pixel."""
    backdrop = np.asarray(image.crop((0, 0, 1, 1))).ravel()
    marks = image.point([int(value != level) for level in backdrop for value in range(256)])
    left, top, right, bottom = marks.getbbox(alpha_only=False) or (0, 0, *image.size)
    side, extent = max(image.size), max(right - left, bottom - top)
    return min(side // wanted, max(extent // DRAWING_SIDE, -(-side // LARGEST_SIDE)))


def _shrink_while_decoding(file: ImageFile.ImageFile, wanted: int) -> None:
    most = min(max(file.size) // wanted, *file.size)
    if most > 1 and file.format in ("JPEG", "MPO"):
        ratio = max(ratio for ratio in JPEG_RATIOS if ratio <= most)
        file.draft(None, (file.width // ratio, file.height // ratio))


def _turn_upright(file: ImageFile.ImageFile) -> Image.Image:
    file.load()  # A PNG's EXIF block may follow its pixels. Loading also turns a TIFF.
    if "exif" not in file.info or file.format == "TIFF":
        return file
    # A served model heeds the EXIF block alone, so Pillow must not see a rotation in XMP.
    image = file.copy()
    image.info = {key: file.info[key] for key in ("exif", "transparency") if key in file.info}
    with suppress(*EXIF_ERRORS):
        ImageOps.exif_transpose(image, in_place=True)
    return image


def _explain(error: Exception) -> str:
    match error:
        case SvgError() | PagesError():
            return str(error)
        case Image.DecompressionBombError():
            return f"the picture has more than {MAX_PIXELS:,} pixels. Save a smaller copy."
        case MemoryError():
            return "there is not enough memory to open the picture. Save a smaller copy."
        case ImportError():
            return f"reading it needs the package {error.name}. Install logo-embed again."
        case OSError(filename=name, strerror=cause) if name:
            return f"the file cannot be opened ({cause}). Check its name and its permissions."
        case UnidentifiedImageError():
            return (
                "the file is damaged, or not a picture in a supported format. "
                "Save it again as PNG or JPEG, or remove it."
            )
    return "the picture is cut off or damaged. Copy it again from its source, or remove it."


def _require_one_page(file: Image.Image) -> None:
    """A TIFF's previews and masks are not pages, nor is anything that a phone adds to a photo."""
    if file.format != "TIFF" or not getattr(file, "is_animated", False):
        return
    pages = list_tiff_pages(file)
    if len(pages) > 1:
        raise PagesError(f"the TIFF has several pages. {_IMPORT_PAGES}")
    file.seek(pages[0] if pages else 0)


def _require_drawn_start(file: Image.Image, first: Image.Image) -> None:
    """A recording of someone drawing starts on an empty canvas, which is not what they drew."""
    if file.format in ("GIF", "PNG", "WEBP", "AVIF") and getattr(file, "is_animated", False):
        pixels = np.asarray(first)
        if (pixels == pixels[0, 0]).all():
            raise PagesError(
                "the animation starts on an empty canvas. Save the finished drawing as a PNG."
            )


def _rescale_colour_key(file: ImageFile.ImageFile) -> None:
    """Pillow brings a 16-bit colour PNG's pixels to 8 bits, but not its transparent colour."""
    if file.format == "PNG" and "transparency" in file.info and file.tile[0].args == "RGB;16B":
        file.info["transparency"] = tuple(channel >> 8 for channel in file.info["transparency"])


def _to_eight_bits(image: Image.Image) -> Image.Image:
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
