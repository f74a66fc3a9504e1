"""What a study holds before an import, and where new drawings belong in it."""

import os
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from logo_embed.errors import StudyError
from logo_embed.importers.entries import as_file_name, find_origins
from logo_embed.study.folders import NAMED_FOLDERS, is_folder, list_folder, walk
from logo_embed.study.journal import take_snapshot
from logo_embed.study.names import is_missing, name_key, quote
from logo_embed.study.table_files import new_table
from logo_embed.study.tables.appending import read_sound_table
from logo_embed.study.tables.matching import Matcher
from logo_embed.study.tables.table import Row


@dataclass(kw_only=True, eq=False)
class ExistingDrawing:
    """A drawing of the study, with its rows of the table, by line."""

    file: str
    rows: dict[int, Row] = field(default_factory=dict)

    @property
    def participant(self) -> str | None:
        return next(
            (row["participant"] for row in self.rows.values() if "participant" in row), None
        )

    @property
    def rated_rows(self) -> list[Row]:
        return [row for row in self.rows.values() if not is_missing(row.get("rating", ""))]


class ExistingStudy:
    """A study as it stands. It need not be complete. Brands go by their `name_key`."""

    def __init__(self, root: Path, source: Path) -> None:
        self.root = root
        snapshot = take_snapshot(root)
        if isinstance(snapshot.table, StudyError):
            raise snapshot.table
        self.layout = snapshot.layout
        self.holder = self._find_holder(source)
        folders = filter(is_folder, list_folder(self.holder)) if self.holder.exists() else ()
        self._folders = {name_key(entry.name): entry.name for entry in folders}
        self._references = {name_key(brand): brand for brand in self.layout.references.values()}
        self.brands = {*self._folders, *self._references}

        self.table = read_sound_table(snapshot.table or new_table(root))
        self.drawings: dict[str, list[ExistingDrawing]] = defaultdict(list)
        self.lines: dict[str, list[int]] = defaultdict(list)  # Of the table.
        self.asked: set[tuple[str, str | None]] = set()  # Brands, with their participants.
        self.orphans: dict[str, dict[int, Row]] = defaultdict(dict)  # Rows, by their missing file.
        self._join()
        self._origins: dict[str, dict[str, list[ExistingDrawing]]] = {}

    def find_folder(self, brand: str) -> Path:
        """A brand's folder, under the spelling that the study has for it, if it has one."""
        name = brand if name_key(brand) in self.brands else as_file_name(brand)
        name = self._references.get(name_key(name), name)
        key, beside = name_key(name), self.holder == self.root and self.layout.references_folder
        if beside and key in NAMED_FOLDERS and key not in self._references:
            raise StudyError(
                f"the brand {quote(brand)} would be taken for the study's own {key}/. "
                f"Add its logo as references/{name}.png first."
            )
        folder = self.holder / self._folders.setdefault(key, name)
        if Path(os.path.realpath(folder)).parent != Path(os.path.realpath(self.holder)):
            raise StudyError(
                f"the folder of the brand {quote(brand)}, {folder}, is a link that leads "
                "elsewhere. Put a real folder in its place."
            )
        return folder

    def by_origin(self, folder: Path) -> dict[str, list[ExistingDrawing]]:
        """A brand's drawings, by each of their `find_origins`."""
        brand = name_key(folder.name)
        if brand not in self._origins:
            self._origins[brand] = defaultdict(list)
            for known in self.drawings[brand]:
                if (self.root / known.file).is_file():
                    with (self.root / known.file).open("rb") as stream:
                        for origin in find_origins(stream):
                            self._origins[brand][origin].append(known)
        return self._origins[brand]

    def list_foreign(self, folder: Path) -> list[str]:
        """The files under a folder, but for the study's own, should it lie within."""
        own = {self.root.resolve() / f for f in (*self.layout.drawings, *self.layout.references)}
        own.add(self.root.resolve() / self.table.path.name)
        for named in self.layout.named_folders:
            own.update(self.root.resolve() / named.name / file for file in walk(named))
        real = folder.resolve()
        return [file for file in walk(folder) if real / file not in own]

    def _find_holder(self, source: Path) -> Path:
        """The folder of the brands' folders: drawings/, unless the study is plain class folders."""
        for entry in list_folder(self.root):
            if name_key(entry.name) == "drawings":
                return self.root / entry.name
        # The scans may be waiting in what is to become the study. They are not a brand.
        waiting = source.resolve()
        for top in {file.partition("/")[0] for file in self.layout.drawings}:
            folder = (self.root / top).resolve()
            if not (waiting.is_relative_to(folder) or folder.is_relative_to(waiting)):
                return self.root
        self.layout.drawings.clear()
        return self.root / "drawings"

    def _join(self) -> None:
        known = {file: ExistingDrawing(file=file) for file in self.layout.drawings}
        for file, brand in self.layout.drawings.items():
            self.drawings[name_key(brand)].append(known[file])
        matcher = Matcher(self.layout, self.table.files)
        for line, row in self.table.rows.items():
            brand = row.get("brand", "")
            match matcher.match(row.get("file", ""), self.layout.find_brand(brand)):
                case [file]:
                    known[file].rows[line] = row
                    brand = self.layout.drawings[file]
                case []:
                    self.orphans[row.get("file", "")][line] = row
            self.lines[name_key(brand)].append(line)
            self.asked.add((name_key(brand), row.get("participant")))
