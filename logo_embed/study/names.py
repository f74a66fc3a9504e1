"""When two spellings are one name."""

import unicodedata

# Word processors and phones curl the apostrophe as it is typed.
_APOSTROPHES = str.maketrans(dict.fromkeys("\u2018\u2019\u02bc\u00b4`", "'"))


def fold(name: str) -> str:
    """A key that ignores letter case, spacing, the shape of apostrophes and how accents are stored.

    macOS stores "é" in a file's name as two characters, while a spreadsheet stores it as one.
    """
    return " ".join(unicodedata.normalize("NFKC", name.translate(_APOSTROPHES)).casefold().split())


def quote(value: str) -> str:
    """A value as a message shows it: in quotes, on one line, and not too long."""
    value = " ".join(value.split())
    return f'"{value}"' if len(value) <= 120 else f'"{value[:58]}...{value[-58:]}"'
