"""Which drawing a table means by a name: a path from any machine, a URL, or just a stem."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from urllib.parse import unquote, unquote_plus

from logo_embed.study.folders import Layout
from logo_embed.study.names import name_key

_PathParts = tuple[str, ...]

_URL = re.compile(r"[a-z][a-z0-9+]+://([^?#]*)", re.IGNORECASE)
_ABSOLUTE = re.compile(r"[/\\~]|[a-z][a-z0-9+]*:[/\\]", re.IGNORECASE)


class Matcher:
    """Finds drawings by the ends of their paths, in constant time a name.

    `names` are all that the table gives, which show where it keeps its brands' folders.
    """

    def __init__(self, layout: Layout, names: Sequence[str] = ()) -> None:
        self._layout, self._names = layout, names
        self._folders_given: dict[str, str] = {}

    def match(self, name: str, brand: str | None = None) -> list[str]:
        """The files that `name` could mean. `brand` chooses among several."""
        if name in self._layout.drawings:
            return [name]
        if url := _URL.match(name):
            # Amazon S3, where Mechanical Turk's pictures usually are, writes a space as "+".
            readings = (_split(decode(url[1])) for decode in (unquote, unquote_plus))
            matches = (self._match_parts(parts, brand, absolute=True) for parts in readings)
            return next(filter(None, matches), [])
        return self._match_parts(_split(name), brand, absolute=bool(_ABSOLUTE.match(name)))

    def _match_parts(self, parts: _PathParts, brand: str | None, *, absolute: bool) -> list[str]:
        for start in range(max(0, len(parts) - self._depth), len(parts)):
            foreign, ending = parts[:start], parts[start:]
            if ending not in self._endings:
                continue
            files = self._endings_by_brand.get((ending, brand)) or self._endings[ending]
            if not foreign or (len(ending) > 1 and self._is_place(ending[0])):
                return [] if foreign[-1:] == ("references",) else files
            # Beside crow/2.png, yak/1.png is a brand that the study lacks.
            among_brands = not absolute and foreign[:-1] in self._brand_holders
            if not among_brands and self._is_mere_storage(foreign, files[0]):
                return files
            break
        return []

    def _is_place(self, folder: str) -> bool:
        return folder == "drawings" or folder in self._layout.spellings

    def _is_mere_storage(self, folders: _PathParts, file: str) -> bool:
        """Whether folders that the study lacks can be ignored, as those of a web server can.

        They can't if they look like another brand's: crow/1.png is never pug/1.png.
        """
        if folders[-1] in (*self._layout.spellings, "references"):
            return False
        if folders[-2:-1] in (("drawings",), ("references",)):
            return False
        return self._folders_given.setdefault(file, folders[-1]) == folders[-1]

    @cached_property
    def _brand_holders(self) -> set[_PathParts]:
        paths = (parts for parts in map(_split, self._names) if len(parts) > 1)
        return {parts[:-2] for parts in paths if parts[-2] in self._layout.spellings}

    @cached_property
    def _endings(self) -> dict[_PathParts, list[str]]:
        endings = defaultdict(list)
        for file in self._layout.drawings:
            *folders, name = _split(file)
            for last in (name, name.rpartition(".")[0]):
                for start in range(len(folders) + 1):
                    endings[(*folders[start:], last)].append(file)
        return dict(endings)

    @cached_property
    def _endings_by_brand(self) -> dict[tuple[_PathParts, str | None], list[str]]:
        endings: dict[tuple[_PathParts, str | None], list[str]] = defaultdict(list)
        for ending, files in self._endings.items():
            for file in files if len(files) > 1 else ():
                endings[ending, self._layout.drawings[file]].append(file)
        return dict(endings)

    @cached_property
    def _depth(self) -> int:
        return max(map(len, self._endings), default=0)


def _split(path: str) -> _PathParts:
    parts = name_key(path).replace("\\", "/").split("/")
    return tuple(part.strip() for part in parts if part not in ("", "."))
