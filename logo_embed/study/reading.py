"""From a study's folder to its records. No picture is decoded here."""

import inspect
import os
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import wraps
from pathlib import Path
from typing import TypedDict, Unpack

from logo_embed.errors import StudyError
from logo_embed.study.answers import read_answers
from logo_embed.study.catching_up import ANSWERS, ANSWERS_FILE, catch_up
from logo_embed.study.copies import attribute_copies
from logo_embed.study.folders import check_references
from logo_embed.study.journal import Snapshot, take_snapshot
from logo_embed.study.named_pictures import list_named_pictures
from logo_embed.study.names import count_of
from logo_embed.study.problems import note_skipped, stop_on
from logo_embed.study.records import Answer, Caution, Drawing, Reference, Study
from logo_embed.study.scales import says_lower_is_better
from logo_embed.study.table_files import open_other_table
from logo_embed.study.tables.codes import Verdict
from logo_embed.study.tables.columns import ColumnMap, ColumnNames
from logo_embed.study.tables.forms import read_any_form
from logo_embed.study.tables.joining import Joined, join
from logo_embed.study.tables.limits import TableTooLargeError
from logo_embed.study.tables.ranks import judge_as_ratings, read_kind
from logo_embed.study.tables.screening import Codes, Missing, empty_codes, screen_ratings
from logo_embed.study.tables.table import NoHeaderError, Table, TableFile
from logo_embed.study.unread import search_for_pictures, search_for_tables, search_table

PathLike = str | os.PathLike[str]


_NEGATED = "Lower ratings are closer. {}, figures and tables have them negated."


class Reading(TypedDict, total=False):
    """How to read a study. Every function that takes `data` takes these keywords too."""

    ratings: PathLike | None  # A table to use in place of the study's own.
    columns: ColumnMap | None  # The table's names for our columns: {"rating": "rater*"}.
    lower_is_better: bool  # The closest drawing has the lowest rating, as with ranks.
    missing: Codes | None  # Ratings that mean no answer: [-99, 999]. With "none", all are real.
    skip_unreadable: bool  # Go on without unreadable and missing drawings, and list them.
    colour: bool | None  # Whether to grade colour. With None, the drawings decide.
    flat: bool | None  # Whether the references are flat graphics. With None, they are judged.


def takes_reading[**Given, Result](command: Callable[Given, Result]) -> Callable[Given, Result]:
    """Make a function with `**reading` refuse other keywords at once, as any function would."""
    known = inspect.signature(command).parameters.keys() | Reading.__optional_keys__

    @wraps(command)
    def checked(*arguments: Given.args, **keywords: Given.kwargs) -> Result:
        for name in sorted(keywords.keys() - (known - {"reading"})):
            raise TypeError(f"{command.__name__}() got an unexpected keyword argument {name!r}")
        return command(*arguments, **keywords)

    return checked


def read_study(root: Path, **reading: Unpack[Reading]) -> Study:
    """Read a study's folders and table. Raises StudyError, listing their problems."""
    study, problems = inspect_study(root, **reading)
    stop_on(problems)
    return study


@takes_reading
def inspect_study(root: Path, **reading: Unpack[Reading]) -> tuple[Study, list[str]]:
    """As much of a study as can be read, and one line for each problem with the rest.

    Raises StudyError only where the folders cannot be listed, or the table is over a limit.
    """
    given = reading.get("ratings")
    snapshot = take_snapshot(root, None if given is None else Path(given))
    layout, problems = snapshot.layout, list(snapshot.problems)
    lures, parts, copies = (list_named_pictures(layout, k) for k in ("lures", "parts", "copies"))
    misfiled = [*lures.misfiled, *parts.misfiled, *copies.misfiled]
    answers = _read_answers(root, snapshot, misfiled)
    cautions = [*snapshot.cautions, *search_for_pictures(root, layout)]
    cautions += [*lures.cautions, *parts.cautions, *copies.cautions]
    table, joined = _join_table(
        root, snapshot, reading, problems, cautions, answered=answers is not None
    )
    copied = [each for each in copies.pictures if not snapshot.received.is_erased(each.file)]
    if not layout.drawings:
        problems.append(
            f"{root}: the study has no drawings. Put them in {root / 'drawings' / '<brand>'}."
        )
    elif not any(drawing.file for drawing in joined.drawings):
        problems.append(f'{root}: the table excludes every drawing. Check its "exclude" column.')
    drawn = {drawing.brand for drawing in joined.drawings}
    check_references(layout, drawn, problems)
    references = [Reference(file=file, brand=brand) for file, brand in layout.references.items()]
    study = Study(
        root=root,
        table=snapshot.table.path if isinstance(snapshot.table, TableFile) else None,
        brands=tuple(sorted(drawn.union(layout.references.values()))),
        drawings=tuple(sorted(joined.drawings, key=_drawing_order)),
        references=tuple(sorted(references, key=lambda r: (r.brand, r.file))),
        lures=lures.pictures,
        parts=parts.pictures,
        copies=tuple(attribute_copies(copied, joined.drawings, joined.excluded)),
        answers=answers or (),
        misfiled=tuple(misfiled),
        excluded=tuple(sorted(joined.excluded, key=_drawing_order)),
        skip_unreadable=reading.get("skip_unreadable", False),
        colour=reading.get("colour"),
        flat=reading.get("flat"),
        notes=(*(table.notes if table else ()), *_note_exclusions(joined)),
        cautions=(*cautions, *_doubt_exclusions(joined)),
    )
    if joined.skipped:
        missing = list(dict.fromkeys(joined.skipped))
        study = note_skipped(study, missing, "the table names but the study lacks")
    return _settle_scale(study, table, joined, reading, problems) if table else study, problems


