"""`import`: add drawings to a study, new or existing, from wherever they were collected."""

from pathlib import Path

from logo_embed.api.studies import PathLike
from logo_embed.errors import StudyError, UsageError
from logo_embed.files import require_writable
from logo_embed.study.importing.adding import add_entries
from logo_embed.study.importing.entries import Imported
from logo_embed.study.importing.fields import Columns
from logo_embed.study.importing.holdings import Holdings
from logo_embed.study.importing.patterns import Pattern
from logo_embed.study.importing.scans import read_scans
from logo_embed.study.importing.sheets import Sheet, read_sheet
from logo_embed.study.importing.trials import read_trials
from logo_embed.study.names import fold


def import_table(
    export: PathLike,
    *,
    picture_column: str,
    brand_column: str,
    participant_column: str | None = None,
    data: PathLike,
) -> Imported:
    """Add the pictures held as base64 in a CSV, JSON or JSON Lines file, or a folder of them."""
    columns = Columns(
        picture=fold(picture_column),
        brand=fold(brand_column),
        participant=fold(participant_column) if participant_column else None,
    )
    if (
        columns.picture in (columns.brand, columns.participant)
        or columns.brand == columns.participant
    ):
        raise UsageError("The picture, the brand and the participant each need their own column.")
    holdings, result = _start(Path(export), Path(data))
    add_entries(holdings, read_trials(Path(export), columns, holdings, result), result)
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
    holdings, result = _start(Path(folder), Path(data))
    entries = read_scans(Path(folder), reader, holdings, result, brand=brand, inside_box=inside_box)
    add_entries(holdings, entries, result)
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
    holdings, result = _start(sheet.path, Path(data))
    add_entries(holdings, read_sheet(sheet, holdings, result), result)
    return result


def _start(source: Path, root: Path) -> tuple[Holdings, Imported]:
    if not source.exists():
        raise StudyError(f"{source}: there is no such file or folder. Check its name.")
    require_writable(root)
    return Holdings(root, source), Imported(root=root)


def _require_name(brand: str) -> None:
    if not fold(brand):
        raise UsageError("--brand is empty. Give the brand's name.")
