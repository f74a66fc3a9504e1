"""Move what the pages have received into the study's tables."""

from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

from logo_embed.errors import StudyError, WriteError
from logo_embed.files import writing_to
from logo_embed.study.catching_up import (
    ANSWERS,
    ANSWERS_FILE,
    COPIES,
    COPIES_FILE,
    RATINGS,
    catch_up,
)
from logo_embed.study.folders import find_entry, read_layout
from logo_embed.study.journal import take_turn
from logo_embed.study.received import Inbox, Received
from logo_embed.study.table_files import (
    name_replacement,
    open_other_table,
    read_own_table,
    replace_table,
)
from logo_embed.study.tables.appending import has_own_header, read_sound_table


def update_tables(root: Path) -> bool:
    """Bring the tables up to date with what the pages have received, unless it is another's turn.

    Raises StudyError or WriteError to say why a table must wait.
    """
    reasons = list[str]()
    with writing_to(root), ExitStack() as stack:
        if not take_turn(root, stack):
            return False
        received, layout = Received.read(root), read_layout(root, [])
        tables = {
            RATINGS: partial(read_own_table, root),
            ANSWERS: partial(open_other_table, root, ANSWERS_FILE),
        }
        if copies := find_entry(root, "copies"):
            tables[COPIES] = partial(open_other_table, copies, COPIES_FILE)
        for sheet, read in tables.items():
            try:
                table = read()
                if (updated := catch_up(table, sheet, received, layout).file) != table:
                    stack.callback(name_replacement(table.path).unlink, missing_ok=True)
                    replace_table(table, updated, read)
                if new := [e for e in received.entries if e.task in sheet.tasks and not e.filed]:
                    with closing(Inbox(root)) as inbox:
                        inbox.mark_filed(new)
            except (StudyError, WriteError) as error:
                reasons.append(str(error))
    if reasons:
        raise StudyError(" ".join(reasons))
    return True


def require_appendable(root: Path, *, answers: bool = False) -> None:
    """Raise StudyError unless the study's table, and answers.csv, have headers that take rows."""
    table = read_own_table(root)
    if not has_own_header(table):
        read_sound_table(table)
    if answers:
        read_sound_table(open_other_table(root, ANSWERS_FILE), ANSWERS.header)
