"""Decide what each entry adds to a study: a file, a row, both or neither."""

import io
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np

from logo_embed.errors import StudyError
from logo_embed.files import require_writable
from logo_embed.importers.entries import (
    RATING_COLUMNS,
    Entry,
    Imported,
    as_file_name,
    find_origins,
)
from logo_embed.importers.existing import ExistingDrawing, ExistingStudy
from logo_embed.importers.gps import drop_position
from logo_embed.importers.logs import drop_logs
from logo_embed.pictures.decoding import read_picture
from logo_embed.pictures.framing import Framing, frame, is_blank
from logo_embed.study.journal import Addition, adding_to
from logo_embed.study.names import as_cell, is_missing, list_first, name_key, quote
from logo_embed.study.tables.table import Row

_MOST_CAUSES = 20
_SAME_CUT = 0.3  # The most by which the ink of two such cuttings differs, as a share of it.


@dataclass(frozen=True, kw_only=True)
class _Draft:
    """An entry's picture as the study would hold it."""

    path: Path
    name: str
    content: bytes
    pixels: np.ndarray
    origins: list[str]


@contextmanager
def importing(source: Path, root: Path) -> Iterator[Merger]:
    """Add all that the block offers which is new and usable, or on any failure nothing."""
    if not source.exists():
        raise StudyError(f"{source}: there is no such file or folder. Check its name.")
    require_writable(root)
    with adding_to(root) as addition:
        merger = Merger(ExistingStudy(root, source), addition)
        yield merger
        merger.finish()


