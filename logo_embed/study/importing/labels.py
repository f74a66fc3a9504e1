"""Brands and participants that an export gives only as paths."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path, PureWindowsPath

from logo_embed.errors import StudyError
from logo_embed.study.listing import is_picture
from logo_embed.study.names import fold, quote

_ANY_PICTURE = ("logo", "image", "img", "picture", "stimulus", "reference")
_ANY_EXPORT = ("data", "result", "results", "export", "trials", "output")
_JATOS_RUN = re.compile(r"study_result_\d+")


class BrandReader:
    """Experiments often name a brand by its stimulus: "img/acme.png", or "img/acme/logo.png"."""

    def __init__(self, known: Collection[str]) -> None:
        self._known = known  # Folded.
        self._guessed: dict[str, dict[str, str]] = defaultdict(dict)

    def read(self, value: str) -> str:
        if value in ("NA", "null", "undefined") or not fold(value):
            return ""
        if not is_picture(value):
            return value
        path = PureWindowsPath(value)
        stem, folder = path.stem, path.parent.name
        if fold(stem) in self._known:
            return stem
        if folder and (fold(folder) in self._known or fold(stem) in _ANY_PICTURE):
            return folder
        self._guessed[fold(stem)].setdefault(fold(folder), value)
        return stem

    def require_no_doubt(self, source: Path) -> None:
        """Raise StudyError if pictures of one name, in two folders, were read as one brand."""
        for paths in self._guessed.values():
            if len(paths) > 1:
                first, second, *_ = map(quote, paths.values())
                raise StudyError(
                    f"{source}: {first} and {second} could be one brand or two. Put each brand's "
                    "logo in the study, as references/<brand>.png, and import again."
                )


def name_exports(source: Path, paths: Sequence[Path]) -> dict[Path, str]:
    """Whose each export is: its name or, where that tells nobody apart, its folder."""
    alike = len(paths) > 1 and len({path.stem for path in paths}) == 1
    names = {}
    for path in paths:
        folders = path.relative_to(source).parts[:-1]
        by_folder = "/".join(folders) if alike or fold(path.stem) in _ANY_EXPORT else ""
        # JATOS gives a participant one such folder, and within it one for each component.
        runs = filter(_JATOS_RUN.fullmatch, path.absolute().parts)
        names[path] = next(runs, by_folder or path.stem)
    return names
