"""A PDF's pages as pictures, turned and cropped as a viewer shows them."""

import io
import math
import threading
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from PIL import Image, ImageChops

from logo_embed.errors import StudyError
from logo_embed.pictures.decoding import MAX_PIXELS, explaining

_DRAWN_SIDE = 2000  # The least for a page that is more than a scan: lines, text or annotations.
_PDFIUM = threading.Lock()  # No two threads may be in it at once, even with different files.


@contextmanager
def open_pdf(path: Path, content: bytes) -> Iterator[Pdf]:
    import pypdfium2 as pdfium

    damaged = "is cut off or damaged. Copy it again from its source, or remove it."
    # PDFium would mend a file that is cut off, and show its lost pictures as blank pages.
    if content.rfind(b"%%EOF") <= content.rfind(b" obj"):
        raise StudyError(f"{path}: the PDF {damaged}")
    try:
        with _PDFIUM:
            document = pdfium.PdfDocument(content)
            pdf = Pdf(document, len(document))
    except pdfium.PdfiumError as error:
        # PDFium keeps the cause of an earlier file's failure, if this one has no pages.
        causes = pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY
        locked = error.err_code in causes and b"/Encrypt" in content
        fault = "is encrypted. Open it with its password, and save a copy without one."
        raise StudyError(f"{path}: the PDF {fault if locked else damaged}") from error
    try:
        yield pdf
    finally:
        with _PDFIUM:
            document.close()


class Pdf:
    def __init__(self, document: Any, count: int) -> None:
        self._document, self.count = document, count

    def render(self, place: Path, index: int, most: int) -> Image.Image:
        """A page in grey or RGB, as fine as its scan, but of no more than `most` pixels a side."""
        import pypdfium2 as pdfium

        with explaining(place), _PDFIUM, closing(self._document[index]) as page:
            side = max(page.get_size())
            objects = [
                each for each in page.get_objects() if each.type != pdfium.raw.FPDF_PAGEOBJ_FORM
            ]
            images = [each for each in objects if isinstance(each, pdfium.PdfImage)]
            for image in images:
                _require_sound(image)
            scales = list(map(_find_scale, images))
            if not images or len(objects) > len(images) or pdfium.raw.FPDFPage_GetAnnotCount(page):
                scales.append(_DRAWN_SIDE / side)
            # A little less, since the size is rounded up, and one pixel more would blur a scan.
            scale = min(max(scales), most / side) * (1 - 1e-5)
            with closing(page.render(scale)) as bitmap:
                picture = bitmap.to_pil().convert("RGB")
        red, *others = picture.split()
        return picture if any(ImageChops.difference(red, c).getbbox() for c in others) else red


def _find_scale(image: Any) -> float:
    """A picture's pixels for each unit of its page, along its finer side."""
    matrix, holder = image.get_matrix(), image.container
    while holder:
        matrix, holder = matrix.multiply(holder.get_matrix()), holder.container
    spans = math.hypot(matrix.a, matrix.b), math.hypot(matrix.c, matrix.d)
    return max(n / max(span, 1e-3) for n, span in zip(image.get_px_size(), spans, strict=True))


def _require_sound(image: Any) -> None:
    """PDFium draws what it can of a damaged scan, or nothing, and does not say so."""
    import pypdfium2 as pdfium

    if math.prod(image.get_px_size()) > MAX_PIXELS:
        raise Image.DecompressionBombError
    match image.get_filters():
        case [*_, "DCTDecode"]:
            with Image.open(
                io.BytesIO(image.get_data(decode_simple=True)), formats=["JPEG"]
            ) as file:
                file.draft(None, (1, 1))
                file.load()
        case ["FlateDecode", *_]:
            stream, data = zlib.decompressobj(), bytes(image.get_data())
            for start in range(0, len(data), 2**14):
                stream.decompress(data[start : start + 2**14])
            if not stream.eof:
                raise EOFError
        case _:
            if not (bitmap := pdfium.raw.FPDFImageObj_GetBitmap(image)):
                raise EOFError
            pdfium.raw.FPDFBitmap_Destroy(bitmap)
