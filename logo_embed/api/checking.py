"""`check`: what a study holds, and all that is wrong with it."""

from dataclasses import replace
from pathlib import Path
from typing import Unpack

from logo_embed.errors import StudyError
from logo_embed.pictures.framing import Framing
from logo_embed.simulated.writing import study_folder
from logo_embed.study.framed import frame_copies, inspect_pictures, without_unused_colour
from logo_embed.study.lures_and_parts import inspect_lures_and_parts
from logo_embed.study.reading import PathLike, Reading, inspect_study, takes_reading
from logo_embed.study.records import Checked, Study

_CLEANED_SIDE = 352  # Twice what the likeness model sees.


@takes_reading
def check(
    *,
    data: PathLike | None = None,
    sheet: PathLike | None = None,
    cleaned: PathLike | None = None,
    **reading: Unpack[Reading],
) -> Checked:
    """Read a whole study, and return its problems where other functions would raise them.

    `sheet` is a PNG file in which to draw the pictures as a model will see them. `cleaned` is a
    folder in which to write each drawing so, larger, as <brand>/<stem>.png.
    """
    from logo_embed.likeness.notes import set_notes_aside
    from logo_embed.likeness.observing import judge_references
    from logo_embed.report.check_cleaned import plan_cleaned, write_cleaned
    from logo_embed.report.check_sheet import check_sheet_path, write_sheet

    path, folder = (None if each is None else Path(each) for each in (sheet, cleaned))
    with study_folder(data) as root:
        if path:
            check_sheet_path(path, root)
        try:
            study, problems = inspect_study(root, **reading)
        except StudyError as error:
            nothing = Study(root=root, brands=(), drawings=(), references=())
            return Checked(study=nothing, problems=(str(error),))
        files = plan_cleaned(folder, study) if folder else {}
        framing = Framing(side=_CLEANED_SIDE) if folder else Framing()
        framed = without_unused_colour(inspect_pictures(study, framing, problems))
        parts = inspect_lures_and_parts(study, framing, problems)
        frame_copies(framed, problems)
        flat = judge_references(study, colour=framed.framing.colour)
        if folder:
            set_notes_aside(framed)
            write_cleaned(framed, files)
        if path and framed.study.brands:
            write_sheet(framed, parts, path)
    drawings = zip(framed.study.drawings, framed.blank, strict=True)
    # An unreadable drawing is still the study's, unless it is to be skipped.
    whole = replace(framed.study, drawings=study.drawings, brands=study.brands)
    return Checked(
        study=framed.study if study.skip_unreadable else whole,
        problems=tuple(problems),
        blank=tuple(drawing.file for drawing, empty in drawings if drawing.file and empty),
        colour=framed.framing.colour,
        flat=flat,
        sheet=path if framed.study.brands else None,
        cleaned=folder if framed.study.drawings else None,
    )
