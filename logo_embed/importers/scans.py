"""Picture files and scanned pages to entries, with the fields that their names give."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from logo_embed.console import progress_bar
from logo_embed.errors import StudyError
from logo_embed.importers.cutting import on_white
from logo_embed.importers.entries import Entry, Imported, encode_cutting, set_aside
from logo_embed.importers.existing import ExistingStudy
from logo_embed.importers.exports import SUFFIXES
from logo_embed.importers.forms import cut_inside_box
from logo_embed.importers.gps import drop_position
from logo_embed.importers.pages import Page, PageChoice, is_pdf, open_pages
from logo_embed.importers.patterns import Pattern
from logo_embed.importers.sources import SourceFile, list_source
from logo_embed.pictures.decoding import read_full_size
from logo_embed.provenance import digest
from logo_embed.study.folders import is_note, is_picture
from logo_embed.study.names import count_of, quote
from logo_embed.study.tables.table import Row

MAX_BYTES = 1_000_000_000  # More than the largest picture takes, at 16 bits and uncompressed.
PDF_SIDE = 2400  # A4 at 200 dpi, which is finer than grading needs.


@dataclass(frozen=True, kw_only=True)
class Scans:
    """How to read a folder, a zip or one file."""

    source: Path
    pattern: Pattern
    brand: str | None  # That of them all.
    pages: PageChoice
    inside_box: bool


def read_scans(scans: Scans, existing: ExistingStudy, result: Imported) -> Iterator[Entry]:
    """An entry for each picture, and each page of a document, whose name fits."""
    reader, files = _Reader(scans, existing, result), _list_files(scans.source, existing, result)
    for file in progress_bar("Importing", files, delay=3) if len(files) > 1 else files:
        try:
            yield from reader.read(file, alone=len(files) == 1)
        except StudyError as error:
            result.unused.append(str(error))
    if doubts := reader.doubts:
        result.notes.append(
            f"Names that fit the pattern in more than one way: {len(doubts):,}. {doubts[0]}."
        )
    if len(reader.backs) > 1 and reader.backs <= {Path(file).name for file in result.blank}:
        result.notes.append(
            "Every even page is blank. If they are the backs of sheets, they are no drawings: "
            "import into a new study with --pages odd."
        )


def read_file(file: SourceFile) -> bytes:
    return file.read(MAX_BYTES, "Save a smaller copy.")


def _list_files(source: Path, existing: ExistingStudy, result: Imported) -> list[SourceFile]:
    found = list_source(source, existing, result.unused)
    files = [file for file in found if not is_note(file.path.name)]
    if not (files or result.unused):
        exports = any(file.name.lower().endswith(SUFFIXES) for file in found)
        cure = "Add an export with `logo-embed import table`." if exports else "Give some."
        raise StudyError(f"{source}: it holds no picture files to add. {cure}")
    return files


class _Reader:
    def __init__(self, scans: Scans, existing: ExistingStudy, result: Imported) -> None:
        self._scans, self._brands, self._unused = scans, existing.brands, result.unused
        self.doubts: list[str] = []
        self.backs: set[str] = set()  # The names of the even pages.

    def read(self, file: SourceFile, *, alone: bool) -> Iterator[Entry]:
        path = file.path
        if not (is_picture(file.name) or is_pdf(file.name)):
            raise StudyError(f"{path}: it is not a picture. Save it as PNG, JPEG or PDF.")
        content = read_file(file)
        with open_pages(path, content, pdf_side=PDF_SIDE) as pages:
            fields = self._read_name(file, paged=bool(pages) or "tif" in path.suffix.lower())
            brand = self._scans.brand or fields.pop("brand")
            chosen = [page for page in pages if page.number in self._scans.pages]
            if not (chosen if pages else 1 in self._scans.pages):
                raise StudyError(
                    f"{path}: it has {count_of(len(pages) or 1, 'page')}, and none that --pages "
                    "names. Check that it is whole."
                )
            if not pages:
                name, picture = self._read_picture(path, content)
                yield Entry(
                    source=str(path), brand=brand, name=name, picture=picture, fields=fields
                )
                return
            # A number in the name says where a lone page belongs. Several need their own.
            if "page" in fields and len(pages) > 1:
                fields[set_aside("page")] = fields.pop("page")
            mark = digest(content)
            for page in progress_bar("Importing" if alone else None, chosen, delay=3):
                name = f"{path.stem}_p{page.number:03}.png"
                self.backs.update([name] * (page.number % 2 == 0))
                try:
                    picture = self._read_page(page, mark)
                except StudyError as error:
                    self._unused.append(str(error))
                    continue
                own = fields | {"page": fields.get("page", str(page.number))}
                yield Entry(
                    source=str(page.place), brand=brand, name=name, picture=picture, fields=own
                )

    def _read_name(self, file: SourceFile, *, paged: bool) -> Row:
        pattern = self._scans.pattern
        read = pattern.read_document if paged else pattern.read
        if not (reading := read(file.name, self._brands)):
            raise StudyError(f"{file.path}: its name does not fit the pattern. Rename it.")
        fields, doubtful = reading
        if doubtful:
            parts = ", ".join(f"{column} {quote(value)}" for column, value in fields.items())
            self.doubts.append(f"{quote(file.name)} was read as {parts}")
        return fields

    def _read_picture(self, path: Path, content: bytes) -> tuple[str, bytes]:
        if not self._scans.inside_box:
            return path.name, content
        inside = self._cut(path, read_full_size(path, content))
        # The study may have the whole form, which has lost its position.
        origins = digest(content), digest(drop_position(path, content)[0])
        return f"{path.stem}.png", encode_cutting(inside, *origins)

    def _read_page(self, page: Page, mark: str) -> bytes:
        """Its place tells it again if it is drawn otherwise, and its pixels if its file changes."""
        picture = page.read()
        origins = f"{mark} page {page.number}", digest(picture.size, picture.tobytes())
        return encode_cutting(self._cut(page.place, picture), *origins)

    def _cut(self, place: Path, picture: Image.Image) -> Image.Image:
        return cut_inside_box(place, on_white(picture)) if self._scans.inside_box else picture
