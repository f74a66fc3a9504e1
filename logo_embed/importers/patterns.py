"""Read a brand, a participant and other fields from a file's name."""

import re
from collections.abc import Collection
from functools import cached_property
from itertools import pairwise

from logo_embed.errors import UsageError
from logo_embed.importers.entries import FILLED_COLUMNS, set_aside
from logo_embed.importers.pages import is_pdf
from logo_embed.study.folders import is_picture
from logo_embed.study.names import name_key, quote, tidy
from logo_embed.study.tables.table import Row

_TOKEN = re.compile(r"(\{[^{}]*\}|\*+)")


class Pattern:
    """`{name}` is a field, `*` is anything, and `/` reaches up into the file's folders."""

    def __init__(self, text: str, *, needs_brand: bool) -> None:
        bare = tidy(text).replace("\\", "/").removeprefix("./")
        if is_picture(bare) or is_pdf(bare) or bare.endswith(".*"):
            bare = bare.rpartition(".")[0]
        bare = re.sub(r"\{([^{}]*)\}", lambda field: f"{{{name_key(field[1])}}}", bare)
        tokens = [token for token in _TOKEN.split(bare) if token]
        _check(text, tokens, needs_brand=needs_brand)
        self._depth = bare.count("/") + 1
        self._names = [t[1:-1] for t in tokens if t[0] == "{" and t not in ("{brand}", "{}")]
        self._has_brand = "{brand}" in tokens
        at = tokens.index("{brand}") if self._has_brand else len(tokens)
        self._before, self._after = _compile(tokens[:at]), _compile(tokens[at + 1 :])
        self._tokens, self._needs_brand = tokens, needs_brand

    @cached_property
    def _pageless(self) -> Pattern:
        """Without `{page}`, and without the text that ties it to the other fields."""
        tokens, at = self._tokens, self._tokens.index("{page}")
        before, after = tokens[:at], tokens[at + 1 :]
        if before and not _TOKEN.fullmatch(before[-1]):
            before = before[:-1]
            after = after if any(map(_TOKEN.fullmatch, after)) else []
        if not before and after and not _TOKEN.fullmatch(after[0]):
            after = after[1:]
        return Pattern("".join(before + after) or "*", needs_brand=self._needs_brand)

    def read_document(self, file: str, known: Collection[str]) -> tuple[Row, bool] | None:
        """As `read`, for a file whose pages have numbers of their own, which its name may lack."""
        reading = self.read(file, known)
        if "page" not in self._names or (reading and reading[0]["page"].isdigit()):
            return reading
        return self._pageless.read(file, known) or reading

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
