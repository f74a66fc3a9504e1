"""Rows as CSV that R reads as it is, and in which a spreadsheet runs nothing."""

import csv
import io
import re
from collections.abc import Iterable, Mapping

import numpy as np

from logo_embed.files import as_spreadsheet_text

_NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d+)?", re.ASCII)


def format_csv(rows: Iterable[Mapping[str, object]], simulated: bool) -> str:
    """The first row's keys are the header. Simulated results get a last column that says so."""
    text = io.StringIO()
    writer = csv.writer(text)
    for place, row in enumerate(rows):
        cells = {**row, "simulated": True} if simulated else row
        if place == 0:
            writer.writerow(map(_format_cell, cells))
        writer.writerow(map(_format_cell, cells.values()))
    return text.getvalue()


def _format_cell(value: object) -> str:
    match value:
        case None:
            return ""
        case bool() | np.bool_():
            return "TRUE" if value else "FALSE"
        case str() if not _NUMBER.fullmatch(value):
            return as_spreadsheet_text(value)
        case _:
            return str(value)
