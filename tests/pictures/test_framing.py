import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw

from logo_embed.pictures.framing import Framing, drop_colour, frame, is_blank
from logo_embed.simulated.hand import draw_by_hand
from logo_embed.simulated.logos import LOGOS
from logo_embed.simulated.painting import render

FISH = np.asarray(render(LOGOS["avrulo"].parts).convert("RGB"))
SKETCH = np.asarray(
    draw_by_hand(LOGOS["avrulo"].parts, np.random.default_rng(0), fill="outline").convert("RGB")
)
LINES = np.broadcast_to(255 * (SKETCH.min(axis=2, keepdims=True) > 200), SKETCH.shape)


def framed(picture, **settings):
    return frame(np.asarray(picture).clip(0, 255).astype("uint8")[None], Framing(**settings))[0]


def similarity(first, second):
    first, second = (255.0 - framed(picture).ravel() for picture in (first, second))
    return first @ second / np.linalg.norm(first) / np.linalg.norm(second)


def on_paper(picture, tone, *, shadow=0.0, grain=3):
    rows, columns = np.mgrid[: picture.shape[0], : picture.shape[1]] / len(picture)
    light = 1 - shadow * (0.6 * rows + 0.4 * columns**2)
    noise = np.random.default_rng(0).normal(0, grain, picture.shape)
    return picture / 255 * np.array(tone) * light[..., None] + noise


@given(st.tuples(*[st.integers(0, 400)] * 4), st.floats(0.7, 2.5))
def test_place_and_size_on_the_canvas_do_not_matter(margins, zoom):
    side = round(len(SKETCH) * zoom)
    resized = Image.fromarray(SKETCH).resize((side, side), Image.Resampling.LANCZOS)
    moved = np.pad(resized, (margins[:2], margins[2:], (0, 0)), constant_values=255)

    assert similarity(moved, SKETCH) > 0.98


@pytest.mark.parametrize("picture", [FISH, SKETCH], ids=["filled", "lines"])
@pytest.mark.parametrize(
    "paper",
    [
        {"tone": (236, 231, 218)},
        {"tone": (200, 175, 140), "grain": 5},
        {"tone": (240, 240, 240), "shadow": 0.35},
        {"tone": (211, 211, 211), "grain": 0},
        {"tone": (250, 235, 200), "grain": 0},
        {"tone": (190, 150, 105), "grain": 5},
        {"tone": (170, 170, 170), "grain": 1},
    ],
    ids=["cream", "lamplight", "shadow", "grey-canvas", "cream-canvas", "brown", "dim-and-smooth"],
)
def test_paper_is_removed(picture, paper):
    assert similarity(on_paper(picture, **paper), picture) > 0.98
    assert is_blank(framed(on_paper(np.full_like(picture, 255), **paper))[None])[0]


@pytest.mark.parametrize(("centre", "spread", "fall"), [(0.2, 0.25, 0.45), (0.5, 0.1, 0.35)])
def test_a_pool_of_lamplight_is_removed(centre, spread, fall):
    rows, columns = np.mgrid[: SKETCH.shape[0], : SKETCH.shape[1]] / len(SKETCH) - centre
    light = 1 - fall + fall * np.exp(-(rows**2 + columns**2) / spread)

    assert similarity(on_paper(SKETCH * light[..., None], (240, 225, 190)), SKETCH) > 0.97


def test_a_white_shape_on_a_shaded_tile_is_not_lamplight():
    tile = on_paper(np.full((200, 200, 3), 255), (130, 150, 170), shadow=0.2, grain=0)
    tile[60:140, 60:140] = 255

    assert framed(tile)[25, 25].min() == 255
    assert framed(tile)[8, 8].max() < 150


def test_faint_pencil_comes_out_as_dark_as_pen():
    pencil = on_paper(190 + LINES * (65 / 255), (250, 250, 250), grain=2)

    assert similarity(pencil, LINES) > 0.98
    assert framed(pencil).min() == 0