def _read_answers(root: Path, snapshot: Snapshot, problems: list[str]) -> tuple[Answer, ...] | None:
    """None if there is no answers.csv, or one that is there for some other purpose."""
    try:
        file = open_other_table(root, ANSWERS_FILE)
        file = catch_up(file, ANSWERS, snapshot.received, snapshot.layout).file
        return tuple(read_answers(file, snapshot.layout, problems)) if file.content else None
    except NoHeaderError:
        return None
    except StudyError as error:
        problems.append(str(error))
        return ()


def _join_table(
    root: Path,
    snapshot: Snapshot,
    reading: Reading,
    problems: list[str],
    cautions: list[Caution],
    *,
    answered: bool,
) -> tuple[Table | None, Joined]:
    columns, layout, file = ColumnNames(reading.get("columns")), snapshot.layout, snapshot.table
    try:
        if isinstance(file, StudyError):
            raise file
        if reading.get("ratings") is None:
            cautions += search_for_tables(
                root, file.path if file else None, problems, answered=answered
            )
        if file:
            table = read_any_form(file, layout, columns, problems)
            table = empty_codes(table, Missing.parse(reading.get("missing")))
            joined = join(
                layout,
                table,
                problems,
                lower_is_better=_is_reversed(table, reading),
                skip_missing=reading.get("skip_unreadable", False),
            )
            cautions += [*table.cautions, *search_table(table, layout, joined, problems)]
            return table, joined
        if reading.get("columns") or reading.get("lower_is_better"):
            raise StudyError(
                f"{root}: --column and --lower-is-better need a table, and there is no "
                "ratings.csv. Name yours with --ratings."
            )
    except TableTooLargeError:
        raise
    except StudyError as error:
        problems.append(str(error))
    drawings = [Drawing(file=file, brand=brand) for file, brand in layout.drawings.items()]
    return None, Joined(drawings=drawings)


def _is_reversed(table: Table, reading: Reading) -> bool:
    return reading.get("lower_is_better", False) or says_lower_is_better(table)


def _note_exclusions(joined: Joined) -> Iterator[str]:
    if joined.excluded:
        yield f"The table excludes {count_of(len(joined.excluded), 'drawing')}."


def _doubt_exclusions(joined: Joined) -> Iterator[Caution]:
    if names := tuple(dict.fromkeys(joined.excluded_unfound)):
        yield Caution(
            message=f"Excluded files ({len(names):,}) are not in the study. If a name is misspelt, "
            "correct it: its drawing still counts.",
            places=names,
        )


def _settle_scale(
    study: Study, table: Table, joined: Joined, reading: Reading, problems: list[str]
) -> Study:
    """Decide whether the ratings are ranks, and see that they are all on one scale.

    If any brand's ratings are ranks, no brand's can be set against another's.
    """
    lower_is_better = _is_reversed(table, reading)
    asked = reading.get("lower_is_better")
    cause = "With --lower-is-better" if asked else 'As the column "scale" says so'
    notes = [_NEGATED.format(cause)] if lower_is_better else []
    marked = joined.ranked_brands
    if marked and any(d.ratings and d.brand not in marked for d in study.drawings):
        notes.append(
            f"The ratings of {', '.join(sorted(marked))} are ranks, so every brand's "
            "ratings are compared within that brand only."
        )
    verdict = Verdict.FINE
    if not any(read_kind(table.rows[cell.line]) for cell in joined.cells):
        every = (*study.drawings, *study.excluded)
        verdict = judge_as_ratings(every, lower_is_better=lower_is_better)
    if inferred := verdict is Verdict.WRONG:
        notes.append(
            "The ratings count from 1 again in each brand, so they are taken as ranks."
            + ("" if lower_is_better else " If 1 is the closest, add --lower-is-better.")
            + ' If they are not ranks, add a column "scale" that says "rating".'
        )
    missing = Missing.parse(reading.get("missing"))
    cautions = screen_ratings(table, joined.cells, missing, problems, ranks=inferred)
    if verdict is Verdict.DOUBTFUL:
        message = (
            "Some brands' ratings could be ranks, but all are taken as ordinary ratings. Add a "
            'column "scale" that says "rank" or "rating".'
        )
        cautions.append(Caution(message=message))
    return replace(
        study,
        ranked=inferred or bool(marked),
        negated=lower_is_better,
        notes=(*study.notes, *notes),
        cautions=(*study.cautions, *cautions),
    )


def _drawing_order(drawing: Drawing) -> tuple[str, bool, str]:
    """Within a brand, those who drew nothing come last."""
    return drawing.brand, drawing.file is None, drawing.file or drawing.participant or ""
