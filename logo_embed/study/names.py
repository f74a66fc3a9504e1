"""People's text: when two spellings are one name, when a cell is empty, and how to show it."""

import re
import unicodedata

# Word processors and phones curl the apostrophe as it is typed.
_APOSTROPHES = str.maketrans(dict.fromkeys("\u2018\u2019\u02bc\u00b4`", "'"))
# What pasting from a web page brings along: spaces that don't break, and marks with no width.
_INVISIBLES = str.maketrans("\u00a0\u202f", "  ", "\u200b\u200e\u200f\u202a\u202c\u2060\ufeff")
# Spreadsheets in East Asian languages take the full-width signs too.
_FORMULA_SIGNS = tuple("=+-@\uff1d\uff0b\uff0d\uff20")
_UNWRITABLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_MISSING = {
    *("", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "#null!", "none"),
    *("-", "\u2013", "\u2014", "."),
}


def tidy(text: str) -> str:
    """Text as it looks, without the differences that no one can see.

    macOS stores "é" in a file's name as two characters, while a spreadsheet stores it as one.
    """
    if not text.isascii():
        text = unicodedata.normalize("NFC", text.translate(_INVISIBLES))
    return text.strip()


def as_cell(text: str) -> str:
    """Text that any table can hold: no control characters, and no halves of characters."""
    return tidy(_UNWRITABLE.sub("\ufffd", re.sub(r"\r\n?", "\n", text)))


def name_key(name: str) -> str:
    """A key that also ignores letter case, runs of spaces and the shape of apostrophes."""
    name = unicodedata.normalize("NFKC", tidy(name).translate(_APOSTROPHES))
    return " ".join(name.casefold().split())


def is_missing(text: str) -> bool:
    """Whether a cell is empty, or says so as R, pandas, Excel, SPSS or a typist would."""
    return text.lower() in _MISSING


def quote(value: str) -> str:
    """A value as a message shows it: in quotes, on one line, and not too long."""
    value = " ".join(value.split())
    return f'"{value}"' if len(value) <= 120 else f'"{value[:58]}...{value[-58:]}"'


def count_of(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def list_first(names: list[str], most: int) -> str:
    """As in "a, b, c, ...", where there are more than `most`."""
    return ", ".join(names[:most]) + ", ..." * (len(names) > most)


def as_spreadsheet_text(text: str) -> str:
    """A name for a CSV cell. One that a spreadsheet would run as a formula gets an apostrophe."""
    runs = text.startswith(("\t", "\r", "\n")) or text.lstrip().startswith(_FORMULA_SIGNS)
    return f"'{text}" if runs else text
