"""A ranked contact sheet to entries, rated by their places on it."""

from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from logo_embed.errors import StudyError, UsageError
from logo_embed.importers.cutting import blank_like, is_bare, on_white
from logo_embed.importers.entries import Entry, Imported, encode_cutting
from logo_embed.importers.existing import ExistingStudy
from logo_embed.importers.grids import cut_cells
from logo_embed.importers.pages import open_pages
from logo_embed.importers.scans import read_file
from logo_embed.importers.sources import SourceFile
from logo_embed.pictures.decoding import read_full_size
from logo_embed.provenance import digest
from logo_embed.study.names import count_of, name_key, quote
from logo_embed.study.tables.ratings import RANK_WITHIN_BRAND, parse_ratings, says_rank
from logo_embed.study.tables.table import Row

_MOST_CELLS_A_SIDE = 100
_SMALLEST_CELL = 12
_PDF_SIDE = 7100  # A4 at 600 dpi.


@dataclass(frozen=True, kw_only=True)
class Sheet:
    """How to read a sheet. `crop` is left, top, right and bottom, in pixels."""

    path: Path
    page: int | None  # Of a PDF or a TIFF, from 1.
    brand: str
    rows: int
    columns: int
    crop: tuple[int, int, int, int] | None
    count: int | None  # Of drawings. Otherwise the empty cells at the end are taken for none.
    best_first: bool
    continues: bool  # It is the next page of the brand's ranking.

    def __post_init__(self) -> None:
        cells = self.rows * self.columns
        if not (1 <= self.rows <= _MOST_CELLS_A_SIDE and 1 <= self.columns <= _MOST_CELLS_A_SIDE):
            raise UsageError(f"Give --rows and --columns from 1 to {_MOST_CELLS_A_SIDE}.")
        if self.count is not None and not 1 <= self.count <= cells:
            raise UsageError(f"Give a --count from 1 to {cells:,}, the number of cells.")


def read_sheet(sheet: Sheet, existing: ExistingStudy, result: Imported) -> list[Entry]:
    """An entry for each cell, row by row, up to the last that holds a drawing."""
    picture, mark = _open(sheet)
    cells = cut_cells(sheet.path, _crop(sheet, picture), sheet.rows, sheet.columns)
    bare = [is_bare(cell) for cell in cells]
    if all(bare):
        raise StudyError(f"{sheet.path}: every cell is empty. Check the picture, and --crop.")
    places = _list_places(sheet, bare, result)
    drawn = max(number for number, place in enumerate(places, 1) if not bare[place])
    count = sheet.count or drawn
    if count < drawn:
        result.unused.append(
            f"{sheet.path}: cell {drawn:,} is not empty, but --count stops at {count:,}. "
            "Raise it if there are more drawings."
        )
    elif count < len(places) and not sheet.count:
        result.notes.append(
            f"Empty cells at the end, left out: {len(places) - count:,}. "
            "If some are blank drawings, give the number of drawings with --count."
        )
    ranks = _rank(sheet, count, mark, existing, result)
    entries = []
    page = {"page": str(sheet.page)} if sheet.page else {}
    stem = sheet.path.stem[:25] + (f"_p{sheet.page:03}" if sheet.page else "")
    for number, (place, rank) in enumerate(zip(places, ranks, strict=False)):
        cell = blank_like(cells[place]) if bare[place] else cells[place]
        row, column = (index + 1 for index in divmod(place, sheet.columns))
        where = {"sheet": sheet.path.name, "sheet row": str(row), "sheet column": str(column)}
        entries.append(
            Entry(
                source=f"{sheet.path}, row {row}, column {column}",
                brand=sheet.brand,
                name=f"{stem}_r{row:02}_c{column:02}.png",
                picture=encode_cutting(cell, f"{mark} {number}"),
                fields=rank | where | page,
                unique=True,
            )
        )
    return entries


