"""What a study's folders hold: the files that a person put there, its brands, and its table."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from logo_embed.errors import StudyError
from logo_embed.study.names import name_key, quote, tidy

PICTURE_SUFFIXES = (
    *(".png", ".apng", ".jpg", ".jpeg", ".jpe", ".jfif", ".gif", ".bmp", ".tif", ".tiff"),
    *(".webp", ".avif", ".heic", ".heif", ".pbm", ".pgm", ".ppm", ".pnm", ".svg"),
    *(".jp2", ".j2k", ".ico"),
)
TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods", ".numbers")
NAMED_FOLDERS = ("lures", "parts", "copies", "private")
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


@dataclass(kw_only=True)
class Layout:
    """`drawings` and `references` map a file, relative to the study, to its brand."""

    drawings: dict[str, str] = field(default_factory=dict)
    references: dict[str, str] = field(default_factory=dict)
    references_folder: Path | None = None
    named_folders: list[Path] = field(default_factory=list)  # Those of NAMED_FOLDERS.
    spellings: dict[str, str] = field(default_factory=dict)

    def add_brand(self, name: str) -> str:
        """The brand that a name stands for, spelt as it was first met."""
        return self.spellings.setdefault(name_key(name), tidy(name))

    def find_brand(self, name: str) -> str | None:
        return self.spellings.get(name_key(name))


def read_layout(root: Path, problems: list[str]) -> Layout:
    """List a study's pictures by brand, adding to `problems` each file that has no place."""
    drawings, references = (find_entry(root, name) for name in ("drawings", "references"))
    layout = Layout(references_folder=references)
    if references:
        layout.named_folders = _find_named_folders(root, None if drawings else references)
    # Without drawings/, the study's own folders are the brands.
    holder = drawings or root
    for entry in list_folder(holder):
        path = holder / entry.name
        if path in (references, *layout.named_folders):
            continue
        if is_folder(entry):
            brand = layout.add_brand(entry.name)
            layout.drawings |= dict.fromkeys(_pictures_under(path, root), brand)
        elif is_picture(entry.name) or (drawings and not is_note(entry.name)):
            problems.append(
                f"{path}: the file is in no brand's folder. "
                f"Move it into {holder / '<brand>'}, or remove it."
            )
    if references:
        add_references(layout, references, root)
    return layout


def _find_named_folders(root: Path, references: Path | None) -> list[Path]:
    """lures/ and the like, but for one that is a brand's, because `references` has its logo."""
    logos = Layout()
    if references:
        add_references(logos, references, root)
    return [
        root / entry.name
        for entry in list_folder(root)
        if name_key(entry.name) in NAMED_FOLDERS
        and is_folder(entry)
        and not logos.find_brand(entry.name)
    ]


def check_references(layout: Layout, brands: set[str], problems: list[str]) -> None:
    """Where a study has references at all, each of `brands` needs one."""
    if layout.references_folder:
        problems.extend(
            f"{layout.references_folder}: the brand {quote(brand)} has no reference. "
            f"Add {brand}.png to this folder."
            for brand in sorted(brands - set(layout.references.values()))
        )


def find_table(root: Path) -> Path | None:
    """The study's own table: ratings.csv, in any letter case or with another table's extension."""
    tables = list_tables(root)
    # Excel gives tab-separated text this extension. Beside a table, it is just a note.
    tables = [path for path in tables if path.suffix.lower() != ".txt"] or tables
    if len(tables) > 1:
        raise StudyError(
            f"{root}: there are several tables of ratings ({', '.join(t.name for t in tables)}). "
            "Keep one, or choose with --ratings."
        )
    return tables[0] if tables else None


def list_tables(root: Path) -> list[Path]:
    return [root / entry.name for entry in list_folder(root) if is_ratings_table(entry.name)]


def is_ratings_table(name: str) -> bool:
    """Whether a study would take a file of this name for its table."""
    # Windows hides extensions, so people end up with "ratings.csv.xlsx".
    key = name_key(name)
    return key.startswith("ratings.") and key.endswith((*TABLE_SUFFIXES, ".txt"))


def find_entry(root: Path, name: str) -> Path | None:
    """The file or folder of that name, however it is spelt."""
    found = [entry.name for entry in list_folder(root) if name_key(entry.name) == name]
    if len(found) > 1:
        raise StudyError(f"{root}: it holds both {' and '.join(found)}. Merge them into {name}.")
    return root / found[0] if found else None


def add_references(layout: Layout, folder: Path, root: Path) -> None:
    for entry in list_folder(folder):
        path = folder / entry.name
        if is_folder(entry):
            brand = layout.add_brand(entry.name)
            layout.references |= dict.fromkeys(_pictures_under(path, root), brand)
        elif not is_note(entry.name):
            layout.references[f"{folder.name}/{entry.name}"] = layout.add_brand(path.stem)


def _pictures_under(folder: Path, root: Path) -> Iterator[str]:
    """Whatever is not a note may be a picture. Decoding it will tell."""
    prefix = folder.relative_to(root).as_posix()
    for file in walk(folder, above=(folder.parent.resolve(),)):
        if not is_note(file.rpartition("/")[2]):
            yield f"{prefix}/{file}"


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
            return sorted((e for e in entries if not is_litter(e.name)), key=lambda e: e.name)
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


def is_litter(name: str) -> bool:
    name = name.lower()
    # iCloud leaves ".a.png.icloud" in place of a picture that it has not downloaded.
    if name.endswith(".icloud") and is_picture(name.removesuffix(".icloud")):
        return False
    # "~$" starts Office's lock files; "Zone.Identifier" ends Windows's record of a download.
    return name in _LITTER_NAMES or name.startswith((".", "~$")) or name.endswith("zone.identifier")


def find_pictures(folder: Path) -> list[Path]:
    """Every file under a folder that is not a note, sorted. As in a study, decoding will tell."""
    return [folder / file for file in walk(folder) if not is_note(file.rpartition("/")[2])]
