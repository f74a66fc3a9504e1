"""Decide what each entry adds to a study: a file, a row, both or neither."""

import os
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from logo_embed.errors import StudyError
from logo_embed.importers.entries import (
    RATING_COLUMNS,
    Entry,
    Imported,
    as_cell,
    as_file_name,
    find_origin,
)
from logo_embed.importers.existing import ExistingDrawing, ExistingStudy, Row
from logo_embed.importers.staging import Stage, staging
from logo_embed.pictures.decoding import read_picture
from logo_embed.pictures.framing import Framing, frame, is_blank
from logo_embed.study.names import is_missing, name_key, quote


def add_entries(existing: ExistingStudy, entries: Iterable[Entry], result: Imported) -> None:
    """Add all that is new and usable, or on any failure nothing. `result` gets the account."""
    with staging(existing) as stage:
        adder = _Adder(existing, stage, result)
        for entry in entries:
            adder.add(entry)
        if not (result.added or result.present):
            raise StudyError("\n".join(["Nothing could be imported.", *result.unused]))
    result.notes += [
        f"The brand {quote(brand)} is called {quote(name)}, which a folder can be."
        for brand, name in adder.renamed.items()
    ]
    if adder.outvoted:
        result.notes.append(
            f"The study has other ratings for {adder.outvoted:,} of these drawings, and keeps them."
        )


class _Adder:
    def __init__(self, existing: ExistingStudy, stage: Stage, result: Imported) -> None:
        self.renamed: dict[str, str] = {}
        self.outvoted = 0
        self._holdings, self._stage, self._result = existing, stage, result
        self._attempts: dict[object, ExistingDrawing] = {}
        self._rows: set[object] = set()
        self._numbers: Counter[str] = Counter()
        # A table may name a drawing without its folder or extension, and that must stay enough.
        self._stems = {name_key(Path(file).stem) for file in existing.layout.drawings}
        self._named = {
            name_key(name)
            for row in existing.table.rows.values()
            if "/" not in (name := row.get("file", "")) and "\\" not in name
        }
        self._files = {name_key(file.rpartition(".")[0]) for file in existing.layout.drawings}

    def add(self, entry: Entry) -> None:
        fields = {as_cell(c): cell for c, v in entry.fields.items() if (cell := as_cell(v))}
        try:
            folder = self._holdings.find_folder(entry.brand)
            picture = None if entry.picture is None else self._stage.draft(entry.picture)
        except StudyError as error:
            self._result.unused.append(f"{entry.source}: {error}")
            return
        if name_key(folder.name) != name_key(entry.brand):
            self.renamed[entry.brand] = folder.name
        if picture:
            self._add_row(self._add_picture(entry, fields, folder, *picture), fields)
        else:
            self._add_forgetting(entry, fields, folder)

    def _add_picture(
        self, entry: Entry, fields: Row, folder: Path, draft: Path, pixels: np.ndarray
    ) -> ExistingDrawing:
        origin, blank = find_origin(draft), bool(is_blank(frame(pixels[None], Framing()))[0])
        # Rows that differ only in their rating are one drawing, if they say whose it is or who
        # rated it. Otherwise two empty canvases could be two people's.
        about = frozenset((c, v) for c, v in fields.items() if c not in RATING_COLUMNS)
        attempt = (folder, origin, about)
        if attempt in self._attempts and fields.keys() & {"participant", "rater"}:
            self._result.present.append(self._attempts[attempt].file)
            return self._attempts[attempt]
        name = as_file_name(entry.name)
        copies = self._holdings.by_origin(folder)[origin]
        if held := _find_same(
            copies, name, fields.get("participant"), blank=blank and not entry.unique
        ):
            self._require_same_cut(entry, held, pixels)
            copies.remove(held)
            self._result.present.append(held.file)
        else:
            held = ExistingDrawing(file=self._choose_file(folder, name))
            self._stage.files[held.file] = draft
            self._result.added.append(held.file)
            self._result.blank += [held.file] * blank
            self._result.brands[folder.name] += 1
        self._attempts[attempt] = held
        self._holdings.asked.add((name_key(folder.name), fields.get("participant")))
        return held

    def _require_same_cut(self, entry: Entry, held: ExistingDrawing, pixels: np.ndarray) -> None:
        path = self._holdings.root / held.file
        if path.read_bytes() != entry.picture and not np.array_equal(read_picture(path), pixels):
            raise StudyError(
                f"{entry.source}: it was imported before as {path}, cut in another way. Remove "
                "that import's drawings and their rows, or import into a new study."
            )

    def _choose_file(self, folder: Path, name: str) -> str:
        """The name as given, or else with the first number that makes it the only one."""
        stem, _, suffix = name.rpartition(".")
        place = folder.relative_to(self._holdings.root).as_posix()
        while True:
            self._numbers[key := name_key(f"{place}/{stem}")] += 1
            free = stem if self._numbers[key] == 1 else f"{stem}-{self._numbers[key]}"
            file = f"{place}/{free}.{suffix}"
            bare = {name_key(free), name_key(f"{free}.{suffix}")}
            if not (
                name_key(f"{place}/{free}") in self._files
                or (bare & self._named and name_key(free) in self._stems)
                or os.path.lexists(self._holdings.root / file)
            ):
                self._files.add(name_key(f"{place}/{free}"))
                return file

    def _add_row(self, held: ExistingDrawing, fields: Row) -> None:
        """Add a row, unless the table says who drew this and how this rater rated it."""
        rating, rater = fields.get("rating", ""), fields.get("rater")
        earlier = [row["rating"] for row in held.rated_rows if row.get("rater") == rater]
        if earlier and not is_missing(rating):
            self.outvoted += rating not in earlier
            rating = ""
        if held.participant:
            fields = fields | {"participant": held.participant}
        tells_more = not is_missing(rating) or ("participant" in fields and not held.participant)
        if (tells_more or not held.rows) and (held.file, rater, rating) not in self._rows:
            self._rows.add((held.file, rater, rating))
            self._stage.rows.append(fields | {"file": held.file, "rating": rating})

    def _add_forgetting(self, entry: Entry, fields: Row, folder: Path) -> None:
        brand = name_key(folder.name)
        if brand not in self._holdings.brands and folder.name not in self._result.brands:
            self._result.unused.append(
                f"{entry.source}: it holds no picture, and nobody else drew {quote(entry.brand)}. "
                "If that is a brand, add its reference and import again."
            )
        elif (brand, fields.get("participant")) not in self._holdings.asked:
            self._holdings.asked.add((brand, fields.get("participant")))
            self._stage.rows.append(fields | {"brand": folder.name})
            self._result.drew_nothing += 1


def _find_same(
    copies: list[ExistingDrawing], name: str, who: str | None, *, blank: bool
) -> ExistingDrawing | None:
    """Among files of the same content, the one that is this attempt. Blanks look all alike."""
    stem = name_key(Path(name).stem)
    for held in copies:
        own = name_key(Path(held.file).stem)
        if own == stem or (own.rpartition("-")[0] == stem and held.participant in (None, who)):
            return held
    alike = (held for held in copies if who is None or held.participant in (None, who))
    return None if blank else next(alike, None)
