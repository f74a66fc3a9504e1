"""A study's drawings as the grader sees them, one file each."""

from collections import Counter
from pathlib import Path, PurePosixPath

from PIL import Image

from logo_embed.files import require_writable, writing_to
from logo_embed.report.check_sheet import MARK, save_marked
from logo_embed.study.framed import FramedStudy
from logo_embed.study.outputs import require_outside_studies, require_replaceable
from logo_embed.study.records import Study


def plan_cleaned(folder: Path, study: Study) -> dict[str, Path]:
    """Where each drawing's file goes: <brand>/<stem>.png, with a number where stems repeat.

    Raises UsageError if one would replace a file that is not ours, or become part of a study.
    """
    require_outside_studies(folder, study.root, study.table)
    require_writable(folder)
    paths, seen = {}, Counter[tuple[str, str]]()
    for file, brand in ((each.file, each.brand) for each in study.drawings if each.file):
        name = stem = PurePosixPath(file).stem
        while seen[brand, name.casefold()]:
            seen[brand, stem.casefold()] += 1
            name = f"{stem} ({seen[brand, stem.casefold()]})"
        seen[brand, name.casefold()] += 1
        paths[file] = folder / brand / f"{name}.png"
    for parent in {path.parent for path in paths.values()}:
        require_outside_studies(parent, study.root, study.table)
    for path in paths.values():
        require_replaceable(path, MARK, "--cleaned")
    return paths


def write_cleaned(framed: FramedStudy, paths: dict[str, Path]) -> None:
    """Write the drawings that could be read, and remove any earlier picture of the others."""
    rows = {drawing.file: row for row, drawing in enumerate(framed.study.drawings)}
    for file, path in paths.items():
        with writing_to(path):
            if file in rows:
                path.parent.mkdir(parents=True, exist_ok=True)
                save_marked(Image.fromarray(framed.pictures[rows[file]]), path)
            else:
                path.unlink(missing_ok=True)
