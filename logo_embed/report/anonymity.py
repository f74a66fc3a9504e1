"""Keep whatever names a person off the pages, which are made to be shared."""

import re
from collections import defaultdict
from dataclasses import replace

from logo_embed.analysis.columns import MAX_GROUPS, extra_columns, sort_into_groups
from logo_embed.analysis.groups import GroupComparison
from logo_embed.study.names import quote
from logo_embed.study.problems import without_skipped_files
from logo_embed.study.records import Study

_WITHHELD = "[withheld]"
_SHORTEST_NAME = 4  # A participant "1" or a rater "A" may be a count or a condition too.
_SHORTEST_CODE = 5  # Digits. A year has four.

_IDENTIFIER = re.compile(
    r"""
      [0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}    # A UUID.
    | (?<![^\W_])(?:
        [0-9a-f]{16,}                                         # Prolific.
      | A(?=[A-Z]*\d)[0-9A-Z]{10,}                            # Mechanical Turk.
      | R_[0-9A-Za-z]{15,}                                    # Qualtrics.
      | (?=[^\W_]{10})[A-Za-z]*(?:\d+[A-Za-z]+){3,}\d*        # Other random codes.
      | \d{1,3}(?:\.\d{1,3}){3}                               # An IP address.
    )(?![^\W_])
    | (?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+                # An email address.
    | (?<![^\s"])(?:~?/[^\s/"]+/|[A-Za-z]:[\\/]|\\\\)[^\s"]*  # A full path.
    """,
    re.VERBOSE,
)
# A column's name, in lower case and with only its letters.
_PERSONAL_COLUMN = re.compile(
    "(participant|subject|subj|respondent|worker|turker|mturk|prolific|sona|student|user|person"
    "|rater|judge|coder|experimenter|first|last|full|sur|file)(p?id|name|code|number|no)"
    "|participant|subject|respondent|worker|user|person|rater|judge|coder|experimenter"
    "|p?id|name|initials|email|phone|ip|ipaddress|path"
)


class Anonymiser:
    """Knows a study's files and people, and which of its extra columns tell who someone is."""

    def __init__(self, study: Study) -> None:
        drawings = (*study.drawings, *study.excluded)
        files = {d.file for d in drawings if d.file}.union(study.skipped)
        people = {d.participant for d in drawings} | {r.rater for d in drawings for r in d.ratings}
        self._study = study
        self._names = {*filter(None, people), *files, *(f.rpartition("/")[2] for f in files)}
        self._names -= {"", *study.brands}
        self._personal: set[str] = set()
        self._quoted: set[str] = set()  # Those columns' values, as a sentence quotes them.
        for column in extra_columns(study):
            _, groups, _, banded = sort_into_groups(study, column)
            if len(groups) <= MAX_GROUPS and (
                _PERSONAL_COLUMN.fullmatch(re.sub("[^a-z]", "", column.lower()))
                or (self._numbers_people(column) if banded else self._names_people(column, groups))
            ):
                self._personal.add(column)
                self._quoted.update(map(quote, groups))

    def hides(self, column: str) -> bool:
        return column in self._personal

    def may_name_someone(self, text: str) -> bool:
        """Whether the user's own name for something holds a person's, or an identifier."""
        words = {text, *re.split(r"[\W_]+", text)}
        return self.redact(text) != text or any(
            len(name) >= _SHORTEST_NAME for name in words & self._names
        )

    def rename_groups(self, comparison: GroupComparison) -> GroupComparison:
        """Groups that would name people are numbered instead, as the rows of groups.csv are."""
        column = _IDENTIFIER.sub(_WITHHELD, comparison.column)
        if not self.hides(comparison.column):
            return replace(comparison, column=column)
        alias = {score.group: f"Group {n}" for n, score in enumerate(comparison.groups, 1)}
        return replace(
            comparison,
            column=column,
            groups=tuple(replace(score, group=alias[score.group]) for score in comparison.groups),
            contrasts=tuple(
                replace(each, group=alias[each.group], baseline=alias[each.baseline])
                for each in comparison.contrasts
            ),
        )

    def redact(self, note: str) -> str:
        """A sentence that was written for the terminal, without the files and people in it."""
        note = without_skipped_files(note)
        for quoted in self._quoted:
            note = note.replace(quoted, _WITHHELD)
        for name in sorted((n for n in self._names if n in note), key=len, reverse=True):
            note = note.replace(quote(name), _WITHHELD)
            # Outside quotes, a plain word or number is more likely the sentence's own.
            if len(name) >= _SHORTEST_NAME and not (name.isalpha() or name.isdigit()):
                note = note.replace(name, _WITHHELD)
        return _IDENTIFIER.sub(_WITHHELD, note)

    def _names_people(self, column: str, groups: list[str]) -> bool:
        """By the look of a value, or because each of its groups is one person."""
        words = {word for group in groups for word in (group, *re.split(r"[\W_]+", group))}
        return (
            any(map(_IDENTIFIER.search, groups))
            or any(len(name) >= _SHORTEST_NAME for name in words & self._names)
            or all(len(each) == 1 and None not in each for each in self._list_members(column))
        )

    def _numbers_people(self, column: str) -> bool:
        """Whether a column in bands holds identifiers, which the bands' ends could give away.

        Ages or times may be one to a person too, so its numbers must also be in the participants'
        names, or be long and all of one length.
        """
        pairs = {
            (cell, drawing.participant or "")
            for drawing in self._study.drawings
            if (cell := drawing.extras.get(column, "")).isdecimal()
        }
        own = sum(cell.lstrip("0") in re.findall(r"[1-9]\d*", person) for cell, person in pairs)
        cells = {cell for cell, _ in pairs}
        lengths = set(map(len, cells))
        codes = len(cells) == len(pairs) and len(lengths) == 1 and min(lengths) >= _SHORTEST_CODE
        return codes or own > len(pairs) / 2

    def _list_members(self, column: str) -> list[set[str | None]]:
        """The participants who have each of its values."""
        members = defaultdict(set)
        for drawing in self._study.drawings:
            if cell := drawing.extras.get(column):
                members[cell].add(drawing.participant)
        return list(members.values())
