"""Which form a table has: a row a rating, a row a drawing with no ratings, or a row a rater."""

import re
from dataclasses import replace

from logo_embed.errors import StudyError
from logo_embed.study.folders import Layout
from logo_embed.study.names import quote
from logo_embed.study.records import Caution
from logo_embed.study.tables.columns import OWN_COLUMNS, ColumnNames
from logo_embed.study.tables.ratings import read_number
from logo_embed.study.tables.table import NoHeaderError, Table, TableFile, read_table
from logo_embed.study.tables.wide import read_wide_table

RATED, UNRATED = ("file", "rating"), ("file", "participant")
ANSWERED = "file", "drew"  # The header of answers.csv.

_LIKE_RATINGS = re.compile(
    r"rating|rater|judge|coder|similar|likeness|resembl|recogni[sz]ab"
    r"|^(mean[ _.]?|avg[ _.]?)?(score|grade|rank|mark|accuracy|quality)s?[ _.]?\d*$"
)


def read_any_form(
    file: TableFile, layout: Layout, columns: ColumnNames, problems: list[str]
) -> Table:
    """A line that cannot be used is added to `problems`. A file that cannot raises StudyError."""
    try:
        return read_by_rows(file, columns, problems)
    except NoHeaderError as error:
        if columns.patterns("file"):
            raise
        if table := read_wide_table(file, layout, columns, problems):
            return table
        raise NoHeaderError(
            f"{error} If each column is a drawing, put its file's name in the header."
        ) from None


def read_by_rows(file: TableFile, columns: ColumnNames, problems: list[str]) -> Table:
    """A table with a `file` column. It may say only who drew what, and such things as their age."""
    try:
        return read_table(file, RATED, problems, columns)
    except NoHeaderError as error:
        try:
            table = read_table(file, UNRATED, problems, columns)
        except NoHeaderError:
            raise error from None
    numeric = [
        column
        for column in table.columns
        if column not in OWN_COLUMNS
        and any(
            read_number(row[column]) is not None for row in table.rows.values() if column in row
        )
    ]
    for column in filter(_LIKE_RATINGS.search, numeric):
        raise StudyError(
            f'{file.path}: no column is named "rating", and {quote(column)} holds numbers. '
            'Give the ratings\' column as --column rating=NAME, or add an empty "rating".'
        )
    hint = " If one of these holds ratings, give it as --column rating=NAME." * bool(numeric)
    message = f'{file.path} has no "rating" column, so no drawing is rated.{hint}'
    return replace(table, cautions=(Caution(message=message, places=tuple(numeric)),))
