import base64

import numpy as np
import pytest
from coloraide import Color
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from picture_files import encode, png
from PIL import Image

from logo_embed import api
from logo_embed.errors import StudyError
from logo_embed.pictures.decoding import read_picture

NAMESPACES = 'xmlns="http://www.w3.org/2000/svg" xmlns:x="http://www.w3.org/1999/xlink"'
SQUARE = '<rect width="10" height="10" fill="red"/>'
RED = [255, 0, 0, 255]


def svg(body, size='viewBox="0 0 20 10"'):
    return f"<svg {NAMESPACES} {size}>{body}</svg>"


def tile(fill=None, more=""):
    return f'<rect width="10" height="10" {f"fill={fill!r}" if fill else ""} {more}/>'


def embedded(content):
    link = f"data:image/png;base64,{base64.encodebytes(content).decode()}"
    return f'<image width="10" height="10" x:href="{link}"/>'


@pytest.fixture
def read(tmp_path):
    def read(source, encoding="utf-8"):
        (tmp_path / "logo.svg").write_text(source, encoding)
        return read_picture(tmp_path / "logo.svg")

    return read


DRAWN = {
    "plain": svg(SQUARE),
    "in millimetres": svg(SQUARE, 'width="40mm" height="20mm" viewBox="0 0 20 10"'),
    "vast": svg(SQUARE, 'width="2e9" height="1e9" viewBox="0,0,20,10"'),
    "minute": svg('<rect width=".7" height=".7" fill="red"/>', 'viewBox="0 0 1.4 .7"'),
    "with no view box": svg(SQUARE, 'width="20" height="10"'),
    "from a web page": f'<svg viewBox="0 0 20 10">{SQUARE}</svg>',
    "styled": svg('<style>.a{fill:red}</style><rect class="a" width="10" height="10"/><text/>'),
    "of parts": svg(f'<defs><g id="a">{SQUARE}</g></defs><a href="x"><use x:href="#a"/></a>'),
    "with entities": '<!DOCTYPE svg [<!ENTITY c "red">]>' + svg(SQUARE.replace("red", "&c;")),
    "with a picture in it": svg(embedded(encode(Image.new("RGB", (4, 4), "red"), "PNG"))),
}


@pytest.mark.parametrize("name", DRAWN)
def test_an_svg_is_drawn_large_and_in_proportion(read, name):
    picture = read(DRAWN[name])

    assert picture.shape == (500, 999, 4)
    assert np.all(picture[2:-2, 2:497] == RED)
    assert not picture[:, 502:, 3].any()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_byte_order_mark_is_no_obstacle(read, encoding):
    assert read(svg(f"<title>Café</title>{SQUARE}"), encoding)[9, 9].tolist() == RED


@pytest.mark.parametrize(
    "body",
    [
        '<image href="{}"/>',
        '<image x:href="file://{}"/>',
        '<image href="other.png"/>',
        '<image href="#other"/>',
        '<filter id="f"><feImage href="{}"/></filter>',
        '<use href="{}#part"/>',
        '<image href="data:image/svg+xml,%3Csvg/%3E"/>',
    ],
)
def test_no_other_file_is_drawn(read, tmp_path, body):
    Image.new("RGB", (4, 4), "red").save(tmp_path / "other.png")

    with pytest.raises(StudyError, match=r"logo\.svg: the SVG links to another file"):
        read(svg(body.format(tmp_path / "other.png")))


def test_no_entity_comes_from_another_file(read, tmp_path):
    (tmp_path / "part.xml").write_text(SQUARE)
    doctype = f'<!DOCTYPE svg [<!ENTITY part SYSTEM "{tmp_path}/part.xml">]>'

    with pytest.raises(StudyError, match="damaged"):
        read(doctype + svg("&part;"))


def read_tiles(read, tiles, sheet=""):
    """The colour of each, from one drawing, as starting the renderer takes a while."""
    row = "".join(f'<g transform="translate({10 * n})">{t}</g>' for n, t in enumerate(tiles))
    picture = read(svg(f"<style>{sheet}</style>{row}", f'viewBox="0 0 {10 * len(tiles)} 10"'))
    return picture[
        len(picture) // 2, ((np.arange(len(tiles)) + 0.5) * 999 / len(tiles)).astype(int)
    ]


# As Chromium paints them.
COLOURS = {
    "oklch(58% .22 27)": (223, 34, 37),
    "oklch(.7 .4 150)": (0, 214, 0),
    "lab(50 60 -40)": (189, 67, 189),
    "lch(50% 60 1rad)": (180, 95, 29),
    "hwb(200 10% 20%)": (26, 145, 204),
    "color(display-p3 .81 .22 .18)": (225, 33, 32),
    "hsl(.5turn 80 40)": (20, 184, 184),
    "CanvasText": (0, 0, 0),
    "color-mix(in srgb, red 30%, blue)": (77, 0, 179),
    "color-mix(in oklch longer hue, red, blue)": (0, 147, 0),
    "color-mix(in lch, white, blue)": (175, 137, 255),
    "light-dark(red, blue)": (255, 0, 0),
    "oklch(from red calc(l * .8) c calc(h + 90))": (88, 113, 0),
    "hsl(calc(100deg + 20deg * 2) calc(50% + 10%) 40%)": (41, 163, 82),
}


