"""From a table and what the pages have received to the table as it should be."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from logo_embed.errors import StudyError
from logo_embed.study.folders import Layout
from logo_embed.study.names import name_key
from logo_embed.study.received import Entry, Received, Task
from logo_embed.study.tables.appending import append_rows, drop_rows, read_sound_table
from logo_embed.study.tables.forms import ANSWERED, RATED, UNRATED
from logo_embed.study.tables.matching import Matcher
from logo_embed.study.tables.table import Row, TableFile, clean_cell

Spell = Callable[[str], str | None]  # From a file as it is written to the study's, if it has it.


class Sheet(NamedTuple):
    """A table that entries go into."""

    tasks: tuple[Task, ...]
    header: tuple[str, str]  # The columns that it must have.


RATINGS = Sheet(("drawing", "rating", "exclusion"), RATED)
ANSWERS, ANSWERS_FILE = Sheet(("answers",), ANSWERED), "answers.csv"
COPIES, COPIES_FILE = Sheet(("copy",), UNRATED), "seconds.csv"


class CaughtUp(NamedTuple):
    file: TableFile
    added: int = 0
    dropped: int = 0


def catch_up(file: TableFile, sheet: Sheet, received: Received, layout: Layout) -> CaughtUp:
    """The table without the rows that were taken back, and with those that it lacks.

    An entry whose picture or brand has left the study is not missed.
    """
    entries = [each for each in received.entries if each.task in sheet.tasks]
    if not (entries or received.retracted or received.erased):
        return CaughtUp(file)
    try:
        rows = read_sound_table(file, sheet.header).rows
    except StudyError:
        if entries:
            raise
        return CaughtUp(file)
    match = Matcher(layout).match if sheet != COPIES else lambda name: [clean_cell(name)]
    # Someone may have shortened a path, or moved the study to a disk that spells it otherwise.
    spell = cache(lambda name: found[0] if len(found := match(name)) == 1 else None)
    if dropped := _find_taken_back(rows, received):
        file = drop_rows(file, dropped)
    kept = [row for line, row in rows.items() if line not in dropped]
    lacking = [
        cells
        for task in sheet.tasks
        for cells in _find_lacking(task, [e for e in entries if e.task == task], kept, spell)
        if (spell(cells["file"]) if cells["file"] else layout.find_brand(cells["brand"]))
    ]
    if lacking:
        longer = append_rows(file, lacking, sheet.header).file
        file = replace(longer, waiting=file.waiting + len(lacking))
    return CaughtUp(file, len(lacking), len(dropped))


def _find_lacking(
    task: Task, entries: Sequence[Entry], rows: Sequence[Row], spell: Spell
) -> Iterator[Row]:
    """An entry that has been in the table is still there if only its names were changed."""

    def identify(row: Row) -> tuple[object, ...]:
        if not (file := row.get("file")):
            return row.get("participant"), name_key(row.get("brand", ""))
        if task in ("rating", "answers"):
            return spell(file), row.get("rater")
        return spell(file), task == "exclusion" and "exclude" in row

    def unname(row: Row) -> tuple[object, ...]:
        columns = {"rating": ["rating"], "answers": ["drew"]}.get(task, ["seconds", "order"])
        return spell(row.get("file", "")), *(row.get(column) for column in columns)

    if not entries:
        return
    wanted, found = [identify(each.cells) for each in entries], list(map(identify, rows))
    present, ours = set(found), set(wanted)
    renamed = Counter(unname(row) for row, key in zip(rows, found, strict=True) if key not in ours)
    for entry, key in zip(entries, wanted, strict=True):
        if key in present:
            continue
        if entry.filed and task != "exclusion" and renamed[unname(entry.cells)]:
            renamed[unname(entry.cells)] -= 1
        else:
            yield entry.cells


def _find_taken_back(rows: dict[int, Row], received: Received) -> set[int]:
    """The lines that were retracted, or are about someone who was erased."""

    def key(column: str, cell: str) -> str:
        cell = name_key(clean_cell(cell))
        return "/".join(cell.replace("\\", "/").split("/")[-2:]) if column == "file" else cell

    def handle(row: Row) -> str:
        return key("file", row.get("file", "")) or row.get("participant", "")

    by_handle: dict[str, list[Row]] = defaultdict(list)
    for cells in received.retracted:
        by_handle[handle(cells)].append(cells)
    return {
        line
        for line, row in (rows.items() if received.retracted or received.erased else ())
        if any(received.is_erased(row.get(c, "")) for c in ("file", "participant", "rater"))
        or any(
            all(key(c, row.get(c, "")) == key(c, cell) for c, cell in cells.items())
            for cells in by_handle.get(handle(row), ())
        )
    }
