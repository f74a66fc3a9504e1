"""A folder of picture files to entries, with the fields that a pattern reads from their names."""

import re
from collections.abc import Collection, Iterator
from itertools import pairwise
from pathlib import Path

from logo_embed.console import progress_bar
from logo_embed.errors import StudyError, UsageError
from logo_embed.importers.cutting import open_whole
from logo_embed.importers.entries import (
    FILLED_COLUMNS,
    Entry,
    Imported,
    as_file_name,
    encode_cutting,
    set_aside,
)
from logo_embed.importers.existing import ExistingStudy
from logo_embed.importers.forms import cut_inside_box
from logo_embed.provenance import digest
from logo_embed.study.folders import is_note, is_picture
from logo_embed.study.names import name_key, quote, tidy
from logo_embed.study.tables.table import Row

MAX_BYTES = 1_000_000_000  # More than the largest picture takes, at 16 bits and uncompressed.

_TOKEN = re.compile(r"(\{[^{}]*\}|\*+)")


class Pattern:
    """`{name}` is a field, `*` is anything, and `/` reaches up into the file's folders."""

    def __init__(self, text: str, *, needs_brand: bool) -> None:
        bare = tidy(text).replace("\\", "/").removeprefix("./")
        if is_picture(bare) or bare.endswith(".*"):
            bare = bare.rpartition(".")[0]
        bare = re.sub(r"\{([^{}]*)\}", lambda field: f"{{{name_key(field[1])}}}", bare)
        tokens = [token for token in _TOKEN.split(bare) if token]
        _check(text, tokens, needs_brand=needs_brand)
        self._depth = bare.count("/") + 1
        self._names = [t[1:-1] for t in tokens if t[0] == "{" and t not in ("{brand}", "{}")]
        self._has_brand = "{brand}" in tokens
        at = tokens.index("{brand}") if self._has_brand else len(tokens)
        self._before, self._after = _compile(tokens[:at]), _compile(tokens[at + 1 :])

    def read(self, file: str, known: Collection[str]) -> tuple[Row, bool] | None:
        """A path's fields, and whether it could be read in another way. None if it doesn't fit.

        Where a separator occurs too often, the brand is the longest of those `known`, or else
        takes all that it can.
        """
        name = "/".join(tidy(file).rpartition(".")[0].split("/")[-self._depth :])
        if not self._has_brand:
            whole = self._before.fullmatch(name)
            return (self._label(whole.groups()), False) if whole else None
        places = range(len(name) + 1)
        starts = {i: m.groups() for i in places if (m := self._before.fullmatch(name[:i]))}
        ends = {j: m.groups() for j in places if (m := self._after.fullmatch(name[j:]))}
        spans = [
            (i, j) for i in starts for j in ends if name_key(name[i:j]) and "/" not in name[i:j]
        ]
        if not spans:
            return None
        i, j = max(spans, key=lambda s: (name_key(name[s[0] : s[1]]) in known, s[1] - s[0]))
        return self._label(starts[i] + ends[j]) | {"brand": name[i:j].strip()}, len(spans) > 1

    def _label(self, values: tuple[str, ...]) -> Row:
        names = (
            set_aside(n) if n in FILLED_COLUMNS and n != "participant" else n for n in self._names
        )
        return dict(zip(names, values, strict=True))


def read_scans(
    folder: Path,
    pattern: Pattern,
    existing: ExistingStudy,
    result: Imported,
    *,
    brand: str | None,
    inside_box: bool,
) -> Iterator[Entry]:
    """An entry for each picture under `folder` whose name fits. `brand` is that of them all."""
    doubts = []
    for file in progress_bar("Importing", _list_files(folder, existing), delay=3):
        path = folder / file
        try:
            if not is_picture(file):
                raise StudyError(f"{path}: it is not a picture. Save it as PNG or JPEG.")
            if not (reading := pattern.read(file, existing.brands)):
                raise StudyError(f"{path}: its name does not fit the pattern. Rename it.")
            picture = _read_picture(path, inside_box=inside_box)
        except StudyError as error:
            result.unused.append(str(error))
            continue
        fields, doubtful = reading
        if doubtful:
            parts = ", ".join(f"{column} {quote(value)}" for column, value in fields.items())
            doubts.append(f"{quote(file)} was read as {parts}")
        name = as_file_name(path.stem) + (".png" if inside_box else path.suffix)
        own = brand or fields.pop("brand")
        yield Entry(source=str(path), brand=own, name=name, picture=picture, fields=fields)
    if doubts:
        result.notes.append(
            f"Names that fit the pattern in more than one way: {len(doubts):,}. {doubts[0]}."
        )


def _list_files(folder: Path, existing: ExistingStudy) -> list[str]:
    files = [file for file in existing.list_foreign(folder) if not is_note(Path(file).name)]
    if not files:
        raise StudyError(f"{folder}: the folder holds no pictures to add. Give one that does.")
    return files


def _read_picture(path: Path, *, inside_box: bool) -> bytes:
    try:
        if not path.is_file() or path.stat().st_size > MAX_BYTES:
            raise StudyError(f"{path}: it is not a file of up to 1 GB. Save a smaller copy.")
        content = path.read_bytes()
    except OSError as error:
        raise StudyError(f"{path}: {error.strerror}. Check its permissions.") from error
    if not inside_box:
        return content
    return encode_cutting(cut_inside_box(path, open_whole(path)), digest(content))


def _check(text: str, tokens: list[str], *, needs_brand: bool) -> None:
    fields = [token for token in tokens if _TOKEN.fullmatch(token)]
    named = [field for field in fields if field[0] == "{" and field != "{}"]
    if any("{" in token or "}" in token for token in tokens if token not in fields):
        fault = "has a brace without its partner. Write each field as {name}."
    elif len(set(named)) < len(named):
        fault = "names a field twice. Put * in one of its places."
    elif any(a in named and b in named for a, b in pairwise(tokens)):
        fault = "has two fields with nothing between them, so nothing says where one ends."
    elif needs_brand and "{brand}" not in named:
        fault = "has no {brand}. Add it, or give --brand."
    elif not needs_brand and "{brand}" in named:
        fault = "has a {brand}, and --brand is given too. Keep one."
    else:
        return
    raise UsageError(f"The pattern {quote(text)} {fault}")


def _compile(tokens: list[str]) -> re.Pattern[str]:
    def translate(token: str) -> str:
        if token[0] == "*" or token == "{}":
            return "[^/]*?"
        return "([^/]+?)" if token[0] == "{" else re.escape(token)

    return re.compile("".join(map(translate, tokens)), re.IGNORECASE)
