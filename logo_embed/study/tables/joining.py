"""A table's rows joined to the folders' files, to make one record a drawing."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from logo_embed.errors import StudyError
from logo_embed.study.folders import Layout
from logo_embed.study.names import is_missing, name_key, quote
from logo_embed.study.records import Drawing, Rating
from logo_embed.study.tables.codes import looks_like_code
from logo_embed.study.tables.columns import OWN_COLUMNS, holds_ratings
from logo_embed.study.tables.matching import Matcher
from logo_embed.study.tables.ranks import Kind, find_ranked_brands, read_kind
from logo_embed.study.tables.ratings import Cell, read_exclusions, read_ratings
from logo_embed.study.tables.table import Table

# An attempt's key: (file, None, brand), or else (None, participant or line, brand).
_Attempt = tuple[str | None, str | int | None, str]

SUMMARY = re.compile(
    r"((sub|grand)[ -]?)?totals?|sum|mean|average|avg|median|count|overall|sd"
    r"|(zwischen)?summe|gesamt|mittelwert|moyenne|sous-total|promedio|tota(al|le)|gemiddelde"
)


@dataclass(frozen=True, kw_only=True)
class Joined:
    """A drawing for each file, in the table or not, and for each time that nothing was drawn."""

    drawings: list[Drawing]
    excluded: list[Drawing] = field(default_factory=list)
    cells: list[Cell] = field(default_factory=list)  # The ratings of `drawings`, as written.
    ranked_brands: set[str] = field(default_factory=set)
    # The names that fit no file, on lines that are excluded and on lines that were skipped.
    excluded_unfound: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)


class _NoSuchFileError(StudyError):
    pass


def join(
    layout: Layout,
    table: Table,
    problems: list[str],
    *,
    lower_is_better: bool = False,
    skip_missing: bool = False,
) -> Joined:
    """Give each drawing its lines. One that fits no drawing is added to `problems`."""
    excludes = read_exclusions(table, problems)
    kept = {line: row for line, row in table.rows.items() if not excludes.get(line)}
    cells = read_ratings(replace(table, rows=kept), problems)
    # Excluded rows are read too, so that ranks still count from 1 to n. They may hold words.
    dropped = replace(table, rows={line: table.rows[line] for line in table.rows.keys() - kept})
    ratings: dict[int, list[Rating]] = {}
    for line, _, value, rater in (*cells, *read_ratings(dropped, [])):
        rating = Rating(value=0 - value if lower_is_better else value, rater=rater)
        ratings.setdefault(line, []).append(rating)
    joined, matcher = Joined(drawings=[]), Matcher(layout, table.files)
    attempts: dict[_Attempt, list[int]] = {(f, None, b): [] for f, b in layout.drawings.items()}
    drawn: dict[int, str] = {}
    undrawn: dict[int, str] = {}
    for line, row in table.rows.items():
        try:
            file, brand = _identify(row, layout, matcher)
        except StudyError as error:
            if isinstance(error, _NoSuchFileError) and (skip_missing or excludes.get(line)):
                unfound = joined.excluded_unfound if excludes.get(line) else joined.skipped
                unfound.append(row["file"])
            else:
                problems.append(f"{table.locate(line)}: {error}")
            continue
        # With no file to go by, only raters' rows about a named participant are one attempt.
        who = None if file else row.get("participant", line) if "rater" in row else line
        attempts.setdefault((file, who, brand), []).append(line)
        (drawn if file else undrawn)[line] = brand

    subtotals = {line for line in find_subtotals(table, ratings, drawn, undrawn) if line in kept}
    problems.extend(
        f"{table.locate(line)}: {quote(', '.join(table.rows[line].values()))} has a brand and no "
        "file, and looks like a subtotal. Remove the line or, if someone drew nothing, name the "
        "participant and leave the rating empty."
        for line in sorted(subtotals)
    )
    rated: dict[int, str] = {}
    for (file, _, brand), lines in attempts.items():
        if subtotals.intersection(lines):
            continue
        drawing = Drawing(
            file=file,
            brand=brand,
            participant=_agree_on_participant(table, lines, problems),
            ratings=tuple(rating for line in lines for rating in ratings.get(line, ())),
            extras=_merge_extras([table.rows[line] for line in lines]),
        )
        if _agree_to_exclude(table, lines, excludes, problems):
            joined.excluded.append(drawing)
        else:
            joined.drawings.append(drawing)
            rated |= {line: brand for line in lines if line in ratings}
    ranked = find_ranked_brands(table, rated, problems, lower_is_better=lower_is_better)
    return replace(joined, cells=[c for c in cells if c.line in rated], ranked_brands=ranked)


def _identify(row: dict[str, str], layout: Layout, matcher: Matcher) -> tuple[str | None, str]:
    """A row's file, which is None where nothing was drawn, and its brand."""
    name, brand_name = row.get("file", ""), row.get("brand", "")
    brand = layout.find_brand(brand_name) if brand_name else None
    if brand is None and not is_missing(brand_name):
        raise StudyError(
            f"the brand {quote(brand_name)} has no folder and no reference. "
            "Correct its spelling, or add the brand to the study."
        )
    match matcher.match(name, brand):
        case [file] if brand in (None, layout.drawings[file]):
            return file, layout.drawings[file]
        case [file]:
            raise StudyError(
                f"the brand is {quote(brand_name)}, but the drawing is {file}. "
                "Correct the brand, or move the file."
            )
        case [first, second, *_]:
            raise StudyError(
                f"the file {quote(name)} could be {first} or {second}. Write its whole path."
            )
    if not is_missing(name):
        raise _NoSuchFileError(
            f"the file {quote(name)} is not among the study's drawings. "
            "Correct the name, add the file, or remove the line."
        )
    if brand is None:
        raise StudyError(
            f"{quote(', '.join(row.values()))} names no file. "
            "Add the file, or the brand if nothing was drawn, or remove the line."
        )
    return None, brand


