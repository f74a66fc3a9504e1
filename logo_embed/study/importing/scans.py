"""A folder of picture files to entries."""

from collections.abc import Iterator
from pathlib import Path

from logo_embed.console import progress_bar
from logo_embed.errors import StudyError
from logo_embed.study.importing.boxes import cut_inside_box
from logo_embed.study.importing.cutting import open_whole
from logo_embed.study.importing.entries import Entry, Imported, digest, encode_cutting
from logo_embed.study.importing.holdings import Holdings
from logo_embed.study.importing.naming import as_file_name
from logo_embed.study.importing.patterns import Pattern
from logo_embed.study.listing import is_note, is_picture
from logo_embed.study.names import quote

MAX_BYTES = 1_000_000_000  # More than the largest picture takes, at 16 bits and uncompressed.


def read_scans(
    folder: Path,
    pattern: Pattern,
    holdings: Holdings,
    result: Imported,
    *,
    brand: str | None,
    inside_box: bool,
) -> Iterator[Entry]:
    """An entry for each picture under `folder` whose name fits. `brand` is that of them all."""
    doubts = []
    for file in progress_bar("Importing", _list_files(folder, holdings), delay=3):
        path = folder / file
        try:
            if not is_picture(file):
                raise StudyError(f"{path}: it is not a picture. Save it as PNG or JPEG.")
            if not (reading := pattern.read(file, holdings.brands)):
                raise StudyError(f"{path}: its name does not fit the pattern. Rename it.")
            picture = _read_picture(path, inside_box=inside_box)
        except StudyError as error:
            result.unused.append(str(error))
            continue
        fields, doubtful = reading
        if doubtful:
            parts = ", ".join(f"{column} {quote(value)}" for column, value in fields.items())
            doubts.append(f"{quote(file)} was read as {parts}")
        name = as_file_name(path.stem) + (".png" if inside_box else path.suffix)
        own = brand or fields.pop("brand")
        yield Entry(source=str(path), brand=own, name=name, picture=picture, fields=fields)
    if doubts:
        result.notes.append(
            f"Names that fit the pattern in more than one way: {len(doubts):,}. {doubts[0]}."
        )


def _list_files(folder: Path, holdings: Holdings) -> list[str]:
    files = [file for file in holdings.list_foreign(folder) if not is_note(Path(file).name)]
    if not files:
        raise StudyError(f"{folder}: the folder holds no pictures to add. Give one that does.")
    return files


def _read_picture(path: Path, *, inside_box: bool) -> bytes:
    try:
        if not path.is_file() or path.stat().st_size > MAX_BYTES:
            raise StudyError(f"{path}: it is not a file of up to 1 GB. Save a smaller copy.")
        content = path.read_bytes()
    except OSError as error:
        raise StudyError(f"{path}: {error.strerror}. Check its permissions.") from error
    if not inside_box:
        return content
    return encode_cutting(cut_inside_box(path, open_whole(path)), digest(content))