def test_modern_colours_are_drawn(read):
    drawn = read_tiles(read, [f'<g color="green">{tile(colour)}</g>' for colour in COLOURS])

    np.testing.assert_allclose(drawn[:, :3], list(COLOURS.values()), atol=1)


# Each comes out red. A rule is for the class `a`, which becomes the case's own.
RULES = [
    ".a{fill:var(--root)}",
    ".a{--x:var(--y);--y:255 0 0;fill:rgb(var(--none, var(--x)))}",
    ".a{--x:var(--y);--y:var(--x);fill:var(--x, red)}",
    ".a{fill:red}@media (prefers-color-scheme: dark){.a{fill:white}}@media print{.a{fill:blue}}",
    "@media screen and (prefers-color-scheme:light), print{.a{fill:red}}",
    "@supports (fill:oklch(0 0 0)){.a{fill:red}}@supports not (fill:lab(0 0 0)){.a{fill:blue}}",
    ".a{fill:red}@layer base{g .a{fill:blue}}",
    ".a{fill:red!important}g .a{fill:blue}",
    "g{.a:not(.b){fill:red}}",
    ".a{fill:red;fill:unheard-of(1)}.a:hover{fill:blue}",
    ".a{color-scheme:dark;fill:light-dark(blue, red)}",
    "@property --p{syntax:'*';inherits:true;initial-value:red}.a{fill:var(--p)}",
]
ELEMENTS = [
    tile("blue", 'style="fill:blue;fill:color(srgb 1 0 0)"'),
    tile("red icc-color(press, 0, 1, 1, 0)", 'stroke="null"'),
    '<g fill="currentColor" color="blue">' + tile(more='color="var(--root)"') + "</g>",
    f'<symbol id="s">{tile("var(--x)")}</symbol><use href="#s" style="--x:blue"/>',
    '<use x:href="#s" style="--x:red"/>',
    '<linearGradient id="g"><stop stop-color="var(--root)"/></linearGradient>' + tile("url(#g)"),
    tile("url(#gone) hwb(0 0% 0%)") + tile("var(--unseen)", 'display="none"'),
]


def test_styles_cascade_as_in_a_browser(read):
    sheet = ":root,:host{--root:red}" + "".join(
        rule.replace(".a", f".a{n}") for n, rule in enumerate(RULES)
    )
    tiles = [tile(more=f'class="a{n}"') for n in range(len(RULES))] + ELEMENTS

    drawn = read_tiles(read, tiles, sheet).tolist()

    wrong = {case: each for case, each in zip(RULES + ELEMENTS, drawn, strict=True) if each != RED}
    assert wrong == {ELEMENTS[3]: [0, 0, 255, 255]}


@settings(max_examples=3, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.binary(min_size=3, max_size=3), min_size=6, max_size=6))
def test_a_colour_is_the_same_in_any_space(read, colours):
    spaces = ["oklch", "oklab", "lab", "lch", "hwb", "display-p3"]
    written = [
        Color(f"#{c.hex()}").convert(s).to_string() for c, s in zip(colours, spaces, strict=True)
    ]

    drawn = read_tiles(read, [tile(f"var(--none, {colour})") for colour in written])

    np.testing.assert_allclose(drawn[:, :3], list(map(list, colours)), atol=1)


REFUSED = {
    "text": (svg("<text><tspan>Acme</tspan></text>"), "Convert the text to outlines"),
    "cut off": (svg(SQUARE)[:-9], "cut off"),
    "no size": (svg(SQUARE, 'width="0" height="0"'), "has no size"),
    "too deep": (svg("<g>" * 5000 + "</g>" * 5000), "too intricate"),
    "no variable": (svg(tile("var(--brand)")), "gives --brand no value"),
    "no colour": (svg(f'<g fill="device-cmyk(0 1 1 0)">{tile("inherit")}</g>'), "device-cmyk"),
    "no colour in a stop": (
        svg(
            f'<linearGradient id="g"><stop stop-color="e02020"/></linearGradient>{tile("url(#g)")}'
        ),
        'stop-color is "e02020"',
    ),
    "no gradient": (svg(tile("url(#g)")), "not in the file"),
    "a linked sheet": (svg("<style>@import 'brand.css';</style>"), "styles from another file"),
    "a sheet before it": ('<?xml-stylesheet href="a.css"?>' + svg(SQUARE), "from another file"),
    "too long": (svg(" " * 10**7), "larger than 10 MB"),
    "a vast picture in it": (svg(embedded(png((13_000, 12_000), 8, 0))), "150,000,000 pixels"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_what_cannot_be_drawn_truly_is_refused(read, name):
    source, cause = REFUSED[name]

    with pytest.raises(StudyError, match=rf"logo\.svg: .*{cause}"):
        read(source)


def test_an_svg_reference_grades_as_its_png_does(own_study, visnet):
    reference = own_study / "references/bozuk.png"
    with Image.open(reference) as logo:
        size = f'width="10" height="{10 * logo.height / logo.width}"'
    source = svg(embedded(reference.read_bytes()), size)
    before = api.score(data=own_study, run=visnet.path).grades.likeness
    reference.with_suffix(".svg").write_text(source)
    reference.unlink()

    after = api.score(data=own_study, run=visnet.path).grades.likeness

    assert np.corrcoef(before, after)[0, 1] > 0.99
