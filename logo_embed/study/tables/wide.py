"""A table with one column a drawing and one row a rater, as survey software writes it.

It is turned on its side, into a table with one row a drawing and one column a rater.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from itertools import islice
from typing import NamedTuple
from urllib.parse import unquote

from logo_embed.errors import StudyError
from logo_embed.study.folders import PICTURE_SUFFIXES, Layout
from logo_embed.study.names import count_of, is_missing, name_key, quote
from logo_embed.study.records import Caution, caution_about
from logo_embed.study.tables.columns import OWN_COLUMNS, RATER_PREFIX, ColumnNames
from logo_embed.study.tables.decimal_commas import find_misaligned
from logo_embed.study.tables.joining import SUMMARY
from logo_embed.study.tables.ratings import is_number, read_exclusions, read_number
from logo_embed.study.tables.table import Row, Table, TableFile, find_repeated_headers, read_grid

# The first of these that a table has names its raters. Spaces and underscores do not count.
_RATERS = (
    *("rater", "raterid", "responseid", "respondentid", "workerid", "prolificpid", "judge"),
    *("participant", "participantid", "subject", "respondent", "id", "name"),
)
# What surveys record of a response, and of each question besides its answer.
_METADATA = re.compile(
    r"(start|end|recorded) ?date|timestamp|status|progress|finished|duration.*|location.*"
    r"|recipient.*|external.*|q_.*|.*(first click|last click|page submit|click count)"
    r"|.*display order.*|.*_do(_.*)?"
)
_SUFFIXES = "|".join(suffix[1:] for suffix in PICTURE_SUFFIXES)
_PICTURE = re.compile(rf"""[^\s"'<>\[\]()]+\.({_SUFFIXES})(?![a-z0-9])""", re.IGNORECASE)
_MARK = re.compile(r"([\W_])")


class _Mention(NamedTuple):
    weight: tuple[bool, int]  # Whether it has the file's suffix, and how long it is.
    name: str  # As a `file` column would give it.


class _Mentions:
    """Finds a drawing's name within a header or a question, whatever its marks have become.

    R writes crow/1.png as crow.1.png, and a survey's tag may be Q3_crow_1.
    """

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._files: dict[tuple[str, ...], list[str]] = defaultdict(list)
        for file in layout.drawings:
            parts = name_key(file).split("/")
            for start in range(len(parts)):
                words = tuple(_MARK.split("/".join(parts[start:]))[::2])
                self._files[words].append(file)
                self._files[words[:-1]].append(file)
        self._longest = max(map(len, self._files), default=0)

    def find(self, texts: Sequence[str], *, numbers: bool = False) -> str | None:
        """The drawing that a column's texts name best. With `numbers`, a bare 7 may be 7.png."""
        whole = name_key(" ".join(texts))
        found = [m for text in texts for m in self._search(text, whole, numbers=numbers)]
        return max(found, key=lambda mention: mention.weight).name if found else None

    def count(self, cells: Sequence[str]) -> int:
        return len({self.find([cell]) for cell in cells if cell} - {None})

    def _search(self, text: str, whole: str, *, numbers: bool) -> Iterator[_Mention]:
        text = name_key(unquote(text))
        pieces = _MARK.split(text)
        words = pieces[::2]
        for start in range(len(words)):
            for stop in range(start + 1, min(len(words), start + self._longest) + 1):
                if not (files := self._files.get(tuple(words[start:stop]))):
                    continue
                name, before = "".join(pieces[2 * start : 2 * stop - 1]), pieces[: 2 * start]
                if not _stands_out(name, text, numbers=numbers):
                    continue
                weight = f".{words[stop - 1]}" in PICTURE_SUFFIXES, len(name)
                if before[-1:] in (["/"], ["\\"]):  # The folder may be a brand that we lack.
                    yield _Mention(weight, re.split(r"""[\s"'\[(]""", "".join(before))[-1] + name)
                    continue
                if len(files) > 1:
                    files = [f for f in files if name_key(self._layout.drawings[f]) in whole]
                yield _Mention(weight, files[0] if len(files) == 1 else name)


