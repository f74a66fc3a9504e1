"""The files in lures/, parts/ and copies/: whose they are, and what each is called."""

import difflib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from logo_embed.errors import StudyError
from logo_embed.study.folders import Layout, is_folder, is_note, is_picture, list_folder, walk
from logo_embed.study.names import name_key, quote, tidy
from logo_embed.study.records import Caution, NamedPicture, caution_about

MOST_A_BRAND = {"lures": 20, "parts": 40}
LONE_LURE = "lure"  # The name of lures/<brand>.png.


@dataclass(frozen=True)
class Listed:
    pictures: tuple[NamedPicture, ...] = ()
    misfiled: tuple[str, ...] = ()  # A line for each file or folder that has no place.
    cautions: tuple[Caution, ...] = ()


def list_named_pictures(layout: Layout, kind: str) -> Listed:
    """What the study's folders of this `kind`, "lures", "parts" or "copies", hold."""
    folders = [folder for folder in layout.named_folders if name_key(folder.name) == kind]
    misfiled: list[str] = []
    pictures: list[NamedPicture] = []
    unrelated: list[str] = []
    for folder in folders:
        try:
            if _names_a_brand(folder, layout):
                pictures += _list_pictures(folder, layout, kind, misfiled)
            elif any(map(is_picture, walk(folder, above=(folder.parent.resolve(),)))):
                unrelated.append(folder.name)
        except StudyError as error:
            misfiled.append(str(error))
    pictures.sort(key=lambda picture: (picture.brand, picture.name, picture.file))
    if folders and kind in MOST_A_BRAND:
        misfiled += _find_clashes(folders[0].parent, pictures, kind)
    cautions = caution_about(
        f"Folders ({{}}) that name no brand with a reference are not read as {kind}. "
        f"If they hold {kind}, put each at {kind}/<brand>/<name>.png.",
        unrelated,
    )
    return Listed(tuple(pictures), tuple(misfiled), tuple(cautions))


def _names_a_brand(folder: Path, layout: Layout) -> bool:
    """Whether anything in it does, even misspelt. If not, it is there for some other purpose."""
    entries = list_folder(folder)
    names = [e.name if is_folder(e) else Path(e.name).stem for e in entries if not is_note(e.name)]
    return any(_suggest_brand(name, layout) for name in names)


def _suggest_brand(name: str, layout: Layout) -> str | None:
    brands = {name_key(brand): brand for brand in layout.references.values()}
    close = difflib.get_close_matches(name_key(name), brands, n=1, cutoff=0.8)
    return brands[close[0]] if close else None


def _list_pictures(
    folder: Path, layout: Layout, kind: str, misfiled: list[str]
) -> Iterator[NamedPicture]:
    for entry in list_folder(folder):
        path, prefix = folder / entry.name, f"{folder.name}/{entry.name}"
        if is_folder(entry):
            inside = map(PurePosixPath, walk(path, above=(folder.resolve(),)))
            names = {f"{prefix}/{f}": tidy(f.stem) for f in inside if not is_note(f.name)}
        else:
            names = {} if is_note(entry.name) else {prefix: LONE_LURE}
        if not names:
            continue
        written = entry.name if is_folder(entry) else path.stem
        brand = layout.find_brand(written)
        if not is_folder(entry) and (kind != "lures" or not brand):
            misfiled.append(
                f"{path}: the file is in no brand's folder. "
                f"Move it to {folder / '<brand>' / '<name>.png'}, or remove it."
            )
        elif brand and brand in layout.references.values():
            yield from (NamedPicture(file=f, brand=brand, name=name) for f, name in names.items())
        else:
            likely = _suggest_brand(written, layout)
            misfiled.append(
                f"{path}: no brand with a reference is called {quote(written)}. "
                f"Rename it {f'to {quote(likely)}' if likely else 'after its brand'}, or remove it."
            )


def _find_clashes(root: Path, pictures: list[NamedPicture], kind: str) -> Iterator[str]:
    """Names that results could not tell apart, and brands that have too many."""
    first: dict[tuple[str, str], str] = {}
    for picture in pictures:
        path, key = root / picture.file, name_key(picture.name)
        if not key:
            yield f"{path}: the file has no name to show in the results. Rename it."
        elif ";" in key:
            yield f'{path}: the name has a ";", which separates names in the results. Rename it.'
        elif (other := first.setdefault((picture.brand, key), picture.file)) != picture.file:
            yield f"{path}: {other} has the same name. Rename one of them, or remove it."
    for brand, count in Counter(picture.brand for picture in pictures).items():
        if count > MOST_A_BRAND[kind]:
            yield (
                f"{root / kind}: the brand {quote(brand)} has {count:,} {kind}, and the limit is "
                f"{MOST_A_BRAND[kind]}. Keep those that matter most."
            )
