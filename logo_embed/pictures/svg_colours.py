"""Any CSS colour as the hexadecimal sRGB that the renderer knows.

ColorAide reads and converts single colours. What CSS builds from them is worked out here:
`color-mix()`, `light-dark()`, relative colours and `calc()`.
"""

import math
from collections.abc import Iterable, Mapping
from functools import cache
from typing import TYPE_CHECKING, Any

import tinycss2
import tinycss2.color3

if TYPE_CHECKING:
    from coloraide import Color

Token = Any  # One of tinycss2's component values.

_SYSTEM = {"canvas": "white", "window": "white", "canvastext": "black", "windowtext": "black"}
_SPACES = {"rgb": "srgb", "rgba": "srgb", "hsla": "hsl", "xyz": "xyz-d65"}  # ColorAide's names.
# Each function's channels, and what CSS counts to where ColorAide counts to 1.
_CHANNELS = {
    **dict.fromkeys(("rgb", "rgba"), (("r", 255), ("g", 255), ("b", 255))),
    **dict.fromkeys(("hsl", "hsla"), (("h", 1), ("s", 100), ("l", 100))),
    "hwb": (("h", 1), ("w", 100), ("b", 100)),
}
_DEGREES = {"deg": 1, "grad": 0.9, "rad": 180 / math.pi, "turn": 360}


def parse(text: str) -> list[Token]:
    return strip(tinycss2.parse_component_value_list(text))


def strip(tokens: Iterable[Token]) -> list[Token]:
    return [token for token in tokens if token.type not in ("whitespace", "comment")]


def split_at_commas(tokens: Iterable[Token]) -> list[list[Token]]:
    parts: list[list[Token]] = [[]]
    for token in tokens:
        if token == ",":
            parts.append([])
        else:
            parts[-1].append(token)
    return parts


@cache
def to_hex(colour: str, current: str = "black", dark: bool = False) -> str:
    """As #rrggbbaa, clipped to sRGB as browsers do. Raises ValueError if it is not a colour.

    `current` is what `currentColor` stands for, and `dark` chooses within `light-dark()`.
    """
    try:
        # The colours of CSS 3 are read without ColorAide, which is slow to import.
        channels = tinycss2.color3.parse_color(colour)
        if not isinstance(channels, tuple):
            (token,) = parse(colour)
            srgb = _read(token, current, dark).convert("srgb")
            channels = (*srgb.coords(nans=False), srgb.alpha(nans=False))
        return "#" + bytes(int(min(max(c, 0), 1) * 255 + 0.5) for c in channels).hex()
    except (LookupError, TypeError, AttributeError, ArithmeticError) as error:
        raise ValueError(colour) from error


def _read(token: Token, current: str, dark: bool) -> Color:
    from coloraide import Color

    if token.type != "function":
        name = token.serialize().lower()
        return Color(current if name == "currentcolor" else _SYSTEM.get(name, name))
    function, arguments = token.lower_name, strip(token.arguments)
    if function == "light-dark":
        (light,), (other,) = split_at_commas(arguments)
        return _read(other if dark else light, current, dark)
    if function == "color-mix":
        return _mix(split_at_commas(arguments), current, dark)
    channels = {}
    if arguments[0].serialize().lower() == "from":
        _, origin, *arguments = arguments
        space = arguments[0].lower_value if function == "color" else function
        channels = _name_channels(_read(origin, current, dark), space)
        if "/" not in arguments:
            arguments += parse("/ alpha")
    return Color(f"{function}({' '.join(_write(each, channels) for each in arguments)})")


def _mix(parts: list[list[Token]], current: str, dark: bool) -> Color:
    """Shares that come to under 100% leave the rest transparent."""
    method = ["oklab"]
    if parts[0][0].serialize().lower() == "in":
        method = [word.lower_value for word in parts.pop(0)[1:]]
    colours, shares = [], []
    for part in parts:
        given = [t for t in part if t.type == "percentage" or _is_calculation(t)]
        (colour,) = (token for token in part if token not in given)
        colours.append(_read(colour, current, dark))
        shares.append(_calculate(given, {}) / 100 if given else None)
    stated = [share for share in shares if share is not None]
    rest = max(1 - sum(stated), 0) / max(len(shares) - len(stated), 1)
    (first, second), weights = colours, [rest if share is None else share for share in shares]
    mixed = first.mix(
        second,
        weights[1] / sum(weights),
        space=_SPACES.get(method[0], method[0]),
        hue=method[1] if method[1:] else "shorter",
    )
    return mixed.set("alpha", mixed.alpha(nans=False) * min(sum(weights), 1))


def _name_channels(origin: Color, space: str) -> dict[str, float]:
    """What the keywords of a relative colour, such as `l`, `c` and `h`, stand for."""
    letters = space[-3:] if space.endswith(("lab", "lch")) else "xyz" if "xyz" in space else "rgb"
    scales = _CHANNELS.get(space) or [(letter, 1) for letter in letters]
    values = origin.convert(_SPACES.get(space, space)).coords(nans=False)
    named = {letter: value * scale for (letter, scale), value in zip(scales, values, strict=True)}
    return named | {"alpha": origin.alpha(nans=False)}


def _write(token: Token, channels: Mapping[str, float]) -> str:
    """An argument of a colour function, with any calculation done."""
    text = token.serialize()
    if _is_calculation(token) or text.lower() in channels:
        return f"{_calculate([token], channels):f}{'%' * ('%' in text)}"
    return text


def _is_calculation(token: Token) -> bool:
    return token.type == "function" and token.lower_name in ("calc", "min", "max", "clamp")


def _calculate(tokens: list[Token], channels: Mapping[str, float]) -> float:
    """A sum of products. Angles count in degrees, and percentages as their number."""
    terms: list[float] = []
    operators = ["+", *(token.value for token in tokens[1::2])]
    for operator, token in zip(operators, tokens[::2], strict=True):
        value = _evaluate(token, channels)
        if operator in ("+", "-"):
            terms.append(value if operator == "+" else -value)
        else:
            terms[-1] *= value ** {"*": 1, "/": -1}[operator]
    return sum(terms)


def _evaluate(token: Token, channels: Mapping[str, float]) -> float:
    match token.type:
        case "number" | "percentage":
            return token.value
        case "dimension":
            return token.value * _DEGREES[token.lower_unit]
        case "ident":
            return channels[token.lower_value]
        case "() block":
            return _calculate(strip(token.content), channels)
    values = sorted(_calculate(part, channels) for part in split_at_commas(strip(token.arguments)))
    return values[{"calc": 0, "min": 0, "max": -1, "clamp": 1}[token.lower_name]]
