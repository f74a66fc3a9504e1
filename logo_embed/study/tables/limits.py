"""How large a table may be. Each limit is checked before the table is loaded."""

from pathlib import Path

from logo_embed.errors import StudyError

MAX_BYTES = 50_000_000
MAX_LINES = 1_000_000
MAX_TEXT_CELLS = 10_000_000
MAX_WORKBOOK_CELLS = 2_000_000


class TableTooLargeError(StudyError):
    """A table is over a limit. Nothing more of its study is read."""


def require_within(path: Path, amount: int, limit: int, unit: str) -> None:
    """Raise TableTooLargeError if `amount` is over `limit`. A unit that starts "MB" is of bytes."""
    if amount > limit:
        shown = limit // 10**6 if unit.startswith("MB") else limit
        raise TableTooLargeError(
            f"{path}: the table is over the limit of {shown:,} {unit}. Delete the rows and "
            "columns that are not needed, even empty ones, and save it as CSV."
        )
