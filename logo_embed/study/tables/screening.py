"""Ratings that are not on the study's scale: take out those that the user names, and find more."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Self

import numpy as np

from logo_embed.study.names import count_of, name_key, quote
from logo_embed.study.records import Caution
from logo_embed.study.tables.codes import Verdict, judge_values, looks_like_code
from logo_embed.study.tables.columns import holds_ratings
from logo_embed.study.tables.ranks import Kind, read_kind
from logo_embed.study.tables.rater_scales import judge_raters
from logo_embed.study.tables.ratings import Cell, read_number
from logo_embed.study.tables.table import Table

Codes = float | str | Iterable[float | str]

_NO_ANSWER = re.compile(
    r"(do not|don'?t) know|(can ?not|can'?t) (tell|say|judge|rate)|prefer not( to \w+)?"
    r"|no (answer|response|rating|opinion)|not (applicable|answered|rated|shown|seen)"
    r"|refused|skipped|missing|n/?a|dk"
)


@dataclass(frozen=True, kw_only=True)
class Missing:
    """What `--missing` says: numbers or words that mean no answer, and if all else is real."""

    codes: frozenset[float | str] = frozenset()
    rest_is_real: bool = False

    @classmethod
    def parse(cls, given: Codes | None) -> Self:
        listed = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
        keys = {_as_key(str(code)) for code in listed if code is not None}
        return cls(codes=frozenset(keys - {"none"}), rest_is_real="none" in keys)


def _as_key(text: str) -> float | str:
    return name_key(text) if (number := read_number(text)) is None else number


def empty_codes(table: Table, missing: Missing) -> Table:
    """The table without the ratings that are codes, and with a note that counts them."""
    if not missing.codes:
        return table
    as_key, columns = cache(_as_key), set(filter(holds_ratings, table.columns))
    rows, found = dict(table.rows), Counter[float | str]()
    for line, row in table.rows.items():
        if coded := [c for c in row if c in columns and as_key(row[c]) in missing.codes]:
            found.update(as_key(row[column]) for column in coded)
            rows[line] = {column: row[column] for column in row if column not in coded}
    notes = [
        f"{quote(code) if isinstance(code, str) else _show(code)} is taken for no answer, in "
        f"{count_of(count, 'cell')}."
        for code, count in found.items()
    ]
    return replace(table, rows=rows, notes=(*table.notes, *notes))


def screen_ratings(
    table: Table, cells: Sequence[Cell], missing: Missing, problems: list[str], *, ranks: bool
) -> list[Caution]:
    """What is plainly off the scale is added to `problems`. `ranks` is whether all cells are."""
    marked: dict[bool, list[Cell]] = {False: [], True: []}
    for cell in cells:
        marked[read_kind(table.rows[cell.line]) is Kind.RANK].append(cell)
    findings = [
        *_screen(table, marked[False], missing, ranks=ranks),
        *_screen(table, marked[True], missing, ranks=True),
    ]
    problems.extend(message for verdict, message in findings if verdict is Verdict.WRONG)
    return [Caution(message=text) for verdict, text in findings if verdict is Verdict.DOUBTFUL]


def _screen(
    table: Table, cells: list[Cell], missing: Missing, *, ranks: bool
) -> Iterator[tuple[Verdict, str]]:
    """Codes would make a rater's scale seem longer, and a longer scale's ratings seem strays."""
    verdicts = {} if missing.rest_is_real else _judge_cells(table, cells, ranks=ranks)
    wrong = {value for value, verdict in verdicts.items() if verdict is Verdict.WRONG}
    codes = set(filter(looks_like_code, wrong))
    if codes >= {-1, -2}:  # Perhaps one rater's scale runs from -3 to 3.
        codes -= {-1, -2, -3}
    raters = (
        [] if ranks else list(_screen_raters(table, [c for c in cells if c.value not in codes]))
    )
    yield from raters
    if any(verdict is Verdict.WRONG for verdict, _ in raters):
        verdicts = dict.fromkeys(codes, Verdict.WRONG)
    rest = [cell.value for cell in cells if cell.value not in verdicts]
    by_value: dict[float, list[Cell]] = defaultdict(list)
    for cell in cells:
        if cell.value in verdicts:
            by_value[cell.value].append(cell)
    for value, found in by_value.items():
        yield verdicts[value], _describe_value(table, found, rest, verdicts[value])


def _judge_cells(table: Table, cells: list[Cell], *, ranks: bool) -> dict[float, Verdict]:
    texts = {table.rows[cell.line][cell.column]: cell.value for cell in cells}
    labelled = {value for text, value in texts.items() if _says_no_answer(text)}
    verdicts = judge_values(cell.value for cell in cells if cell.value not in labelled)
    if ranks and 0 in texts.values():  # A ranking over several sheets counts down past zero.
        verdicts = {value: v for value, v in verdicts.items() if not -10 < value < 0}
    return verdicts | dict.fromkeys(labelled, Verdict.WRONG)


def _says_no_answer(text: str) -> bool:
    return bool(_NO_ANSWER.fullmatch(re.sub(r"^[\W\d]+|[\W\d]+$", "", name_key(text))))


def _describe_value(table: Table, found: list[Cell], rest: list[float], verdict: Verdict) -> str:
    labelled = [cell for cell in found if _says_no_answer(table.rows[cell.line][cell.column])]
    first, code = (labelled or found)[0], _show(found[0].value)
    more = f", here and in {count_of(len(found) - 1, 'more cell')}," if found[1:] else ""
    seems = "looks like" if verdict is Verdict.WRONG else "may be"
    slip = "" if labelled or looks_like_code(first.value) else "a slip or "
    others = f" The other ratings run {_show_range(rest)}." if rest else ""
    return (
        f"{table.locate(first.line, first.column)}: the rating "
        f"{quote(table.rows[first.line][first.column])}{table.under(first.column)}{more} {seems} "
        f'{slip}a code for "no answer".{others} If it is a code, add --missing {code}. If every '
        "value is a real rating, add --missing none."
    )


def _screen_raters(table: Table, cells: list[Cell]) -> Iterator[tuple[Verdict, str]]:
    by_rater: dict[str | None, list[Cell]] = defaultdict(list)
    for cell in cells:
        by_rater[cell.rater].append(cell)
    values = {rater: np.array([c.value for c in own]) for rater, own in by_rater.items()}
    if not (verdicts := judge_raters(values)):
        return
    others = [cell.value for cell in cells if cell.rater not in verdicts]
    rest = [rater for rater in by_rater if rater not in verdicts]
    whose = f"those of {quote(rest[0])}" if len(rest) == 1 and rest[0] else "the others'"
    scales = {name_key(table.rows[cell.line].get("scale", "")) for cell in cells}
    vouched = len(scales) == 1 and "" not in scales
    for rater, verdict in verdicts.items():
        highest = max(by_rater[rater], key=lambda cell: cell.value)
        who = f"the rater {quote(rater)}" if rater else "the unnamed rater"
        stops = verdict is Verdict.WRONG and not vouched
        yield (
            Verdict.WRONG if stops else Verdict.DOUBTFUL,
            f"{table.locate(highest.line, highest.column)}: {who} {'seems to' if stops else 'may'} "
            f"have used another scale, with ratings {_show_range(values[rater].tolist())}"
            + (f" where {whose} run {_show_range(others)}" if others else "")
            + ". If so, convert the ratings to one scale, or remove that rater's."
            + ' If the scale is the same, name it on every row in a "scale" column.' * stops,
        )


def _show(value: float) -> str:
    return f"{value:z.15g}"


def _show_range(values: Sequence[float]) -> str:
    return f"from {min(values):z.6g} to {max(values):z.6g}"
