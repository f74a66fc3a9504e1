"""Decide what each entry adds to a study: a file, a row, both or neither."""

import os
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from logo_embed.errors import StudyError
from logo_embed.study.framing import Framing, frame, is_blank
from logo_embed.study.importing.entries import RATING_COLUMNS, Entry, Imported, find_origin
from logo_embed.study.importing.holdings import Held, Holdings, Row
from logo_embed.study.importing.naming import as_cell, as_file_name
from logo_embed.study.importing.staging import Stage, staging
from logo_embed.study.names import fold, is_missing, quote
from logo_embed.study.pictures.reading import read_picture


def add_entries(holdings: Holdings, entries: Iterable[Entry], result: Imported) -> None:
    """Add all that is new and usable, or on any failure nothing. `result` gets the account."""
    with staging(holdings) as stage:
        adder = _Adder(holdings, stage, result)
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
    def __init__(self, holdings: Holdings, stage: Stage, result: Imported) -> None:
        self.renamed: dict[str, str] = {}
        self.outvoted = 0
        self._holdings, self._stage, self._result = holdings, stage, result
        self._attempts: dict[object, Held] = {}
        self._rows: set[object] = set()
        self._numbers: Counter[str] = Counter()
        # A table may name a drawing without its folder or extension, and that must stay enough.
        self._stems = {fold(Path(file).stem) for file in holdings.layout.drawings}
        self._named = {
            fold(name)
            for row in holdings.table.rows.values()
            if "/" not in (name := row.get("file", "")) and "\\" not in name
        }
        self._files = {fold(file.rpartition(".")[0]) for file in holdings.layout.drawings}

    def add(self, entry: Entry) -> None:
        fields = {as_cell(c): cell for c, v in entry.fields.items() if (cell := as_cell(v))}
        try:
            folder = self._holdings.find_folder(entry.brand)
            picture = None if entry.picture is None else self._stage.draft(entry.picture)
        except StudyError as error:
            self._result.unused.append(f"{entry.source}: {error}")
            return
        if fold(folder.name) != fold(entry.brand):
            self.renamed[entry.brand] = folder.name
        if picture:
            self._add_row(self._add_picture(entry, fields, folder, *picture), fields)
        else:
            self._add_forgetting(entry, fields, folder)

    def _add_picture(
        self, entry: Entry, fields: Row, folder: Path, draft: Path, pixels: np.ndarray
    ) -> Held:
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
            held = Held(file=self._choose_file(folder, name))
            self._stage.files[held.file] = draft
            self._result.added.append(held.file)
            self._result.blank += [held.file] * blank
            self._result.brands[folder.name] += 1
        self._attempts[attempt] = held
        self._holdings.asked.add((fold(folder.name), fields.get("participant")))
        return held

    def _require_same_cut(self, entry: Entry, held: Held, pixels: np.ndarray) -> None:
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
            self._numbers[key := fold(f"{place}/{stem}")] += 1
            free = stem if self._numbers[key] == 1 else f"{stem}-{self._numbers[key]}"
            file = f"{place}/{free}.{suffix}"
            bare = {fold(free), fold(f"{free}.{suffix}")}
            if not (
                fold(f"{place}/{free}") in self._files
                or (bare & self._named and fold(free) in self._stems)
                or os.path.lexists(self._holdings.root / file)
            ):
                self._files.add(fold(f"{place}/{free}"))
                return file

    def _add_row(self, held: Held, fields: Row) -> None:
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
        brand = fold(folder.name)
        if brand not in self._holdings.brands and folder.name not in self._result.brands:
            self._result.unused.append(
                f"{entry.source}: it holds no picture, and nobody else drew {quote(entry.brand)}. "
                "If that is a brand, add its reference and import again."
            )
        elif (brand, fields.get("participant")) not in self._holdings.asked:
            self._holdings.asked.add((brand, fields.get("participant")))
            self._stage.rows.append(fields | {"brand": folder.name})
            self._result.drew_nothing += 1


def _find_same(copies: list[Held], name: str, who: str | None, *, blank: bool) -> Held | None:
    """Among files of the same content, the one that is this attempt. Blanks look all alike."""
    stem = fold(Path(name).stem)
    for held in copies:
        own = fold(Path(held.file).stem)
        if own == stem or (own.rpartition("-")[0] == stem and held.participant in (None, who)):
            return held
    alike = (held for held in copies if who is None or held.participant in (None, who))
    return None if blank else next(alike, None)
