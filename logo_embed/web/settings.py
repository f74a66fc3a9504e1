"""study.toml: what the pages say and ask. Its defaults are those of the file beside this one."""

import difflib
import math
import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from logo_embed.errors import StudyError
from logo_embed.files import replacing
from logo_embed.study.folders import find_entry
from logo_embed.study.names import as_cell, name_key, quote
from logo_embed.study.tables.columns import ColumnNames, holds_ratings, is_unnamed
from logo_embed.study.tables.delimited import decode_text
from logo_embed.study.tables.ratings import read_number
from logo_embed.study.tables.table import Row

FILE = "study.toml"
BRAND = "{brand}"
LONGEST_ANSWER = 500
_TEMPLATE = Path(__file__).with_name(FILE)
_FILLED = "seconds", "order"  # Columns that the page fills itself.

Text = Annotated[str, Meta(min_length=1)]
Count = Annotated[int, Meta(ge=0, le=1_000_000)]


class Question(Struct, frozen=True, forbid_unknown_fields=True):
    column: Text
    text: Text
    choices: tuple[Text | int, ...] = ()
    range: tuple[float, float] | None = None
    required: bool = False

    @property
    def of_each_brand(self) -> bool:
        return BRAND in self.text

    def read(self, answer: str) -> str | None:
        """The cell for an answer, or None if it will not do."""
        if not (answer := _as_line(answer)):
            return None if self.required else ""
        if self.range:
            number, (least, most) = read_number(answer), self.range
            return f"{number:z.15g}" if number is not None and least <= number <= most else None
        if self.choices:
            return answer if answer in [_as_line(str(each)) for each in self.choices] else None
        return answer if len(answer) <= LONGEST_ANSWER else None


