"""The pages of what a scanner gives: a PDF, or a TIFF with several."""

import io
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PIL import Image, TiffImagePlugin

from logo_embed.errors import StudyError, UsageError
from logo_embed.importers.pdfs import open_pdf
from logo_embed.pictures.decoding import explaining, list_tiff_pages, read_tiff_page
from logo_embed.study.names import quote

MAX_PAGES = 10_000

_RANGE = re.compile(r"([1-9]\d{0,8})(?:\s*(-)\s*([1-9]\d{0,8})?)?")


@dataclass(frozen=True)
class Page:
    number: int  # From 1.
    place: Path  # As messages name it.
    read: Callable[[], Image.Image]  # Upright, in the mode L, RGB or RGBA. Raises StudyError.


class PageChoice:
    """Pages as a printing dialogue takes them: "2", "1,3-5", "2-", "odd" or "even"."""

    def __init__(self, text: str | None) -> None:
        self._ranges = []
        for part in ("1-" if text is None else text).lower().split(","):
            if part.strip() in ("odd", "even"):
                self._ranges.append(range(1 + (part.strip() == "even"), MAX_PAGES + 1, 2))
            elif found := _RANGE.fullmatch(part.strip()):
                last = found[3] or (MAX_PAGES if found[2] else found[1])
                self._ranges.append(range(int(found[1]), int(last) + 1))
            else:
                raise UsageError(
                    f"--pages: {quote(part)} names no pages. Give 2, 1,3-5, 2-, odd or even."
                )

    def __contains__(self, number: int) -> bool:
        return any(number in each for each in self._ranges)


def is_pdf(name: str) -> bool:
    return name.lower().endswith(".pdf")


@contextmanager
def open_pages(path: Path, content: bytes, *, pdf_side: int) -> Iterator[list[Page]]:
    """No pages, for an ordinary picture. A PDF's have at most `pdf_side` pixels a side."""
    readers: list[Callable[[Path], Image.Image]]
    if content.startswith(b"%PDF-") or (is_pdf(path.name) and b"%PDF-" in content[:1024]):
        with open_pdf(path, content) as pdf:
            indices = range(min(pdf.count, MAX_PAGES + 1))
            readers = [partial(pdf.render, index=index, most=pdf_side) for index in indices]
            yield _number(path, readers)
    elif content.startswith(tuple(TiffImagePlugin.PREFIXES)):
        with explaining(path):
            file = TiffImagePlugin.TiffImageFile(io.BytesIO(content))
            # Each page may have a preview and a mask.
            directories = list_tiff_pages(file, 3 * MAX_PAGES + 1)
        readers = [partial(_read_directory, file, each) for each in directories]
        with file:
            yield _number(path, readers) if len(readers) > 1 else []
    else:
        yield []


def _number(path: Path, readers: list[Callable[[Path], Image.Image]]) -> list[Page]:
    if len(readers) > MAX_PAGES:
        raise StudyError(f"{path}: it has over {MAX_PAGES:,} pages. Split it into several files.")
    places = (Path(f"{path}, page {number}") for number in range(1, len(readers) + 1))
    return [
        Page(number, place, partial(read, place))
        for number, (place, read) in enumerate(zip(places, readers, strict=True), 1)
    ]


def _read_directory(
    file: TiffImagePlugin.TiffImageFile, directory: int, place: Path
) -> Image.Image:
    with explaining(place):
        return read_tiff_page(file, directory)
