"""Read a folder of references that stands alone, outside any study."""

from pathlib import Path

import numpy as np

from logo_embed.errors import StudyError
from logo_embed.study.arrays import frame_study
from logo_embed.study.folders import Layout, add_references, find_folder
from logo_embed.study.framing import Framing
from logo_embed.study.records import Reference, Study


def read_logos(folder: Path, framing: Framing) -> tuple[np.ndarray, list[str]]:
    """The framed logos in a folder, or in its references/ if it is a study, and their brands."""
    folder = (find_folder(folder, "references") or folder).absolute()
    layout = Layout()
    # A study that has no references: its drawings must not be taken for one brand's logos.
    if not find_folder(folder, "drawings"):
        add_references(layout, folder, folder.parent)
    if not layout.references:
        raise StudyError(
            f"{folder}: the folder holds no logos. Put each there as <brand>.png, "
            "or its several versions in a folder <brand>."
        )
    for brand in set(layout.spellings.values()) - set(layout.references.values()):
        raise StudyError(f"{folder / brand}: the folder holds no logo. Add one, or remove it.")
    references = tuple(Reference(file=f, brand=brand) for f, brand in layout.references.items())
    study = Study(
        root=folder.parent,
        brands=tuple(layout.spellings.values()),
        drawings=(),
        references=references,
    )
    return frame_study(study, framing).references, [each.brand for each in references]
