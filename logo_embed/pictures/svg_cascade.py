"""Which CSS declarations apply to each element of an SVG, on a light sRGB screen.

The renderer's own CSS knows few selectors, and no at-rules or nesting.
"""

import operator
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from typing import NamedTuple

import cssselect2
import tinycss2

from logo_embed.pictures.svg_colours import Token, parse, split_at_commas, strip, to_hex
from logo_embed.pictures.svg_errors import SvgError, refuse_linked_sheet

_SCREEN = {
    "prefers-color-scheme": "light",
    "prefers-contrast": "no-preference",
    "prefers-reduced-motion": "no-preference",
    "forced-colors": "none",
    "inverted-colors": "none",
    "color-gamut": "srgb",
    "dynamic-range": "standard",
    "color": "8",
}
_PIXELS = {"px": 1, "em": 16, "rem": 16, "": 1}
_SIZE = re.compile(r"(min-|max-)?(?:width|height)(:|[<>]=?)([\d.]+)(px|r?em|)")
_COMPARISONS = {"min-": operator.ge, "max-": operator.le, ">": operator.ge, "<": operator.le}
_UNLAYERED = (float("inf"),)


class Declaration(NamedTuple):
    name: str
    value: str
    important: bool


class Cascade:
    """The rules of every <style> under `root`, for a picture that is `side` pixels long."""

    def __init__(self, root: cssselect2.ElementWrapper, side: int) -> None:
        self.initial: dict[str, str] = {}  # Of the variables that @property registers.
        self._side, self._matcher = side, cssselect2.Matcher()
        self._layers: dict[tuple[object, ...], int] = {}
        self._namespaces: dict[str, str] = {}
        for node in root.iter_subtree():
            element = node.etree_element
            if node.local_name == "link" and element.get("rel") == "stylesheet":
                refuse_linked_sheet(element.get("href", ""))
            if node.local_name == "style" and self._is_shown(parse(element.get("media", ""))):
                self._add(tinycss2.parse_stylesheet("".join(element.itertext())), [], ())

    def declare(self, node: cssselect2.ElementWrapper) -> dict[str, list[str]]:
        """The values that rules and the style attribute give each property, the strongest last."""
        ranked = []
        for specificity, order, pseudo_element, (layer, each) in self._matcher.match(node):
            if not pseudo_element:
                # Among important declarations, the earlier layer wins.
                rank = tuple(-place for place in layer) if each.important else layer
                ranked.append(((each.important, False, rank, specificity, order), each))
        for order, each in enumerate(_parse_attribute(node.etree_element.get("style", ""))):
            ranked.append(((each.important, True, (), (), order), each))
        values = defaultdict(list)
        for _, each in sorted(ranked):
            values[each.name].append(each.value)
        return values

    def _add(self, rules: Iterable[Token], selectors: list[str], layer: tuple[object, ...]) -> None:
        compiled = []
        for selector in selectors:
            # What cannot be compiled is a state or a pseudo-element, such as :host.
            with suppress(cssselect2.SelectorError):
                compiled += cssselect2.compile_selector_list(selector, self._namespaces)
        rank = (*(self._layers[layer[: n + 1]] for n in range(len(layer))), *_UNLAYERED)
        for rule in rules:
            if rule.type == "declaration":
                for each in compiled:
                    self._matcher.add_selector(each, (rank, _declare(rule)))
            elif rule.type == "qualified-rule":
                inner = _nest(split_at_commas(rule.prelude), selectors)
                self._add(tinycss2.parse_blocks_contents(rule.content), inner, layer)
            elif rule.type == "at-rule":
                self._add_at_rule(rule, selectors, layer)

    def _add_at_rule(self, rule: Token, selectors: list[str], layer: tuple[object, ...]) -> None:
        prelude, content = strip(rule.prelude), tinycss2.parse_blocks_contents(rule.content or [])
        match rule.lower_at_keyword:
            case "media" if self._is_shown(prelude):
                self._add(content, selectors, layer)
            case "supports" if _holds(prelude, _is_supported):
                self._add(content, selectors, layer)
            case "layer":
                for name in split_at_commas(prelude):
                    inner = layer
                    for part in [token.serialize() for token in name if token != "."] or [rule]:
                        self._layers.setdefault(inner := (*inner, part), len(self._layers))
                self._add(content, selectors, inner)
            case "property":
                for each in content:
                    if each.type == "declaration" and each.lower_name == "initial-value":
                        self.initial[tinycss2.serialize(prelude)] = _declare(each).value
            case "namespace" if len(prelude) == 2:
                self._namespaces[prelude[0].serialize()] = read_url(prelude[1]) or ""
            case "import":
                refuse_linked_sheet(tinycss2.serialize(prelude))
            case "scope" | "container":
                raise SvgError(
                    f"the SVG's styles use @{rule.lower_at_keyword}, which cannot be drawn here. "
                    "Export it as a PNG."
                )

    def _is_shown(self, queries: list[Token]) -> bool:
        return any(_holds(query, self._has_feature) for query in split_at_commas(queries))

    def _has_feature(self, tokens: list[Token]) -> bool:
        text = "".join(token.serialize() for token in strip(tokens)).lower()
        if size := _SIZE.fullmatch(text):
            compare = _COMPARISONS.get(size[1] or size[2][0], operator.eq)
            return compare(self._side, float(size[3]) * _PIXELS[size[4]])
        name, _, value = text.partition(":")
        if value:
            return _SCREEN.get(name) == value
        return _SCREEN.get(name, "none") not in ("none", "no-preference")


def read_url(token: Token) -> str | None:
    """The address in url(), with or without quotes, or in a string."""
    if token.type == "function" and token.lower_name == "url" and strip(token.arguments):
        token = strip(token.arguments)[0]
    return token.value if token.type in ("url", "string") else None


def _holds(condition: list[Token], test: Callable[[list[Token]], bool]) -> bool:
    """Whether tests in brackets, and media types, hold when joined by `and`, `or` and `not`."""
    words = [token.lower_value if token.type == "ident" else None for token in condition]
    if words[:1] == ["not"]:
        return not _holds(condition[1:], test)
    results = []
    for word, token in zip(words, condition, strict=True):
        if token.type == "() block":
            inner = strip(token.content)
            nested = any(each.type == "() block" for each in inner)
            results.append(_holds(inner, test) if nested else test(token.content))
        elif word not in ("and", "or", "only"):
            results.append(word in ("all", "screen") or token.type == "function")
    return any(results) if "or" in words else all(results)


def _is_supported(tokens: list[Token]) -> bool:
    name, _, value = tinycss2.serialize(tokens).lower().partition(":")
    if name.strip().endswith(("color", "fill", "stroke")) and "var(" not in value:
        try:
            to_hex(value)
        except ValueError:
            return False
    return True


def _nest(selectors: list[list[Token]], parents: list[str]) -> list[str]:
    """Each selector of a rule, written out in full for each of the rule that it lies in."""
    nested = []
    for tokens in selectors:
        text = tinycss2.serialize(tokens).strip()
        if not parents:
            nested.append(text)
        nested += [(text if "&" in text else f"& {text}").replace("&", each) for each in parents]
    return nested


@cache
def _parse_attribute(style: str) -> list[Declaration]:
    rules = tinycss2.parse_blocks_contents(style)
    return [_declare(rule) for rule in rules if rule.type == "declaration"]


def _declare(rule: Token) -> Declaration:
    name = rule.name if rule.name.startswith("--") else rule.lower_name
    value = tinycss2.serialize(token for token in rule.value if token.type != "comment")
    return Declaration(name, value.strip(), rule.important)