class Merger:
    """Turns entries into an addition to a study. `result` is the account of what became of them."""

    def __init__(self, existing: ExistingStudy, addition: Addition) -> None:
        self.existing, self.result = existing, Imported(root=existing.root)
        self._addition = addition
        self._renamed: dict[str, str] = {}
        self._outvoted = 0  # Ratings that differ from those that the study has.
        self._unrecorded: dict[str, Row] = {}  # By file, cells that its rows have no value for.
        self._attempts: dict[object, ExistingDrawing] = {}
        self._claimed: set[ExistingDrawing] = set()  # Each stands for one entry only.
        self._located = 0  # New pictures that had a GPS position.
        self._still_located: list[str] = []  # Files that the study has with one.
        self._rows: set[object] = set()
        self._numbers: Counter[str] = Counter()
        # A table may name a drawing by its bare stem. A new file must not make that ambiguous.
        self._stems = {name_key(Path(file).stem) for file in existing.layout.drawings}
        self._named = {
            name_key(name)
            for row in existing.table.rows.values()
            if "/" not in (name := row.get("file", "")) and "\\" not in name
        }
        self._files = {name_key(file.rpartition(".")[0]) for file in existing.layout.drawings}

    def add(self, entries: Iterable[Entry]) -> None:
        for entry in entries:
            self._add(entry)

    def finish(self) -> None:
        """Complete the account. Raises StudyError if no entry was usable."""
        result = self.result
        if not (result.added or result.present):
            rest = len(result.unused[_MOST_CAUSES:])
            causes = result.unused[:_MOST_CAUSES] + [f"And {rest:,} more."] * bool(rest)
            raise StudyError("\n".join(["Nothing could be imported.", *causes]))
        result.notes += [
            note for note in drop_logs(self._addition.rows) if note not in result.notes
        ]
        if count := self._located:
            result.notes.append(f"Photos whose GPS position was dropped: {count:,}.")
        if files := self._still_located:
            result.notes.append(
                f"Photos that the study already had with their GPS position: {len(files):,} "
                f"({list_first(files, 3)}). To drop it, delete them "
                "from the study and import again. Their rows stay."
            )
        result.notes += [
            f"The brand {quote(brand)} is called {quote(name)}, which a folder can be."
            for brand, name in self._renamed.items()
        ]
        if count := self._outvoted:
            result.notes.append(
                f"The study has other ratings for {count:,} of these drawings, and keeps them."
            )
        drop_logs(cells := list(self._unrecorded.values()))
        if columns := sorted(set(chain(*cells))):
            result.notes.append(
                "An import changes no row, so the table still has no "
                f"{list_first([*map(quote, columns)], 3)} for "
                f"{sum(map(bool, cells)):,} of these drawings. Add that in a spreadsheet."
            )

    def _add(self, entry: Entry) -> None:
        fields = {as_cell(c): cell for c, v in entry.fields.items() if (cell := as_cell(v))}
        try:
            folder = self.existing.find_folder(entry.brand)
            drafted = None if entry.picture is None else self._draft(entry, entry.picture)
        except StudyError as error:
            self.result.unused.append(f"{entry.source}: {error}")
            return
        if name_key(folder.name) != name_key(entry.brand):
            self._renamed[entry.brand] = folder.name
        if drafted:
            self._add_row(self._add_picture(entry, drafted, fields, folder), fields)
        else:
            self._add_nothing_drawn(entry, fields, folder)

    def _draft(self, entry: Entry, original: bytes) -> _Draft:
        """Write a picture out of sight, without its GPS position, and read it back."""
        path = self._addition.folder
        try:
            content, as_png = drop_position(path, original)
            pixels = read_picture(path := self._addition.draft(content))
        except StudyError as error:
            raise StudyError(entry.fault or str(error).removeprefix(f"{path}: ")) from error
        stem, _, suffix = entry.name.rpartition(".")
        # An earlier release kept the position, so a study may have either file.
        files = [content] if content == original else [content, original]
        return _Draft(
            path=path,
            name=f"{as_file_name(stem)}.{'png' if as_png else suffix}",
            content=content,
            pixels=pixels,
            origins=[origin for file in files for origin in find_origins(io.BytesIO(file))],
        )

    def _add_picture(
        self, entry: Entry, draft: _Draft, fields: Row, folder: Path
    ) -> ExistingDrawing:
        blank = bool(is_blank(frame(draft.pixels[None], Framing()))[0])
        # Rows that differ only in their rating are one drawing, if they say whose it is or who
        # rated it. Otherwise two empty canvases could be two people's.
        about = frozenset((c, v) for c, v in fields.items() if c not in RATING_COLUMNS)
        attempt = (folder, draft.origins[0], about)
        if attempt in self._attempts and fields.keys() & {"participant", "rater"}:
            self.result.present.append(self._attempts[attempt].file)
            return self._attempts[attempt]
        name, by_origin = draft.name, self.existing.by_origin(folder)
        copies = [
            k for origin in draft.origins for k in by_origin[origin] if k not in self._claimed
        ]
        if known := _find_same(
            copies, name, fields.get("participant"), blank=blank and not entry.unique
        ):
            self._compare(entry, known, draft)
            self._claimed.add(known)
            self.result.present.append(known.file)
        else:
            file = self._choose_file(folder, name)
            known = ExistingDrawing(file=file, rows=self.existing.orphans.get(file, {}))
            if fields.get("participant", known.participant) != known.participant:
                known.rows = {}  # They were of someone else's drawing, which had this name.
            self._addition.pictures[known.file] = draft.path
            self._located += draft.content != entry.picture
            self.result.added.append(known.file)
            self.result.blank += [known.file] * blank
            self.result.brands[folder.name] += 1
        self._attempts[attempt] = known
        self.existing.asked.add((name_key(folder.name), fields.get("participant")))
        return known

    def _compare(self, entry: Entry, known: ExistingDrawing, draft: _Draft) -> None:
        """Stop if the study's copy was cut in another way, and note if it has a GPS position."""
        path = self.existing.root / known.file
        if (stored := path.read_bytes()) == draft.content:
            return
        if stored == entry.picture:
            self._still_located.append(known.file)
        elif not _look_alike(read_picture(path), draft.pixels):
            raise StudyError(
                f"{entry.source}: it was imported before as {path}, cut in another way. Remove "
                "that import's drawings and their rows, or import into a new study."
            )

    def _choose_file(self, folder: Path, name: str) -> str:
        """The name as given, or else with the first number that makes it the only one."""
        stem, _, suffix = name.rpartition(".")
        place = folder.relative_to(self.existing.root).as_posix()
        while True:
            self._numbers[key := name_key(f"{place}/{stem}")] += 1
            free = stem if self._numbers[key] == 1 else f"{stem}-{self._numbers[key]}"
            file = f"{place}/{free}.{suffix}"
            bare = {name_key(free), name_key(f"{free}.{suffix}")}
            if not (
                name_key(f"{place}/{free}") in self._files
                or (bare & self._named and name_key(free) in self._stems)
                or os.path.lexists(self.existing.root / file)
            ):
                self._files.add(name_key(f"{place}/{free}"))
                return file

    def _add_row(self, known: ExistingDrawing, fields: Row) -> None:
        """Add a row, unless the table says who drew this and how this rater rated it."""
        rating, rater = fields.get("rating", ""), fields.get("rater")
        earlier = [row["rating"] for row in known.rated_rows if row.get("rater") == rater]
        if earlier and not is_missing(rating):
            self._outvoted += rating not in earlier
            rating = ""
        if known.participant:
            fields = fields | {"participant": known.participant}
        tells_more = not is_missing(rating) or ("participant" in fields and not known.participant)
        if (tells_more or not known.rows) and (known.file, rater, rating) not in self._rows:
            self._rows.add((known.file, rater, rating))
            self._addition.rows.append(fields | {"file": known.file, "rating": rating})
        elif known.rows:
            told = {*RATING_COLUMNS, *map(name_key, chain(*known.rows.values()))}
            self._unrecorded[known.file] = {c: fields[c] for c in fields if name_key(c) not in told}

    def _add_nothing_drawn(self, entry: Entry, fields: Row, folder: Path) -> None:
        brand = name_key(folder.name)
        if brand not in self.existing.brands and folder.name not in self.result.brands:
            self.result.unused.append(
                f"{entry.source}: it holds no picture, and nobody else drew {quote(entry.brand)}. "
                "If that is a brand, add its reference and import again."
            )
        elif (brand, fields.get("participant")) not in self.existing.asked:
            self.existing.asked.add((brand, fields.get("participant")))
            self._addition.rows.append(fields | {"brand": folder.name})
            self.result.drew_nothing += 1


def _find_same(
    copies: list[ExistingDrawing], name: str, who: str | None, *, blank: bool
) -> ExistingDrawing | None:
    """Among files of the same content, the one that is this attempt. Blanks look all alike."""
    stem = name_key(Path(name).stem)
    for known in copies:
        own = name_key(Path(known.file).stem)
        if own == stem or (own.rpartition("-")[0] == stem and known.participant in (None, who)):
            return known
    alike = (known for known in copies if who is None or known.participant in (None, who))
    return None if blank else next(alike, None)


def _look_alike(picture: np.ndarray, other: np.ndarray) -> bool:
    """Whether two cuttings show the same. Another release may have cut a pixel or two apart."""
    ink, other_ink = (255.0 - frame(each[None], Framing(side=24)) for each in (picture, other))
    return bool(np.linalg.norm(ink - other_ink) <= _SAME_CUT * np.linalg.norm(ink))
