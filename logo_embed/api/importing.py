"""`import`: add drawings to a study, new or existing, from wherever they were collected."""

from pathlib import Path

from logo_embed.importers.entries import Imported, require_brand_name
from logo_embed.importers.merging import importing
from logo_embed.importers.nesting import ExportColumns
from logo_embed.importers.pages import PageChoice
from logo_embed.importers.patterns import Pattern
from logo_embed.importers.scans import Scans, read_scans
from logo_embed.importers.sheets import Sheet, read_sheet
from logo_embed.importers.trials import read_trials
from logo_embed.study.reading import PathLike


def import_table(
    export: PathLike,
    *,
    picture_column: str,
    brand_column: str,
    participant_column: str | None = None,
    data: PathLike,
) -> Imported:
    """Add the pictures held in a CSV, JSON or JSON Lines file, or in a folder or zip of them."""
    columns = ExportColumns.by_name(picture_column, brand_column, participant_column)
    with importing(Path(export), Path(data)) as merger:
        merger.add(read_trials(Path(export), columns, merger.existing, merger.result))
    return merger.result


def import_files(
    folder: PathLike,
    *,
    pattern: str,
    data: PathLike,
    brand: str | None = None,
    pages: str | None = None,
    inside_box: bool = False,
) -> Imported:
    """Add the pictures in a folder, a zip or one file, reading their fields from their names.

    Each page of a PDF or a TIFF is a drawing, or those of `pages`, such as "2-5" or "odd". `brand`
    is that of them all, for names that have none. `inside_box` keeps only what is inside each
    form's printed box.
    """
    if brand is not None:
        require_brand_name(brand)
    scans = Scans(
        source=Path(folder),
        pattern=Pattern(pattern, needs_brand=brand is None),
        brand=brand,
        pages=PageChoice(pages),
        inside_box=inside_box,
    )
    with importing(scans.source, Path(data)) as merger:
        merger.add(read_scans(scans, merger.existing, merger.result))
    return merger.result


def import_sheet(
    picture: PathLike,
    *,
    rows: int,
    columns: int,
    brand: str,
    data: PathLike,
    page: int | None = None,
    crop: tuple[int, int, int, int] | None = None,
    count: int | None = None,
    best_first: bool = False,
    continues: bool = False,
) -> Imported:
    """Cut a contact sheet, ordered row by row from worst to best, into drawings and their ranks.

    `crop` is the left, top, right and bottom of the grid, in pixels. `count` is the number of
    drawings, if the last are blank. `continues` makes it the next page of the brand's ranking.
    `page` chooses one of a PDF or a TIFF.
    """
    require_brand_name(brand)
    sheet = Sheet(
        path=Path(picture),
        page=page,
        brand=brand,
        rows=rows,
        columns=columns,
        crop=crop,
        count=count,
        best_first=best_first,
        continues=continues,
    )
    with importing(sheet.path, Path(data)) as merger:
        merger.add(read_sheet(sheet, merger.existing, merger.result))
    return merger.result
