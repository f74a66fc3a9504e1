"""Write each element's computed style on it, in the plain terms that the renderer knows.

The renderer paints black, or nothing, where it does not understand a colour. So it is given no
style sheet, no variable and no colour but a hexadecimal one.
"""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from typing import NamedTuple
from xml.etree.ElementTree import Element

import tinycss2
from cssselect2 import ElementWrapper

from logo_embed.pictures.svg_cascade import Cascade, read_url
from logo_embed.pictures.svg_colours import Token, parse, strip, to_hex
from logo_embed.pictures.svg_errors import SvgError

_INHERITED = {"color": "black", "fill": "black", "stroke": "none", "color-scheme": "normal"}
_INITIAL = _INHERITED | {
    "stop-color": "black",
    "flood-color": "black",
    "lighting-color": "white",
    "background-color": "transparent",
}
_SHAPES = ("path", "rect", "circle", "ellipse", "polygon", "polyline")
# The colours with which each kind of element draws.
_PAINTS = {
    **dict.fromkeys(_SHAPES, ("fill", "stroke")),
    "line": ("stroke",),
    "stop": ("stop-color",),
    **dict.fromkeys(("feFlood", "feDropShadow"), ("flood-color",)),
    **dict.fromkeys(("feDiffuseLighting", "feSpecularLighting"), ("lighting-color",)),
}
_DRAWN_BY_LINK = re.compile("defs|symbol|marker|mask|pattern|filter|clipPath|.*Gradient")
_LINK = re.compile(r"""(?:^|url\(\s*["']?)#([^\s"')]+)""")
_NOT_GIVEN = ("", "null", "undefined")  # Some editors write these, and browsers pass over them.
_HREFS = ("href", "{http://www.w3.org/1999/xlink}href")
_LONGEST_VALUE = 100_000  # Variables that each repeat the last grow exponentially.


class _Undrawable(NamedTuple):
    """In place of a value. It stops the drawing only if something is painted with it."""

    cause: str


_Style = Mapping[str, str | _Undrawable]  # Variables, and the properties in `_INITIAL`.


def flatten_styles(root: Element, side: int) -> Element:
    """A copy of an SVG that is to be drawn `side` pixels long. Raises SvgError."""
    return _Flattener(ElementWrapper.from_xml_root(root), side).flatten()


