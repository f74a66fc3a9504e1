"""The files under a folder that a person put there, and what kind each is."""

import os
from collections.abc import Iterator
from pathlib import Path

from logo_embed.errors import StudyError

PICTURE_SUFFIXES = (
    *(".png", ".apng", ".jpg", ".jpeg", ".jpe", ".jfif", ".gif", ".bmp", ".tif", ".tiff"),
    *(".webp", ".avif", ".heic", ".heif", ".pbm", ".pgm", ".ppm", ".pnm", ".svg"),
    *(".jp2", ".j2k", ".ico"),
)
TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods", ".numbers")
_NOTE_SUFFIXES = (
    *(".txt", ".md", ".rtf", ".log", ".json", ".yaml", ".yml", ".xml", ".xmp", ".aae"),
    ".npz",  # What `embed` writes, perhaps beside the pictures.
)
_NOTE_NAMES = {"readme", "license", "licence", "notes"}
_LITTER_NAMES = {
    *("__macosx", "icon\r", "@eadir"),
    *("ehthumbs_vista.db", "thumbs.db:encryptable", "picasa.ini"),
    *("thumbs.db", "ehthumbs.db", "desktop.ini", "$recycle.bin", "system volume information"),
}


def is_picture(name: str) -> bool:
    return name.lower().endswith(PICTURE_SUFFIXES)


def is_note(name: str) -> bool:
    """Whether a file holds words or data, and so cannot be a drawing in some other format."""
    name = name.lower()
    return name in _NOTE_NAMES or name.endswith(_NOTE_SUFFIXES + TABLE_SUFFIXES)


def list_folder(folder: Path) -> list[os.DirEntry[str]]:
    """A folder's entries by name, without hidden files and what macOS and Windows leave behind."""
    try:
        with os.scandir(folder) as entries:
            return sorted((e for e in entries if not _is_litter(e.name)), key=lambda e: e.name)
    except OSError as error:
        raise StudyError(
            f"{folder}: the folder cannot be opened ({error.strerror}). "
            "Check its name and its permissions."
        ) from error


def walk(folder: Path, above: tuple[Path, ...] = ()) -> Iterator[str]:
    """Every file under a folder, relative to it. Links are followed unless they lead back up."""
    real = Path(os.path.realpath(folder))
    if any(visited.is_relative_to(real) for visited in above):
        return
    for entry in list_folder(folder):
        if is_folder(entry):
            inside = walk(folder / entry.name, (*above, real))
            yield from (f"{entry.name}/{file}" for file in inside)
        else:
            yield entry.name


def is_folder(entry: os.DirEntry[str]) -> bool:
    # DirEntry.is_dir raises on a link to itself, where Path.is_dir says no.
    return Path(entry).is_dir() if entry.is_symlink() else entry.is_dir()


def _is_litter(name: str) -> bool:
    name = name.lower()
    # iCloud leaves ".a.png.icloud" in place of a picture that it has not downloaded.
    if name.endswith(".icloud") and is_picture(name.removesuffix(".icloud")):
        return False
    # "~$" starts Office's lock files; "Zone.Identifier" ends Windows's record of a download.
    return name in _LITTER_NAMES or name.startswith((".", "~$")) or name.endswith("zone.identifier")
