"""Numbers and tables as text, and as CSV in which a spreadsheet runs nothing."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from logo_embed.metrics.jackknife import Estimate
from logo_embed.study.names import as_spreadsheet_text

_NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d+)?", re.ASCII)


def format_table(rows: Sequence[Sequence[str]], *, text_columns: int) -> str:
    """Align the first columns to the left, and the numbers after them to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join(
            cell.ljust(width) if place < text_columns else cell.rjust(width)
            for place, (cell, width) in enumerate(zip(row, widths, strict=True))
        )
        for row in rows
    )


def format_number(value: float | None, digits: int = 3) -> str:
    return "-" if value is None else f"{value:z.{digits}f}"


def format_interval(estimate: Estimate, digits: int = 2) -> str:
    """Its two ends, with more digits if they would otherwise look the same."""
    if estimate.low is None or estimate.high is None:
        return "no interval"
    digits = _fit_digits(estimate, digits)
    return f"{format_number(estimate.low, digits)} to {format_number(estimate.high, digits)}"


def format_value(estimate: Estimate, digits: int = 2) -> str:
    """With as many digits as its interval has, so that it never seems to lie outside it."""
    return format_number(estimate.value, _fit_digits(estimate, digits))


def _fit_digits(estimate: Estimate, digits: int) -> int:
    low, high = estimate.low, estimate.high
    if low is not None and high is not None:
        while low != high and round(low, digits) == round(high, digits):
            digits += 1
    return digits


def format_estimate(estimate: Estimate | None, digits: int = 2) -> str:
    if estimate is None:
        return "-"
    return f"{format_value(estimate, digits)} ({format_interval(estimate, digits)})"


def format_share(share: float) -> str:
    """A whole percentage, which is 0% or 100% only for none or all."""
    if 0 < share <= 0.005:
        return "0.5% or less"
    return "99.5% or more" if 0.995 <= share < 1 else f"{share:.0%}"


def choose_digits(values: np.ndarray) -> int:
    """Enough decimals to show a hundredth of the values' range, or finer."""
    return int(np.clip(np.ceil(1.7 - np.log10(np.ptp(values) or 1)), 0, 9))


def format_p(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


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