class _Flattener:
    def __init__(self, root: ElementWrapper, side: int) -> None:
        self._root, self._cascade = root, Cascade(root, side)
        self._originals = {node.id: node for node in reversed(list(root.iter_subtree()))}
        self._instances: dict[object, str] = {}
        self._definitions = Element(root.etree_element.tag.removesuffix("svg") + "defs")
        self._faults: dict[Element, str] = {}

    def flatten(self) -> Element:
        root = self._copy(self._root, _INITIAL | self._cascade.initial)
        root.append(self._definitions)
        self._refuse_faults(root)
        return root

    def _copy(self, node: ElementWrapper, parent: _Style, *, instance: bool = False) -> Element:
        original, declared = node.etree_element, self._cascade.declare(node)
        for name in _INITIAL.keys() & original.attrib:
            declared[name].insert(0, original.attrib[name])
        style = _compute(declared, parent)

        copy = Element(original.tag)
        for name, value in original.items():
            if name not in ("style", *_INITIAL) and not (instance and name == "id"):
                with suppress(KeyError):
                    copy.set(name, value if name in _HREFS else _substitute(value, style))
        others = {}
        for name, values in declared.items():
            if name not in _INITIAL and not name.startswith("--"):
                with suppress(KeyError):
                    others[name] = _substitute(values[-1], style)
        if "drop-shadow" in (shadow := others.get("filter") or copy.get("filter", "")):
            others["filter"] = _write_shadows(shadow, style)
        self._paint(copy, node, style, others)
        copy.set("style", ";".join(f"{name}:{value}" for name, value in others.items()))

        if node.local_name == "use":
            self._instantiate(copy, style)
        for child in node.iter_children():
            if child.local_name != "style":
                copy.append(self._copy(child, style, instance=instance))
        return copy

    def _paint(
        self, copy: Element, node: ElementWrapper, style: _Style, written: dict[str, str]
    ) -> None:
        """Add the element's colours to `written`, and note any that it needs and cannot have."""
        needed = _PAINTS.get(node.local_name, () if node.parent else ("background-color",))
        # What a <use> shows may ask for its paint, as context-fill.
        for name in ("fill", "stroke") if node.local_name == "use" else needed:
            value = _resolve(name, style)
            link = isinstance(value, str) and re.fullmatch(r"url\((.*)\)", value)
            if link and not (link[1].startswith("#") and link[1][1:] in self._originals):
                value = _Undrawable(
                    f"the SVG paints with {_shorten(link[0])}, which is not in the file. "
                    "Put that gradient or pattern in it"
                )
            if isinstance(value, str):
                written[name] = value
            elif name in needed:
                self._faults[copy] = value.cause

    def _instantiate(self, use: Element, style: _Style) -> None:
        """Point a <use> at a copy of its target, which inherits its colours and variables."""
        links = [use.attrib.pop(name) for name in _HREFS if name in use.attrib]
        if not links or (target := self._originals.get(links[0][1:])) is None:
            return
        key = (target.id, frozenset(style.items()))
        if key not in self._instances:
            self._instances[key] = name = f"logo-embed-instance-{len(self._instances)}"
            # As in a browser, selectors see nothing that lies around the original.
            (shadow := Element("shadow-root")).append(target.etree_element)
            (alone,) = ElementWrapper.from_xml_root(shadow).iter_children()
            self._definitions.append(copy := self._copy(alone, style, instance=True))
            copy.set("id", name)
        use.set("href", f"#{self._instances[key]}")

    def _refuse_faults(self, root: Element) -> None:
        """Raise SvgError for a fault in what is drawn, or in what that links to."""
        by_id = {element.get("id"): element for element in reversed(list(root.iter()))}
        waiting, seen = [root] if self._faults else [], set()
        while waiting:
            element = waiting.pop()
            style = element.get("style", "")
            hidden = "display:none" in style or (
                element.get("display") == "none" and "display:" not in style
            )
            if element in seen or hidden or element.tag.endswith("clipPath"):
                continue
            if element in self._faults:
                raise SvgError(f"{self._faults[element]}, or export it as a PNG.")
            seen.add(element)
            links = [link for value in element.attrib.values() for link in _LINK.findall(value)]
            waiting += [by_id[link] for link in links if link in by_id]
            waiting += [e for e in element if not _DRAWN_BY_LINK.fullmatch(e.tag.split("}")[-1])]


def _compute(declared: Mapping[str, list[str]], parent: _Style) -> _Style:
    """An element's variables and colours. `currentColor` stays a word, as it is inherited so."""
    style = {**parent, **{n: value for n, value in _INITIAL.items() if n not in _INHERITED}}
    _define_variables({n: v[-1] for n, v in declared.items() if n.startswith("--")}, style)
    for name in (name for name in ("color-scheme", *_INITIAL) if name in declared):
        style[name] = _choose(name, declared[name], style, parent)
    if "color" in declared:
        # Within `color` itself, currentColor is the parent's.
        style["color"] = _resolve("color", style, parent["color"])
    return style


def _define_variables(own: dict[str, str], style: dict[str, str | _Undrawable]) -> None:
    """Add variables that may refer to each other, in any order. Those in a cycle are undefined."""
    own = {name: value for name, value in own.items() if value not in ("inherit", "unset")}
    for name in own:
        style.pop(name, None)

    def define(name: str) -> None:
        value = own.pop(name)
        for needed in re.findall(r"--[\w-]+", value):
            if needed in own:
                define(needed)
        if value != "initial":
            with suppress(KeyError):
                style[name] = _substitute(value, style)

    while own:
        define(next(iter(own)))


def _substitute(value: str, style: _Style) -> str:
    """The value with each var() replaced. Raises KeyError for one that has nothing to give."""

    def replace(function: Token, inner: Callable[[list[Token]], str]) -> str | None:
        if function.lower_name != "var":
            return None
        arguments = function.arguments
        name = tinycss2.serialize(strip(arguments)[:1])
        if name not in style and "," in arguments:
            return inner(arguments[arguments.index(",") + 1 :])
        return str(style[name])

    return _rewrite(value, replace) if "var(" in value.lower() else value


