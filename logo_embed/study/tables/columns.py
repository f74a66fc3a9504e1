"""Which of a table's columns are ours, whatever its header calls them."""

import re
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase

from logo_embed.errors import StudyError, UsageError
from logo_embed.study.names import name_key, quote

OWN_COLUMNS = ("file", "rating", "participant", "rater", "brand", "exclude", "scale")
RATER_PREFIX = "rating: "  # Starts the name of each column that holds one rater's ratings.

# From one of our names to the table's. `*` stands for any text, and `?` for any character.
ColumnMap = Mapping[str, str | Sequence[str]]

_EXCLUDE_SPELLINGS = tuple(
    word + mark + hint
    for hint in ("", " (y/n)", " (yes/no)", " y/n", " (0/1)", " (1/0)", " (true/false)")
    for word in ("exclude", "excluded", "exclusion", "exclusions")
    for mark in ("", "?")
)
_UNNAMED = re.compile(r"column \d+")


class ColumnNames:
    """Renames a header's columns as the user asked. Every name here is a `name_key`."""

    def __init__(self, given: ColumnMap | None = None) -> None:
        self._patterns: dict[str, list[str]] = {}
        for ours, theirs in (given or {}).items():
            if name_key(ours) not in OWN_COLUMNS:
                raise UsageError(
                    f"--column: {quote(ours)} is not one of {', '.join(OWN_COLUMNS)}. "
                    "Put our name first and the table's after it, as in rating=score."
                )
            patterns = [theirs] if isinstance(theirs, str) else theirs
            self._patterns.setdefault(name_key(ours), []).extend(map(name_key, patterns))

    @property
    def key(self) -> object:
        """The same for any two that rename alike."""
        return tuple((ours, *theirs) for ours, theirs in self._patterns.items())

    def patterns(self, ours: str) -> list[str]:
        """What the user calls one of our columns, if anything."""
        return self._patterns.get(ours, [])

    def describe(self, ours: str) -> str:
        """What the header should call one of our columns."""
        return " or ".join(map(quote, self._patterns.get(ours) or [ours]))

    def are_in(self, names: Sequence[str], required: Sequence[str]) -> bool:
        """Whether a line has a column of its own for each of `required`."""
        found = [
            {name for p in self._patterns.get(ours, [ours]) for name in self._find(ours, p, names)}
            for ours in required
        ]
        return all(found) and len(set().union(*found)) >= len(required)

    def have_use_for(self, name: str) -> bool:
        """Whether a column of this name would be more than an extra."""
        given = ((ours, p) for ours, patterns in self._patterns.items() for p in patterns)
        own = name in OWN_COLUMNS or name in _EXCLUDE_SPELLINGS
        return own or any(self._find(ours, pattern, [name]) for ours, pattern in given)

    def rename(self, names: Sequence[str], where: str) -> list[str]:
        """A header in our names. A column that loses its name to another stays, as an extra."""
        renamed: dict[str, str] = {}
        for ours in self._patterns:
            found = self._require(ours, names, where)
            for name in found:
                if name in renamed:
                    raise StudyError(
                        f"{where}: --column takes {quote(name)} twice. Give each column one use."
                    )
                renamed[name] = ours if len(found) == 1 else RATER_PREFIX + name
        if "exclude" not in self._patterns:
            spellings = [n for n in _EXCLUDE_SPELLINGS if n in names and n not in renamed]
            renamed |= dict.fromkeys(spellings[:1], "exclude")
        return [renamed.get(n, f"original {n}" if n in self._patterns else n) for n in names]

    def _require(self, ours: str, names: Sequence[str], where: str) -> list[str]:
        found: dict[str, None] = {}
        for pattern in self._patterns[ours]:
            if not (matches := self._find(ours, pattern, names)):
                raise StudyError(
                    f"{where}: no column is named {quote(pattern)}. Correct --column: the header "
                    f"has {quote(', '.join(filter(None, names)))}."
                )
            found |= dict.fromkeys(matches)
        if len(found) > 1 and ours != "rating":
            raise StudyError(
                f"{where}: {' and '.join(map(quote, found))} cannot all be {quote(ours)}. "
                "Name one column with --column."
            )
        return list(found)

    def _find(self, ours: str, pattern: str, names: Sequence[str]) -> list[str]:
        """A wildcard leaves alone the columns that have another use, as "rater" has."""
        if pattern in names or not {"*", "?"} & set(pattern):
            return [pattern] if pattern and pattern in names else []
        taken = {"", *OWN_COLUMNS, *_EXCLUDE_SPELLINGS} - {ours}
        taken.update(*(theirs for other, theirs in self._patterns.items() if other != ours))
        # Survey software puts brackets in its headers.
        pattern = pattern.replace("[", "[[]")
        return [name for name in names if name not in taken and fnmatchcase(name, pattern)]


def is_unnamed(column: str) -> bool:
    """Whether a column goes by its place, for want of a name in the header."""
    return bool(_UNNAMED.fullmatch(column))


def holds_ratings(column: str) -> bool:
    """Whether a renamed column is `rating`, or one rater's."""
    return column == "rating" or column.startswith(RATER_PREFIX)