def _stands_out(name: str, text: str, *, numbers: bool) -> bool:
    """Whether a name that is found in a text is more than a chance word or number of it."""
    if is_number(name):
        return name == text and (numbers or (name[0] == "0" and name.isdecimal() and name != "0"))
    if name in re.split(r" - |: | ?[\[\]]", text):
        return True
    return bool(re.search(r"\d|[^\w ]|_", name)) and not re.fullmatch(r"\w+ \d+", name)


def read_wide_table(
    file: TableFile, layout: Layout, columns: ColumnNames, problems: list[str]
) -> Table | None:
    """None if the table is not of this form. A line that cannot be used is added to `problems`."""
    mentions = _Mentions(layout)

    def is_header(cells: list[str]) -> bool:
        if sum("\t" in cell or cell.count(";") > 1 for cell in cells) > len(cells) / 3:
            return False  # It was split at the wrong mark.
        return bool(_find_raters(cells, columns) and cells[2:]) or mentions.count(cells) > 1

    grid = read_grid(file, is_header)
    body = dict(grid.lines)
    if not body:
        return None
    top = min(body)
    header = body.pop(top)
    extra = find_repeated_headers(header, body)
    extra.update(n for n in islice(body, 1) if _is_wording(header, body[n], mentions))
    labels = [body.pop(number) for number in sorted(extra)]
    # Each column's name, and its wording.
    texts = [
        [row[place] for row in (header, *labels) if row[place:] and not row[place].startswith("{")]
        for place in range(len(header))
    ]
    rater_places = _find_raters(header, columns) or _find_raters(next(iter(labels), []), columns)
    asked = [
        place
        for place, own in enumerate(texts)
        if place not in rater_places and _may_hold_ratings(own, columns.patterns("rating"))
    ]
    drawings = _name_drawings({place: texts[place] for place in asked}, mentions)
    first = next(iter(body.values()), [])
    if not drawings or mentions.count([c for c in first if read_number(c) is None]) > 1:
        return None
    if columns.patterns("rater") and not rater_places:
        raise StudyError(
            f"{file.path}, line {top}: no column is named {columns.describe('rater')}. "
            "Correct --column."
        )

    for number, fault in list(find_misaligned([""] * len(header), body, None)):
        problems.append(f"{file.path}, line {number}: {fault}")
        del body[number]
    rows = {n: cells + [""] * (len(header) - len(cells)) for n, cells in body.items()}
    names = ColumnNames().rename([name_key(cell) for cell in header], "")
    about = Table(path=file.path, rows={n: dict(zip(names, rows[n], strict=False)) for n in rows})
    excluded = [line for line, yes in read_exclusions(about, problems).items() if yes]
    for line in excluded:
        del rows[line]
    raters = _name_raters(about, rows, rater_places, problems)
    if not columns.patterns("rating"):
        problems.extend(islice(_find_second_questions(about, top, header, drawings, rows), 1))
    scales = {about.rows[line].get("scale", "") for line in raters}
    shared: Row = {"scale": scales.pop()} if len(scales) == 1 and all(scales) else {}
    return Table(
        path=file.path,
        rows={
            place + 1: {"file": name, **shared}
            | {column: rows[line][place] for line, column in raters.items() if rows[line][place]}
            for place, name in drawings.items()
        },
        columns=("file", *shared, *raters.values()),
        other_sheets=grid.other_sheets,
        turned={"file": top} | {column: line for line, column in raters.items()},
        notes=(f"The table excludes {count_of(len(excluded), 'rater')}.",) if excluded else (),
        cautions=tuple(
            _doubt(about, rows, {p: header[p] for p in asked if p not in drawings}, raters)
        ),
    )


def _find_raters(header: Sequence[str], columns: ColumnNames) -> list[int]:
    """The places of the columns that could name the raters, the best first."""
    if patterns := columns.patterns("rater"):
        return [place for place, cell in enumerate(header) if _fits([cell], patterns)]
    keys = [re.sub(r"[ _]", "", name_key(cell)) for cell in header]
    return [keys.index(name) for name in _RATERS if name in keys]


