"""From a study's folder to its records. No picture is decoded here."""

from pathlib import Path

from logo_embed.errors import StudyError
from logo_embed.study.folders import Layout, check_references, find_table, read_layout
from logo_embed.study.joining import REQUIRED_COLUMNS, join
from logo_embed.study.records import Drawing, Reference, Study
from logo_embed.study.tables import read_table


def read_study(root: Path, *, ratings: Path | None = None) -> Study:
    """Read a study, taking its table from `ratings` if given.

    Raises StudyError with the first problem, and a count of the rest.
    """
    study, problems = inspect_study(root, ratings=ratings)
    if not problems:
        return study
    first, *rest = problems
    if rest:
        first += f" ({len(rest):,} more {'problem' if len(rest) == 1 else 'problems'} found.)"
    raise StudyError(first)


def inspect_study(root: Path, *, ratings: Path | None = None) -> tuple[Study, list[str]]:
    """As much of a study as can be read, and one line for each problem with the rest.

    Raises StudyError only where the folders themselves cannot be listed.
    """
    problems: list[str] = []
    layout = read_layout(root, problems)
    if not layout.drawings:
        problems.append(
            f"{root}: the study has no drawings. Put them in {root / 'drawings' / '<brand>'}."
        )
    drawings = _read_drawings(root, layout, ratings, problems)
    drawn = {drawing.brand for drawing in drawings}
    check_references(layout, drawn, problems)
    references = [Reference(file=file, brand=brand) for file, brand in layout.references.items()]
    study = Study(
        root=root,
        brands=tuple(sorted(drawn.union(layout.references.values()))),
        drawings=tuple(sorted(drawings, key=_drawing_order)),
        references=tuple(sorted(references, key=lambda r: (r.brand, r.file))),
    )
    return study, problems


def _read_drawings(
    root: Path, layout: Layout, ratings: Path | None, problems: list[str]
) -> list[Drawing]:
    try:
        if path := ratings or find_table(root):
            return join(layout, read_table(path, REQUIRED_COLUMNS, problems), problems)
    except StudyError as error:
        problems.append(str(error))
    return [Drawing(file=file, brand=brand) for file, brand in layout.drawings.items()]


def _drawing_order(drawing: Drawing) -> tuple[str, bool, str]:
    """Within a brand, those who drew nothing come last."""
    return drawing.brand, drawing.file is None, drawing.file or drawing.participant or ""
