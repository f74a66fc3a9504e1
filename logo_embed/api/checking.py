"""`check`: what a study holds, and all that is wrong with it."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Unpack

from logo_embed.api.studies import PathLike, locate_study
from logo_embed.errors import StudyError
from logo_embed.pictures.framing import Framing
from logo_embed.study.framed import inspect_pictures, without_unused_colour
from logo_embed.study.reading import Reading, inspect_study
from logo_embed.study.records import Study


@dataclass(frozen=True, kw_only=True)
class Checked:
    """As much of a study as could be read. Its `notes` and `cautions` stop no command."""

    study: Study
    problems: tuple[str, ...]  # Each would stop a command.
    blank: tuple[str, ...] = ()  # The files with nothing on them.
    sheet: Path | None = None  # Where the sheet is, if one was drawn.

    @property
    def ok(self) -> bool:
        return not self.problems

    @property
    def ratings(self) -> dict[str, float]:
        """Each rated file's mean rating."""
        return {d.file: d.rating for d in self.study.drawings if d.file and d.rating is not None}


def check(
    *, data: PathLike | None = None, sheet: PathLike | None = None, **reading: Unpack[Reading]
) -> Checked:
    """Read a whole study, and return its problems where other functions would raise them.

    `sheet` is a PNG file in which to draw the pictures as a model will see them.
    """
    from logo_embed.report.check_sheet import check_sheet_path, write_sheet

    path = None if sheet is None else Path(sheet)
    with locate_study(data) as root:
        if path:
            check_sheet_path(path, root)
        try:
            study, problems = inspect_study(root, **reading)
        except StudyError as error:
            nothing = Study(root=root, brands=(), drawings=(), references=())
            return Checked(study=nothing, problems=(str(error),))
        framed = inspect_pictures(study, Framing(), problems)
    if path and framed.study.brands:
        write_sheet(without_unused_colour(framed), path)
    drawings = zip(framed.study.drawings, framed.blank, strict=True)
    # An unreadable drawing is still the study's, unless it is to be skipped.
    whole = replace(study, cautions=framed.study.cautions)
    return Checked(
        study=framed.study if study.skip_unreadable else whole,
        problems=tuple(problems),
        blank=tuple(drawing.file for drawing, empty in drawings if drawing.file and empty),
        sheet=path if framed.study.brands else None,
    )