def _fits(texts: Sequence[str], patterns: Sequence[str]) -> bool:
    return any(fnmatchcase(name_key(t), p.replace("[", "[[]")) for t in texts for p in patterns)


def _may_hold_ratings(texts: Sequence[str], patterns: Sequence[str]) -> bool:
    keys = [name_key(text) for text in texts]
    if any(key in OWN_COLUMNS or _METADATA.fullmatch(key) for key in keys[:1]):
        return False
    if any(re.search(r"timing - |display order", key) for key in keys):
        return False
    return not patterns or _fits(texts, patterns)


def _is_wording(header: list[str], cells: list[str], mentions: _Mentions) -> bool:
    """Whether the row under the header holds the questions, though nothing marks it."""
    under = [cell for name, cell in zip(header, cells, strict=False) if mentions.find([name])]
    if len(under) < 2:
        return mentions.count(cells) > 1
    return all(len(cell.split()) > 1 and read_number(cell) is None for cell in under)


def _name_drawings(texts: dict[int, list[str]], mentions: _Mentions) -> dict[int, str]:
    """The drawing of each column that has one, even if the study lacks it. Or none, if all do."""
    # Among 001 and 099, 100 is a name too.
    numbers = any(is_number(own[0]) and mentions.find(own[:1]) for own in texts.values() if own)
    found = {place: mentions.find(own, numbers=numbers) for place, own in texts.items()}
    for place, own in texts.items() if any(found.values()) else ():
        if not found[place] and (picture := _PICTURE.search(" ".join(own))):
            found[place] = picture[0]
    return {place: name for place, name in found.items() if name}


def _name_raters(
    about: Table, rows: dict[int, list[str]], places: list[int], problems: list[str]
) -> dict[int, str]:
    """The column that each line becomes."""
    columns: dict[str, int] = {}
    for line, cells in rows.items():
        name = cells[places[0]] if places else ""
        label = name_key(name or cells[0]).strip(" :.")
        # A short one, such as "SD", may be initials.
        if len(label) > 3 and (SUMMARY.fullmatch(label) or label in OWN_COLUMNS):
            problems.append(
                f"{about.locate(line)}: {quote(name or cells[0])} is not a rater. Where each "
                "column is a drawing, each row must be one rater's. Remove the line."
            )
        elif is_missing(name) or RATER_PREFIX + name in columns:
            columns[f"{RATER_PREFIX}{name}{', ' * bool(name)}line {line}"] = line
        else:
            columns[RATER_PREFIX + name] = line
    return {line: column for column, line in columns.items()}


def _find_second_questions(
    about: Table, top: int, header: list[str], drawings: dict[int, str], rows: dict[int, list[str]]
) -> Iterator[str]:
    """A drawing may have a column in each of several blocks, so long as nobody answered two."""
    firsts: dict[str, int] = {}
    for place, name in drawings.items():
        first = firsts.setdefault(name, place)
        if first != place and any(cells[first] and cells[place] for cells in rows.values()):
            yield (
                f"{about.locate(top)}: the columns {quote(header[first])} and "
                f"{quote(header[place])} are both about {name}, and may ask different things. "
                "Give those that hold its likeness, as in --column 'rating=Q1_*', or "
                "--column 'rating=*' for all."
            )


def _doubt(
    about: Table, rows: dict[int, list[str]], unread: dict[int, str], raters: dict[int, str]
) -> Iterator[Caution]:
    yield from caution_about(
        "Columns of numbers that name no drawing ({}) are not read. If one rates a drawing, put "
        "the file's name in its header.",
        (
            name
            for place, name in unread.items()
            if name and any(read_number(cells[place]) is not None for cells in rows.values())
        ),
    )
    yield from caution_about(
        "Previews of the survey ({}) count as raters. Remove those that were only tests.",
        (
            about.locate(line)
            for line in raters
            for row in [about.rows[line]]
            if "preview" in (row.get("status", "") + row.get("distributionchannel", "")).lower()
        ),
    )