def _list_places(sheet: Sheet, bare: list[bool], result: Imported) -> list[int]:
    """The cells in order, without those that only centre a short last row."""
    places, start = list(range(len(bare))), len(bare) - sheet.columns
    last = bare[start:]
    if not start or all(last):
        return places
    indent = last.index(False)
    centred = indent and indent == last[::-1].index(False)
    if not centred or (sheet.count or 0) > len(bare) - 2 * indent:
        return places
    result.notes.append(
        "The last row is taken to be centred, and its empty cells are left out. "
        "If it starts with blank drawings, give the number of drawings with --count."
    )
    return places[:start] + places[start + indent : -indent]


def _open(sheet: Sheet) -> tuple[Image.Image, str]:
    """The whole sheet, and what tells it from every other."""
    content = read_file(SourceFile(sheet.path, sheet.path.name))
    with open_pages(sheet.path, content, pdf_side=_PDF_SIDE) as pages:
        count = len(pages) or 1
        if not (count == 1 if sheet.page is None else 1 <= sheet.page <= count):
            raise StudyError(
                f"{sheet.path}: it has {count_of(count, 'page')}. Choose one with --page. "
                "Add --continues for those that go on with a ranking."
            )
        if not pages:
            return on_white(read_full_size(sheet.path, content)), digest(content)
        page = pages[(sheet.page or 1) - 1]
        return on_white(page.read()), f"{digest(content)} page {page.number} cell"


def _crop(sheet: Sheet, picture: Image.Image) -> Image.Image:
    if sheet.crop:
        left, top, right, bottom = sheet.crop
        if not (0 <= left < right <= picture.width and 0 <= top < bottom <= picture.height):
            raise UsageError(
                f"{sheet.path}: --crop must lie within its {picture.width} × {picture.height} "
                "pixels. Give the left, top, right and bottom edges, in that order."
            )
        picture = picture.crop(sheet.crop)
    if min(picture.width / sheet.columns, picture.height / sheet.rows) < _SMALLEST_CELL:
        raise StudyError(
            f"{sheet.path}: its cells would be under {_SMALLEST_CELL} pixels a side. "
            "Check --rows and --columns, or use a larger copy."
        )
    return picture


def _rank(
    sheet: Sheet, count: int, mark: str, existing: ExistingStudy, result: Imported
) -> list[Row]:
    """Each cell's rating. Two rankings of one brand, or one and ordinary ratings, never mix."""
    folder = existing.find_folder(sheet.brand)
    ranks = range(count, 0, -1) if sheet.best_first else range(1, count + 1)
    values = parse_ratings(existing.table, [])
    lines = [line for line in existing.lines[name_key(folder.name)] if line in values]
    by_origin = existing.by_origin(folder)
    own = {
        place: values[line]
        for place in range(count)
        for known in by_origin.get(f"{mark} {place}", ())
        for line, row in known.rows.items()
        if line in values and says_rank(row.get("scale", ""))
    }
    shift = 0
    if own:
        first, last = min(own), max(own)
        if first != last and (own[first] > own[last]) != sheet.best_first:
            raise StudyError(
                f"{sheet.path}: it was imported before, in the opposite order. Empty its ratings "
                f"in {existing.table.path}, then import it again."
            )
        shift = int(own[first]) - ranks[first]
    elif lines:
        ranked = all(says_rank(existing.table.rows[line].get("scale", "")) for line in lines)
        if not (ranked and sheet.continues):
            kind = "a ranking" if ranked else "ratings"
            result.notes.append(
                f"The brand {quote(folder.name)} has {kind} already, which this sheet's order "
                'cannot join. Its drawings are unrated, with their ranks in "sheet rank".'
                + " If it is the next page of that ranking, import it with --continues."
                * ranked
            )
            return [{"sheet rank": str(rank)} for rank in ranks]
        earlier = [values[line] for line in lines]
        shift = int(min(earlier)) - count - 1 if sheet.best_first else int(max(earlier))
    if any(not says_rank(existing.table.rows[line].get("scale", "")) for line in values):
        result.notes.append(
            "The study has ordinary ratings too. Beside ranks, they count only within a brand."
        )
    return [{"rating": str(rank + shift), "scale": RANK_WITHIN_BRAND} for rank in ranks]
