"""JSON as exports hold it, often within a text, and as the cells of a row."""

import ast
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any
from urllib.parse import unquote

from logo_embed.importers.logs import LOG, is_log
from logo_embed.study.names import name_key

_NEXT_VALUE = re.compile(r"\S")
_START = re.compile(r"""[\s\\"]*(\{\s*(\\*["n]|['}])|\[\s*[\[\]{'"\d\\-])|%7B%22|%5B%7B""")


class _Number(str):
    __slots__ = ()


# Numbers stay as they were written, so that a long identifier keeps its digits.
_DECODER = json.JSONDecoder(parse_int=_Number, parse_float=_Number, parse_constant=_Number)


@lru_cache(maxsize=10_000)
def field_key(key: str) -> str:
    """`name_key`, for keys that come again in every trial."""
    return name_key(key)


def decode_values(text: str) -> Iterator[tuple[Any, int]]:
    """Values that follow one another, each with where it ends. Raises JSONDecodeError."""
    end = 0
    while start := _NEXT_VALUE.search(text, end):
        value, end = _DECODER.raw_decode(text, start.start())
        yield value, end


def looks_like_json(value: Any) -> bool:
    return isinstance(value, str) and bool(_START.match(value))


def open_text(text: str) -> Any:
    """The object or array in a text, even if it was encoded twice or by pandas. Or else None."""
    if not looks_like_json(text):
        return None
    text = unquote(text) if text.startswith("%") else text
    with suppress(json.JSONDecodeError):
        first, *rest = (value for value, _ in decode_values(text))
        return [first, *rest] if rest else open_text(first) if isinstance(first, str) else first
    if "'" in text[:200]:
        with suppress(SyntaxError, ValueError, TypeError, MemoryError):
            return _DECODER.decode(json.dumps(ast.literal_eval(text.strip())))
    return None


def list_leaves(node: Any, path: str) -> Iterator[tuple[str, str]]:
    """Each text or number with its dotted name, through arrays and through JSON within texts."""
    if isinstance(node, str) and (inner := open_text(node)) is not None:
        node = inner
    if isinstance(node, dict):
        for key, value in node.items():
            yield from list_leaves(value, f"{path}.{field_key(key)}")
    elif isinstance(node, list):
        for item in node:
            yield from list_leaves(item, path)
    elif node is not None:
        yield path, as_text(node)


def flatten(node: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    """An object's members as columns. Those of an object within it get dotted names."""
    for key, value in node.items():
        if isinstance(value, dict) and not is_log(value):
            yield from flatten(value, f"{prefix}{key}.")
        else:
            text = LOG if isinstance(value, dict) else as_text(value)
            yield field_key(prefix + key) or "imported column", text


def as_text(value: Any) -> str:
    return "" if value is None else (value if isinstance(value, str) else _dump(value)).strip()


def _dump(value: Any) -> str:
    match value:
        case _Number():
            return str(value)
        case list():
            return f"[{','.join(map(_dump, value))}]"
        case dict():
            return "{" + ",".join(f"{_dump(k)}:{_dump(v)}" for k, v in value.items()) + "}"
    return json.dumps(value, ensure_ascii=False)