def _agree_on_participant(table: Table, lines: list[int], problems: list[str]) -> str | None:
    first_lines: dict[str, int] = {}
    for line in lines:
        if participant := table.rows[line].get("participant"):
            first_lines.setdefault(participant, line)
    if len(first_lines) > 1:
        (first, first_line), (second, line), *_ = first_lines.items()
        problems.append(
            f"{table.locate(line)}: {quote(table.rows[line]['file'])} is by the participant "
            f"{quote(second)} here, but by {quote(first)} on line {first_line}. "
            'Correct one, or name the column "rater" if these people gave the ratings.'
        )
    return next(iter(first_lines), None)


def _agree_to_exclude(
    table: Table, lines: list[int], excludes: dict[int, bool], problems: list[str]
) -> bool:
    answers = {excludes[line]: line for line in reversed(lines) if line in excludes}
    if len(answers) > 1:
        problems.append(
            f"{table.locate(answers[True])}: the drawing is excluded here, but kept on line "
            f"{answers[False]}. Make them agree. To leave out one rating, empty it."
        )
    return True in answers


def _merge_extras(rows: list[dict[str, str]]) -> dict[str, str]:
    """Where raters' rows differ, as their comments would, every distinct value is kept."""
    values: dict[str, set[str]] = defaultdict(set)
    for row in rows:
        for column, value in row.items():
            own = read_kind(row) is Kind.RANK if column == "scale" else column in OWN_COLUMNS
            if not own and not holds_ratings(column):
                values[column].add(value)
    return {column: "; ".join(sorted(distinct)) for column, distinct in values.items()}


def find_subtotals(
    table: Table,
    ratings: Mapping[int, Sequence[Rating]],
    drawn: Mapping[int, str],
    undrawn: Mapping[int, str],
) -> Iterator[int]:
    """Those of the `undrawn` lines that sum up others. It and `drawn` map lines to brands.

    Unless a line is about someone who drew elsewhere, a label such as "Mean" gives it away. So
    does its rating, since nothing at all cannot be better than the worst drawing.
    """
    people = {table.rows[line].get("participant") for line in drawn} - {None}

    def values_on(line: int) -> Iterator[float]:
        """But for the likes of 999, which are reported as codes."""
        given = (rating.value for rating in ratings.get(line, ()))
        return (value for value in given if abs(value) < 99 or not looks_like_code(value))

    values: dict[str, list[float]] = defaultdict(list)
    for line, brand in drawn.items():
        values[brand].extend(values_on(line))
    worst = min((min(each) for each in values.values() if each), default=math.inf)
    sums = {brand: sum(each) for brand, each in values.items() if len(each) > 1}

    def is_summary(value: float, brand: str) -> bool:
        return value > worst or (0 != value != worst and math.isclose(value, sums.get(brand, 0)))

    for line, brand in undrawn.items():
        row = table.rows[line]
        if row.get("participant") not in people and (
            _is_labelled(row) or any(is_summary(value, brand) for value in values_on(line))
        ):
            yield line


def _is_labelled(row: Mapping[str, str]) -> bool:
    # With a participant named, only that cell can be a label: "average" elsewhere may be an answer.
    # A short one, such as "SD", may be initials.
    if participant := row.get("participant"):
        labels = [participant] if len(participant) > 3 else []
    else:
        labels = [text for column, text in row.items() if column != "brand"]
    brand = name_key(row["brand"])
    texts = (
        name_key(label).removeprefix(f"{brand} ").removesuffix(f" {brand}") for label in labels
    )
    return any(SUMMARY.fullmatch(text.strip(" :.")) for text in texts)