class Round(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """What drawing and rating have in common."""

    instructions: str
    prompt: Text
    completion_code: str | int = ""
    completion_link: str = ""

    @property
    def completion(self) -> dict[str, str]:
        return {"code": str(self.completion_code), "link": self.completion_link}


class RatingSettings(Round, frozen=True, kw_only=True):
    scale: tuple[float, float] | None = None
    step: Annotated[float, Meta(gt=0)] = 1
    labels: Annotated[tuple[str, ...], Meta(min_length=2)]
    second_opinions: Annotated[float, Meta(ge=0, le=1)]
    errors: bool
    per_rater: Count


class Settings(Round, frozen=True, kw_only=True):
    title: Text
    consent: Text
    time_limit: Count
    copying: bool
    identifier: Text | tuple[Text, ...]
    names: dict[str, Text]
    rating: RatingSettings
    question: tuple[Question, ...] = ()

    def name(self, brand: str) -> str:
        """What people are told that a brand is called."""
        names = {name_key(written): name for written, name in self.names.items()}
        return names.get(name_key(brand), brand.replace("_", " "))

    def list_questions(self, *, of_each_brand: bool) -> list[Question]:
        return [each for each in self.question if each.of_each_brand == of_each_brand]


def open_settings(root: Path, brands: Sequence[str]) -> Settings:
    """A study's settings, first written if it has none. Raises StudyError on a mistake."""
    if not (path := find_entry(root, FILE)):
        with replacing(path := root / FILE) as draft:
            draft.write_bytes(_TEMPLATE.read_bytes())
    defaults, given = _parse(_TEMPLATE), _parse(path)
    if isinstance(rating := given.get("rating", {}), dict):
        given["rating"] = defaults["rating"] | rating
    if isinstance(names := given.get("names"), dict):
        for name, value in names.items():
            if not isinstance(value, str):
                raise StudyError(f"{path}: {_explain_name(name)}")
    try:
        settings = msgspec.convert(defaults | given, Settings)
    except msgspec.ValidationError as error:
        raise StudyError(f"{path}: {_explain(str(error))}") from error
    if mistakes := [f"{path}: {each}" for each in _find_mistakes(settings, brands)]:
        raise StudyError("\n".join(mistakes))
    return settings


def read_replies(questions: Sequence[Question], replies: Mapping[str, str]) -> Row:
    """People's answers as cells. Raises ValueError, for them to read, on one that will not do."""
    cells = {}
    for question in questions:
        if (answer := question.read(replies.get(question.column, ""))) is None:
            text = question.text.replace(BRAND, "it")
            raise ValueError(f"Please check your answer to {quote(text)}.")
        cells[name_key(question.column)] = answer
    return cells


def _as_line(text: str) -> str:
    return " ".join(as_cell(text).split())


def _parse(path: Path) -> dict[str, Any]:
    try:
        text = decode_text(path.read_bytes())[0].removeprefix("\ufeff")
        return tomllib.loads(text)
    except UnicodeError as error:
        raise StudyError(f"{path}: the file is not text. Save it again as plain text.") from error
    except tomllib.TOMLDecodeError as error:
        lines, found = text.split("\n"), re.search(r"at line (\d+)", str(error))
        opened = [n for n, line in enumerate(lines, 1) if "=" in line and line[0] != "#"]
        number = int(found[1]) if found else max(opened, default=1)
        cause = str(error).partition(" (at ")[0].lower()
        raise StudyError(
            f"{path}, line {number}: {quote(lines[number - 1])} cannot be read ({cause}). Give "
            'each setting once, as name = "text" in straight quotes, a number, true or false. '
            'Text of several lines needs """ before it and after it. A brand with an accent or a '
            'sign in its name needs quotes on both sides, as in "Citroën" = "Citroën".'
        ) from error


def _explain(message: str) -> str:
    """One of msgspec's messages, for someone who does not program."""
    cause, _, place = message.partition(" - at ")
    steps = re.findall(r"\w+", place)
    if found := re.fullmatch("Object contains unknown field `(.*)`", cause, re.DOTALL):
        name, holder = found[1], steps[0] if steps else ""
        known = {"": Settings, "rating": RatingSettings, "question": Question}
        close = difflib.get_close_matches(name.lower(), known[holder].__struct_fields__, n=1)
        cure = f"Did you mean {quote(close[0])}?" if close else "Remove it."
        if holder and name in Settings.__struct_fields__:
            cure = "Move it to the top of the file, above every heading in square brackets."
        elif name in RatingSettings.__struct_fields__:
            cure = "Move it under the heading [rating]."
        return f"{_name_setting([*steps, name])} is not known. {cure}"
    if found := re.fullmatch("Object missing required field `(.*)`", cause):
        return f"{_name_setting([*steps, found[1]])} is missing. Add it."
    wanted = cause.removeprefix("Expected ").partition(", got")[0]
    for theirs, ours in _WORDING.items():
        wanted = wanted.replace(theirs, ours)
    return f"{_name_setting(steps)} must be {wanted}."


_WORDING = {
    **{"`": "", " | null": "", " | ": " or ", "str of length >= 1": "some text"},
    **{"int": "a whole number", "float": "a number", "bool": "true or false"},
    **{"str": "text in quotes", "array": "a list in square brackets", "object": "a heading"},
    **{"of length": "whose length is", ">=": "at least", "<=": "at most", ">": "above"},
}


def _name_setting(steps: Sequence[str]) -> str:
    match steps:
        case ["question", number, name, *_]:
            return f"the setting {quote(name)} of question {int(number) + 1}"
        case ["question", *_]:
            return 'the setting "question", each under a heading [[question]],'
        case ["rating", name, *_]:
            return f"the setting {quote(name)} under [rating]"
        case _:
            return f"the setting {quote(steps[0])}"


def _find_mistakes(settings: Settings, brands: Sequence[str]) -> Iterator[str]:
    if BRAND not in settings.prompt:
        yield f"{_name_setting(['prompt'])} needs {BRAND} where the brand's name goes."
    for steps, each in (([], settings), (["rating"], settings.rating)):
        if each.completion_link and not re.match("https?://.", each.completion_link):
            yield f"{_name_setting([*steps, 'completion_link'])} must start with https://."
    for name in (n for n in settings.names if name_key(n) not in map(name_key, brands)):
        yield _explain_name(name)
    taken = set(_FILLED)
    for place, question in enumerate(settings.question):
        column, of = name_key(question.column), ["question", str(place)]
        ours = ColumnNames().have_use_for(column) or holds_ratings(column) or is_unnamed(column)
        if ours or column in taken or not re.fullmatch(r"[^\W\d_][\w ]*", column):
            yield (
                f"{_name_setting([*of, 'column'])} cannot be {quote(question.column)}. Give a "
                "name of letters and digits that no other column has."
            )
        taken.add(column)
        if "{" in question.text.replace(BRAND, ""):
            yield f"{_name_setting([*of, 'text'])} can have only {BRAND}, so spelt, in braces."
        if question.range and (question.choices or not 0 < _span(question.range) < math.inf):
            yield (
                f"{_name_setting([*of, 'range'])} must be the least answer and then the most, "
                'in a question with no "choices".'
            )


def _explain_name(name: str) -> str:
    cure = 'Correct it, as in "Dr.Oetker" = "Dr. Oetker", or remove the line.'
    if name in Settings.__struct_fields__:
        cure = "Move the setting to the top of the file."
    return f"{quote(name)} under [names] is not a brand in references/, with its name. {cure}"


def _span(ends: tuple[float, float]) -> float:
    return ends[1] - ends[0]