@pytest.mark.parametrize("ink", [0, 255], ids=["black", "white"])
def test_ink_on_transparency_is_kept(ink):
    clear = np.dstack([np.full_like(LINES, ink), 255 - LINES[..., 0]])

    assert similarity(clear, LINES) > 0.999


@pytest.mark.parametrize("fill", [(200, 20, 30), (255, 220, 0), (173, 216, 230), (0, 0, 0)])
def test_a_logo_that_fills_its_frame_keeps_its_colour(fill):
    logo = Image.new("RGB", (200, 200), fill)
    ImageDraw.Draw(logo).ellipse((60, 60, 140, 140), fill="white")
    ink = 255 - np.array(fill)

    result = framed(logo)

    assert result[25, 25].tolist() == [255, 255, 255]
    assert 255 - result[8, 8] == pytest.approx(255 * ink / ink.max(), abs=20)


def test_a_speck_of_dust_neither_moves_the_frame_nor_makes_a_drawing():
    dusty, empty = np.pad(FISH, ((0, 300), (0, 300), (0, 0)), constant_values=255), FISH * 0 + 255
    dusty[-9:-7, -9:-7] = empty[9:11, 9:11] = 0

    assert similarity(dusty, FISH) > 0.999
    assert is_blank(framed(empty)[None])[0]


def test_colour_and_direction_survive():
    np.testing.assert_allclose(framed(FISH[:, ::-1]), framed(FISH)[:, ::-1], atol=1)
    np.testing.assert_allclose(framed(FISH[..., ::-1]), framed(FISH)[..., ::-1], atol=1)
    assert similarity(FISH[:, ::-1], FISH) < 0.9


def test_yellow_stays_visible_in_grey():
    assert drop_colour(np.array([[[[255, 255, 0]]]], "uint8")).max() < 128


def test_without_cropping_a_picture_is_only_resized():
    expected = Image.fromarray(FISH).resize((50, 50), Image.Resampling.BOX)

    assert np.abs(framed(FISH, crop=False).astype(int) - expected).mean() < 2


@given(st.integers(0, 3), st.booleans(), st.floats(0.25, 1))
def test_turning_a_drawing_turns_its_frame_whatever_the_pressure(turns, mirrored, pressure):
    def turn(picture):
        return np.rot90(picture[:, ::-1] if mirrored else picture, turns)

    faint = 255 - (255 - turn(LINES)) * pressure

    np.testing.assert_allclose(framed(faint), turn(framed(LINES)), atol=3)


@given(st.integers(170, 255), st.floats(0, 0.2), st.floats(0, 0.35), st.floats(1, 4))
def test_any_likely_paper_is_removed_and_blank_when_bare(brightness, warmth, shadow, grain):
    paper = {"tone": brightness * (1 - warmth * np.array([0, 0.4, 1])), "shadow": shadow}

    assert similarity(on_paper(SKETCH, grain=grain, **paper), SKETCH) > 0.97
    assert is_blank(framed(on_paper(np.full_like(SKETCH, 255), grain=grain, **paper))[None])[0]


@given(st.integers(1, 60), st.integers(1, 60), st.integers(0, 99))
def test_channels_that_say_nothing_change_nothing(height, width, seed):
    grey = np.random.default_rng(seed).integers(0, 256, (height, width, 1))
    colour = grey.repeat(3, axis=2)

    np.testing.assert_allclose(framed(colour), framed(grey), atol=1)
    np.testing.assert_allclose(framed(np.dstack([colour, grey * 0 + 255])), framed(grey), atol=1)


@given(st.integers(1, 40), st.integers(1, 40), st.sampled_from([1, 3, 4]), st.integers(0, 99))
def test_any_batch_frames_as_its_pictures_do_alone(height, width, channels, seed):
    batch = np.random.default_rng(seed).integers(0, 256, (3, height, width, channels), "uint8")

    with np.errstate(divide="raise", invalid="raise"):
        together = frame(batch, Framing())

    np.testing.assert_allclose(together, [framed(picture) for picture in batch], atol=1)
