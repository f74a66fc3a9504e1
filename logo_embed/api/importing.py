"""`import`: add drawings to a study, new or existing, from wherever they were collected."""

from pathlib import Path

from logo_embed.api.studies import PathLike
from logo_embed.errors import StudyError, UsageError
from logo_embed.files import require_writable
from logo_embed.importers.entries import Imported
from logo_embed.importers.existing import ExistingStudy
from logo_embed.importers.merging import add_entries
from logo_embed.importers.scans import Pattern, read_scans
from logo_embed.importers.sheets import Sheet, read_sheet
from logo_embed.importers.trials import ExportColumns, read_trials
from logo_embed.study.names import name_key


def import_table(
    export: PathLike,
    *,
    picture_column: str,
    brand_column: str,
    participant_column: str | None = None,
    data: PathLike,
) -> Imported:
    """Add the pictures held as base64 in a CSV, JSON or JSON Lines file, or a folder of them."""
    columns = ExportColumns(
        picture=name_key(picture_column),
        brand=name_key(brand_column),
        participant=name_key(participant_column) if participant_column else None,
    )
    if (
        columns.picture in (columns.brand, columns.participant)
        or columns.brand == columns.participant
    ):
        raise UsageError("The picture, the brand and the participant each need their own column.")
    existing, result = _start(Path(export), Path(data))
    add_entries(existing, read_trials(Path(export), columns, existing, result), result)
    return result


def import_files(
    folder: PathLike,
    *,
    pattern: str,
    data: PathLike,
    brand: str | None = None,
    inside_box: bool = False,
) -> Imported:
    """Add the pictures under a folder, reading their brands and other fields from their names.

    `brand` is that of them all, for names that have none. `inside_box` keeps only what is inside
    each form's printed box.
    """
    if brand is not None:
        _require_name(brand)
    reader = Pattern(pattern, needs_brand=brand is None)
    existing, result = _start(Path(folder), Path(data))
    entries = read_scans(Path(folder), reader, existing, result, brand=brand, inside_box=inside_box)
    add_entries(existing, entries, result)
    return result


def import_sheet(
    picture: PathLike,
    *,
    rows: int,
    columns: int,
    brand: str,
    data: PathLike,
    crop: tuple[int, int, int, int] | None = None,
    count: int | None = None,
    best_first: bool = False,
    continues: bool = False,
) -> Imported:
    """Cut a contact sheet, ordered row by row from worst to best, into drawings and their ranks.

    `crop` is the left, top, right and bottom of the grid, in pixels. `count` is the number of
    drawings, if the last are blank. `continues` makes it the next page of the brand's ranking.
    """
    _require_name(brand)
    sheet = Sheet(
        path=Path(picture),
        brand=brand,
        rows=rows,
        columns=columns,
        crop=crop,
        count=count,
        best_first=best_first,
        continues=continues,
    )
    existing, result = _start(sheet.path, Path(data))
    add_entries(existing, read_sheet(sheet, existing, result), result)
    return result


def _start(source: Path, root: Path) -> tuple[ExistingStudy, Imported]:
    if not source.exists():
        raise StudyError(f"{source}: there is no such file or folder. Check its name.")
    require_writable(root)
    return ExistingStudy(root, source), Imported(root=root)


def _require_name(brand: str) -> None:
    if not name_key(brand):
        raise UsageError("--brand is empty. Give the brand's name.")