def _write_shadows(filters: str, style: _Style) -> str:
    def replace(function: Token, _: object) -> str | None:
        if function.lower_name != "drop-shadow":
            return None
        arguments = strip(function.arguments)
        lengths = [t.serialize() for t in arguments if t.type in ("dimension", "number")]
        given = "".join(t.serialize() for t in arguments if t.type not in ("dimension", "number"))
        colour = _resolve("flood-color", {**style, "flood-color": given or "currentColor"})
        return f"drop-shadow({colour} {' '.join(lengths)})" if isinstance(colour, str) else None

    return _rewrite(filters, replace)


def _rewrite(
    value: str, replace: Callable[[Token, Callable[[list[Token]], str]], str | None]
) -> str:
    """Write a value again, with what `replace` gives for each function in it, if anything."""

    def write(tokens: list[Token]) -> str:
        parts = []
        for token in tokens:
            if token.type == "function":
                new = replace(token, write)
                parts.append(f"{token.name}({write(token.arguments)})" if new is None else new)
            elif token.type == "() block":
                parts.append(f"({write(token.content)})")
            else:
                parts.append(token.serialize())
        if len(text := "".join(parts).strip()) > _LONGEST_VALUE:
            raise MemoryError
        return text

    return write(tinycss2.parse_component_value_list(value, skip_comments=True))


def _choose(name: str, values: list[str], style: _Style, parent: _Style) -> str | _Undrawable:
    """The strongest value that can be drawn. An earlier one is a fallback, as in a browser."""
    fault = None
    for given in reversed(values):
        try:
            value = _substitute(given, style).strip()
        except KeyError as error:
            return _Undrawable(
                f"the SVG's {name} is {_shorten(given)}, and the file gives {error.args[0]} no "
                "value, as when it is copied out of a web page. Write the colour in its place"
            )
        if (word := value.lower()) in ("inherit", "initial", "unset", "revert", "revert-layer"):
            inherits = word == "inherit" or (word != "initial" and name in _INHERITED)
            return parent[name] if inherits else _INITIAL[name]
        if word in _NOT_GIVEN:
            continue
        if name == "color-scheme" or _write_paint(value, "black", dark=False):
            return value
        fault = fault or _refuse_colour(name, value)
        if value != given.strip():
            break  # A browser does not go back to an earlier value from a variable.
    return fault or style[name]


def _resolve(
    name: str, style: _Style, current: str | _Undrawable | None = None
) -> str | _Undrawable:
    value, current = style[name], current or style["color"]
    if not isinstance(value, str):
        return value
    if not isinstance(current, str) and "currentcolor" in value.lower():
        return current
    schemes = str(style["color-scheme"]).lower().split()
    dark = "dark" in schemes and "light" not in schemes
    return _write_paint(value, str(current), dark=dark) or _refuse_colour(name, value)


@cache
def _write_paint(value: str, current: str, *, dark: bool) -> str | None:
    """A colour, a keyword, or a link with its fallback. None if it is none of those."""
    if value.lower() in ("none", "context-fill", "context-stroke"):
        return value.lower()
    if not (tokens := parse(value)):
        return None
    first, *rest = tokens
    if (link := read_url(first)) is not None:
        fallback = _write_paint(tinycss2.serialize(rest), current, dark=dark) if rest else ""
        return None if fallback is None else f"url({link}) {fallback}".strip()
    # SVG 1.1 lets a printer's colour, such as icc-color(), follow the one for a screen.
    if all(token.type == "function" for token in rest):
        with suppress(ValueError):
            return to_hex(first.serialize(), current, dark)
    return None


def _refuse_colour(name: str, value: str) -> _Undrawable:
    return _Undrawable(
        f"the SVG's {name} is {_shorten(value)}, which is not a colour that can be drawn. "
        "Write it as #rrggbb"
    )


def _shorten(value: str) -> str:
    value = " ".join(value.split())
    return f'"{value[:80]}{"..." * (len(value) > 80)}"'
