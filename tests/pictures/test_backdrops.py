"""What lies around a drawing and is no part of it: dust, dark edges and tinted paper."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw

from logo_embed.pictures.framing import Framing, frame, resample_ink


def page(ink=1.0, *dots):
    """A house in thin strokes, from (200, 300) to (400, 500), and black dots 5 pixels across."""
    image = Image.new("L", (600, 800), 255)
    house = [(200, 380), (300, 300), (400, 380), (200, 380), (200, 500), (400, 500), (400, 380)]
    ImageDraw.Draw(image).line(house, fill=round(255 * (1 - ink)), width=4)
    for x, y in dots:
        image.paste(0, (x, y, x + 5, y + 5))
    return np.array(image)


def scanned(picture):
    return picture * 0.95 + np.random.default_rng(0).normal(0, 1.5, picture.shape)


def as_batch(picture):
    return np.atleast_3d(np.asarray(picture)).clip(0, 255).astype("uint8")[None]


def framed(picture):
    return frame(as_batch(picture), Framing())[0].astype(int)


def similarity(first, second):
    first, second = (255.0 - framed(picture).ravel() for picture in (first, second))
    return first @ second / np.linalg.norm(first) / np.linalg.norm(second)


def edged(picture, where):
    picture = picture.copy()
    for part in where:
        picture[part] = 60
    return picture


def lettered(fill, ink, size=120):
    image = Image.fromarray(np.broadcast_to(fill, (400, 400, 3)).astype("uint8"))
    ImageDraw.Draw(image).text((200, 200), "HOP", fill=ink, font_size=size, anchor="mm")
    return image


FAR = st.tuples(st.integers(0, 120) | st.integers(480, 595), st.integers(0, 795))
EDGES = {
    "left": [np.s_[:, :3]],
    "wide": [np.s_[-12:]],
    "corner": [np.s_[:6], np.s_[:, -6:]],
    "border": [np.s_[0], np.s_[-1], np.s_[:, 0], np.s_[:, -1]],
}
PINK, GRADIENT = (255, 209, 220), np.linspace([[255, 220, 120]], [[250, 170, 190]], 400)


@given(st.lists(FAR, min_size=1, max_size=2), st.floats(0.2, 1))
def test_dust_neither_hides_a_drawing_nor_moves_its_frame(dots, ink):
    assert similarity(scanned(page(ink, *dots)), page()) > 0.97


def test_dust_among_faint_strokes_does_not_outshine_them():
    assert similarity(scanned(page(0.2, (300, 440))), page()) > 0.97


def test_a_dusty_page_is_blank():
    assert framed(scanned(page(0, (50, 50), (450, 700), (300, 90), (90, 500)))).min() == 255


def test_a_dot_near_a_drawing_stays():
    top = framed(page(1, (298, 270)))[:6]

    assert top[:, 22:28].min() < 200
    assert top[:, :20].min() == 255


def test_a_drawing_made_of_dots_is_no_dust():
    turns = np.linspace(0, 2 * np.pi, 30, endpoint=False)
    ring = framed(page(0, *(300 + 200 * np.c_[np.cos(turns), np.sin(turns)]).astype(int)))

    assert max(ring[:5].min(), ring[-5:].min(), ring[:, :5].min(), ring[:, -5:].min()) < 150


def test_a_thin_line_far_from_the_rest_stays():
    underlined = page()
    underlined[700, 270:330] = 0

    assert framed(underlined)[44:].min() < 230
    assert framed(underlined)[30:42].min() == 255


@pytest.mark.parametrize("name", EDGES)
def test_a_dark_edge_is_no_drawing(name):
    assert similarity(scanned(edged(page(0.4), EDGES[name])), page()) > 0.98
    assert framed(edged(page(0), EDGES[name])).min() == 255


@pytest.mark.parametrize(
    "strokes",
    [
        [np.s_[:4], np.s_[-4:], np.s_[:, :4], np.s_[:, -4:], np.s_[90:110, 90:110]],
        [np.s_[:4], np.s_[:, 90:110]],
    ],
    ids=["frame", "letter-t"],
)
def test_a_tightly_cropped_logo_keeps_its_edges(strokes):
    logo = edged(np.full((200, 200), 255), strokes)

    assert similarity(logo, np.pad(logo, 40, constant_values=255)) > 0.99


@pytest.mark.parametrize("tone", [(158, 204, 242), (168, 168, 168), PINK])
def test_thin_strokes_make_a_light_backdrop_paper(tone):
    assert similarity(page()[..., None] / 255 * tone, page()) > 0.99


@pytest.mark.parametrize(
    ("fill", "ink", "size"),
    [(PINK, "white", 120), (PINK, "white", 20), (PINK, "black", 120), (GRADIENT, "navy", 120)],
    ids=["white", "fine-white", "black", "gradient"],
)
def test_lettering_keeps_its_pale_fill(fill, ink, size):
    result = framed(lettered(fill, ink, size))

    assert result[0].min() == 255
    assert result[[6, 6, 43, 43], [6, 43, 6, 43]].min(axis=1).max() < 225


def test_a_pale_shape_at_the_edge_of_a_scan_is_no_shadow():
    picture = page()
    picture[600:, 400:] = 160

    assert similarity(scanned(picture), picture) > 0.98


@given(st.tuples(*[st.integers(0, 255)] * 3))
def test_a_canvas_of_one_colour_is_blank(colour):
    assert framed(np.full((40, 60, 3), colour)).min() == 255


def test_light_strokes_on_a_dark_canvas_are_not_blank():
    assert framed(255 - page()).min() == 0


@given(st.integers(1, 90), st.integers(1, 90), st.integers(1, 25), st.integers(0, 99))
def test_resampling_in_bands_matches_whole_matrices(height, width, side, seed):
    random = np.random.default_rng(seed)
    ink, extent = random.random((2, 3, height, width)), random.uniform(1, 100, (2, 1))
    centre = [random.uniform(0, length, (2, 1)) for length in (height, width)]
    inside = [random.integers(0, 2, (2, length)) for length in (height, width)]

    result = resample_ink(ink, centre, extent, inside, side, np)

    for n, step in enumerate(extent[:, 0] / side):
        reach, offsets = max(1.2 * step, 1), (np.arange(side)[:, None] + 0.5 - side / 2) * step
        down, across = (
            ((reach + 1) / 2 - abs(at[n] + offsets - np.arange(len(kept[n])) - 0.5)).clip(0, 1)
            * kept[n]
            / reach
            for at, kept in zip(centre, inside, strict=True)
        )
        np.testing.assert_allclose(result[n], down @ ink[n] @ across.T, atol=1e-5)
