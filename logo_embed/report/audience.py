"""A page is for the client, who runs nothing. The terminal is for whoever runs the commands.

Both are given the same notes. So a note puts what is so in one sentence, and what to type in
another, which the page leaves out.
"""

import re
from collections.abc import Iterable
from itertools import pairwise

# An option, a command, a table's file, or a column.
_TECHNICAL = re.compile(r"(?<![\w-])--[a-z]+|`|\w\.csv\b|\bcolumns?\b|\b[a-z]+_[a-z_]+\b")
_BETWEEN_SENTENCES = re.compile(r"(?<=[.?!])\s+")
_QUOTED = re.compile('"[^"]*"')


def for_client(text: str, names: Iterable[str]) -> str:
    """The text without its technical sentences. The user's `names`, and quotations, never count."""
    theirs = [match.span() for match in _QUOTED.finditer(text)]
    for name in (name for name in names if name in text):
        theirs += [match.span() for match in re.finditer(re.escape(name), text)]

    def find(pattern: re.Pattern[str]) -> list[int]:
        spans = (match.span() for match in pattern.finditer(text))
        return [end for start, end in spans if not any(a <= start and end <= b for a, b in theirs)]

    technical = find(_TECHNICAL)
    sentences = pairwise([0, *find(_BETWEEN_SENTENCES), len(text)])
    return "".join(
        text[start:end]
        for start, end in sentences
        if not any(start < at <= end for at in technical)
    ).strip()
