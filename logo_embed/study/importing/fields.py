"""What an export's other columns become in a study's table."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from logo_embed.study.importing.entries import OWN_COLUMNS, set_aside
from logo_embed.study.importing.holdings import Row
from logo_embed.study.names import quote
from logo_embed.study.tables import columns as study_columns
from logo_embed.study.tables.exclusions import read_exclusions
from logo_embed.study.tables.ratings import parse_ratings
from logo_embed.study.tables.reading import Table
from logo_embed.study.tables.scales import says_rank

MAX_FIELD = 5_000  # A sketchpad's list of strokes would soon take the table over its limit.

_KEY = re.compile(r"key\d+")


@dataclass(frozen=True, kw_only=True)
class Columns:
    """Where an export keeps each thing, by folded name."""

    picture: str
    brand: str
    participant: str | None

    @property
    def named(self) -> list[str]:
        return list(filter(None, (self.picture, self.brand, self.participant)))


class Fields:
    """A column keeps its name, unless a study would take it for something that it is not."""

    def __init__(self, columns: Columns, rows: Sequence[Row]) -> None:
        self._columns = columns
        values = defaultdict(list)
        for row in rows:
            for column, value in row.items():
                values[column].append(value)
        self._names = {column: _choose_name(column, each) for column, each in values.items()}

    def keep(self, row: Row, notes: dict[str, None]) -> Row:
        """A row's fields for the table. What the user should know of them is added to `notes`."""
        fields = {}
        for column, value in row.items():
            name = self._names.get(column) or _choose_name(column, [value])
            if column == (self._columns.participant or "participant"):
                fields["participant"] = value[:MAX_FIELD]
            elif column in (self._columns.picture, self._columns.brand) or _KEY.fullmatch(column):
                continue
            elif len(value) > MAX_FIELD:
                notes[f"Values of {quote(column)} over {MAX_FIELD:,} characters are left out."] = (
                    None
                )
            else:
                fields[name] = value
                if name in ("rating", "exclude"):
                    notes[f"The column {quote(column)} is taken for the study's own."] = None
                elif name != column:
                    notes[f"The column {quote(column)} is kept as {quote(name)}."] = None
        return {column: value for column, value in fields.items() if value}


def _choose_name(column: str, values: list[str]) -> str:
    (name,) = study_columns.Columns().rename([column], "")
    problems: list[str] = []
    table = Table(path=Path(), rows={line: {name: value} for line, value in enumerate(values)})
    if name == "rating":
        parse_ratings(table, problems)
    elif name == "exclude":
        read_exclusions(table, problems)
    elif name in OWN_COLUMNS or study_columns.holds_ratings(name):
        return name if name == "scale" and all(map(says_rank, values)) else set_aside(column)
    return set_aside(column) if problems else name
