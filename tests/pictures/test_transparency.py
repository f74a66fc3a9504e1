"""White on transparency: a shape of its own, or a detail, a backing or an eraser's track."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw

from logo_embed.pictures.framing import Framing, frame, is_blank

# MAYBE marks the white shapes that should be kept, and so come out black.
RED, WHITE, BLACK, CLEAR, MAYBE = "#d01020", "white", "black", (0, 0, 0, 0), None
DISC = ("ellipse", (0, 10, 80, 90), RED)
WORD = [("rectangle", (x, 35, x + 14, 65), MAYBE) for x in (100, 125, 150, 185)]
PICTURES = {
    "all white": WORD,
    "a word beside a symbol": [DISC, *WORD],
    "a word inside a ring": [
        ("ellipse", (60, 0, 160, 99), RED),
        ("ellipse", (66, 6, 154, 93), CLEAR),
        *WORD[:2],
    ],
    "a detail": [DISC, ("rectangle", (25, 35, 55, 65), WHITE)],
    "a detail and a word": [DISC, ("rectangle", (25, 35, 55, 65), WHITE), *WORD],
    "a stripe and a word": [DISC, ("rectangle", (1, 45, 79, 55), WHITE), *WORD],
    "a backing": [("ellipse", (0, 0, 199, 99), WHITE), ("ellipse", (70, 20, 130, 80), RED)],
    "an eraser through colour": [DISC, ("rectangle", (40, 40, 190, 70), WHITE)],
    "an eraser beside black": [
        ("ellipse", (0, 10, 80, 90), BLACK),
        ("ellipse", (120, 20, 180, 80), WHITE),
    ],
    "a speck": [DISC, ("rectangle", (150, 50, 155, 55), WHITE)],
}


def draw(shapes, *, backdrop, maybe):
    image = Image.new("RGBA", (200, 100), backdrop)
    for shape, box, colour in shapes:
        fill = {MAYBE: maybe, CLEAR: backdrop}.get(colour, colour)
        getattr(ImageDraw.Draw(image), shape)(box, fill=fill)
    return image


def framed(image):
    return frame(np.asarray(image)[None], Framing())


@pytest.mark.parametrize("name", PICTURES)
@pytest.mark.parametrize("hidden", [0, 255], ids=["clear-black", "clear-white"])
@pytest.mark.parametrize("size", [(200, 100), (130, 65)], ids=["sharp", "smooth"])
def test_only_white_that_stands_alone_is_kept(name, hidden, size):
    clear = draw(PICTURES[name], backdrop=(hidden, hidden, hidden, 0), maybe=WHITE)
    expected = draw(PICTURES[name], backdrop=WHITE, maybe=BLACK).convert("RGB")

    result, wanted = (framed(p.resize(size, Image.Resampling.BOX)) for p in (clear, expected))

    assert np.abs(result.astype(int) - wanted).mean() < 1


@pytest.mark.parametrize("backdrop", [CLEAR, WHITE])
def test_an_untouched_canvas_is_blank(backdrop):
    assert is_blank(framed(draw([], backdrop=backdrop, maybe=WHITE)))[0]


@given(st.integers(0, 99))
def test_colour_under_clear_pixels_does_not_matter(seed):
    pixels = np.array(draw([DISC, *WORD], backdrop=CLEAR, maybe=WHITE))
    noise = np.random.default_rng(seed).integers(0, 256, pixels.shape, "uint8") * np.uint8(
        [1, 1, 1, 0]
    )

    assert np.array_equal(framed(np.where(pixels[..., 3:], pixels, noise)), framed(pixels))
