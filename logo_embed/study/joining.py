"""A table's rows joined to the folders' files, to make one record a drawing."""

from collections import defaultdict

from logo_embed.errors import StudyError
from logo_embed.study.folders import Layout
from logo_embed.study.matching import Matcher
from logo_embed.study.names import quote
from logo_embed.study.ratings import is_missing, parse_ratings
from logo_embed.study.records import Drawing, Rating
from logo_embed.study.tables import Table

REQUIRED_COLUMNS = ("file", "rating")
_OWN_COLUMNS = {*REQUIRED_COLUMNS, "brand", "participant", "rater"}


def join(layout: Layout, table: Table, problems: list[str]) -> list[Drawing]:
    """A drawing for each file, in the table or not, and for each time that nothing was drawn."""
    values = parse_ratings(table, problems)
    matcher = Matcher(layout)
    lines_by_file: dict[str, list[int]] = {file: [] for file in layout.drawings}
    lines_by_blank: dict[tuple[str, str | int], list[int]] = defaultdict(list)
    for line, row in table.rows.items():
        try:
            file, brand = _identify(row, layout, matcher)
        except StudyError as error:
            problems.append(f"{table.locate(line)}: {error}")
            continue
        if file:
            lines_by_file[file].append(line)
        else:
            # With no file to go by, only raters' rows about a named participant are one attempt.
            attempt = row.get("participant", line) if "rater" in row else line
            lines_by_blank[brand, attempt].append(line)

    def merge(file: str | None, brand: str, lines: list[int]) -> Drawing:
        rows = {line: table.rows[line] for line in lines}
        return Drawing(
            file=file,
            brand=brand,
            participant=_agree_on_participant(table, lines, problems),
            ratings=tuple(
                Rating(value=values[line], rater=row.get("rater"))
                for line, row in rows.items()
                if line in values
            ),
            extras=_merge_extras(list(rows.values())),
        )

    return [
        *(merge(file, layout.drawings[file], lines) for file, lines in lines_by_file.items()),
        *(merge(None, brand, lines) for (brand, _), lines in lines_by_blank.items()),
    ]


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
        raise StudyError(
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


def _merge_extras(rows: list[dict[str, str]]) -> dict[str, str]:
    """Where raters' rows differ, as their comments would, every distinct value is kept."""
    values: dict[str, set[str]] = defaultdict(set)
    for row in rows:
        for column, value in row.items():
            if column not in _OWN_COLUMNS:
                values[column].add(value)
    return {column: "; ".join(sorted(distinct)) for column, distinct in values.items()}
