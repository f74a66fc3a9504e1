"""An xlsx workbook's cells, as the text that a person sees in them."""

import io
import warnings
from pathlib import Path
from typing import Any

from openpyxl import load_workbook

from logo_embed.study.tables import limits


def read_sheets(path: Path, data: bytes) -> dict[str, list[list[str]]]:
    """Each visible sheet's rows, from row 1, by the sheet's name."""
    book = _load(data, results=False)
    sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    # Cells that don't give their places can span more than the file's bytes showed.
    spanned = sum(sheet.max_row * sheet.max_column for sheet in sheets)
    limits.require_within(path, spanned, limits.MAX_WORKBOOK_CELLS, "cells")
    formulas = [cell for sheet in sheets for row in sheet for cell in row if cell.data_type == "f"]
    if formulas:
        _replace_with_results(formulas, _load(data, results=True))
    return {sheet.title: _read_rows(sheet) for sheet in sheets}


def _load(data: bytes, *, results: bool) -> Any:
    with warnings.catch_warnings():
        # It warns of each feature that it would lose on saving, and we never save.
        warnings.filterwarnings("ignore", module="openpyxl")
        return load_workbook(io.BytesIO(data), data_only=results, keep_links=False)


def _replace_with_results(formulas: list[Any], results: Any) -> None:
    """A formula that was never calculated stays as it is, so that it cannot pass for empty."""
    for cell in formulas:
        result = results[cell.parent.title][cell.coordinate]
        if result.value is not None or result.data_type != "n":
            cell.value = result.value


def _read_rows(sheet: Any) -> list[list[str]]:
    rows = [[_as_text(cell) for cell in row] for row in sheet]
    # A value merged down a column stands for each of the rows beside it.
    for merged in sheet.merged_cells.ranges:
        top, column = merged.min_row - 1, merged.min_col - 1
        for row in rows[top : merged.max_row]:
            row[column] = rows[top][column]
    return rows


def _as_text(cell: Any) -> str:
    if cell.value is None:
        return ""
    # Under the format "000", the number 7 is participant 007.
    if type(cell.value) is int and set(cell.number_format) == {"0"}:
        return str(cell.value).zfill(len(cell.number_format))
    return str(cell.value)
