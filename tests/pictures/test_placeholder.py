"""What a browser that resists fingerprinting hands over in place of a canvas."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from picture_files import encode, placeholder
from PIL import Image, ImageDraw

from logo_embed import api
from logo_embed.errors import StudyError
from logo_embed.pictures.decoding import read_picture

ROWS, COLUMNS = np.mgrid[:64, :80]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("placeholder") / "canvas"
    return lambda content: path.write_bytes(content) and read_picture(path)


@given(st.integers(16, 410), st.integers(16, 40), st.integers(0, 999), st.booleans(), st.booleans())
def test_the_stripes_are_refused_at_any_size(read, width, height, seed, opaque, lossy):
    image = placeholder(width, height, seed, opaque=opaque or lossy)

    with pytest.raises(StudyError, match=r"canvas: .* resists fingerprinting"):
        read(encode(image, "JPEG" if lossy else "PNG", quality=92))


@pytest.mark.parametrize(
    ("kind", "width"), [("PNG", 2000), ("JPEG", 1004), ("JPEG", 4001), ("WEBP", 300)]
)
def test_shrinking_and_compression_do_not_hide_them(read, kind, width):
    with pytest.raises(StudyError, match="resists fingerprinting"):
        read(encode(placeholder(width, 64, opaque=True), kind))


def paint(ink, colour=(0, 0, 0)):
    return Image.fromarray((255 - ink[..., None] * (255 - np.array(colour))).astype("uint8"))


def drawn_over(image):
    ImageDraw.Draw(image).ellipse((30, 20, 60, 50), "black", "white", 4)
    return image


KEPT = {
    "stripes": paint(COLUMNS % 8 < 4),
    "red stripes": paint(COLUMNS % 8 < 4, (224, 32, 32)),
    "hatching": paint((COLUMNS + ROWS) % 8 < 2),
    "soft stripes": paint(np.array([0.3, 1, 1, 0.7, 0, 0, 0, 0])[COLUMNS % 8], (32, 80, 224)),
    "squared paper": paint((COLUMNS % 8 == 0) | (ROWS % 8 == 0), (150, 180, 230)),
    "dithered scan": Image.new("L", (80, 64), 170).convert("1"),
    "halftone": paint((COLUMNS + ROWS) % 2 == 0),
    "noise": Image.fromarray(np.random.default_rng(0).integers(0, 256, (64, 80, 3), "uint8")),
    "a drawing on such stripes": drawn_over(placeholder(80, 64, opaque=True)),
    "large and white": Image.new("RGB", (2000, 64), "white"),
}


@pytest.mark.parametrize("kind", ["PNG", "JPEG"])
@pytest.mark.parametrize("name", KEPT)
def test_other_patterns_are_read(read, name, kind):
    assert read(encode(KEPT[name], kind)).size


def test_check_names_the_stripes_and_takes_a_white_canvas_for_blank(own_study):
    placeholder(300, 150).save(own_study / "drawings/avrulo/firefox.png")
    Image.new("RGBA", (300, 150), "white").save(own_study / "drawings/avrulo/tor.png")

    checked = api.check(data=own_study)

    (problem,) = checked.problems
    assert "firefox.png: the picture is the random stripes" in problem
    assert "drawings/avrulo/tor.png" in checked.blank
