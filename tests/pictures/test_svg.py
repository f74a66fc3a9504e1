import base64

import numpy as np
import pytest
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


REFUSED = {
    "text": (svg("<text><tspan>Acme</tspan></text>"), "Convert the text to outlines"),
    "cut off": (svg(SQUARE)[:-9], "cut off"),
    "no size": (svg(SQUARE, 'width="0" height="0"'), "has no size"),
    "too deep": (svg("<g>" * 5000 + "</g>" * 5000), "too intricate"),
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
