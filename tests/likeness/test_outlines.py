"""Regions, outlines, their fit, and the faults that it shows."""

import cmath
import io
import itertools
import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import Image, ImageDraw, ImageOps
from scipy import ndimage

from logo_embed.likeness import matching
from logo_embed.likeness.faults import find_faults, misfit
from logo_embed.likeness.layouts import prepare_logo
from logo_embed.likeness.matching import match
from logo_embed.likeness.outlines import trace
from logo_embed.likeness.regions import are_flat, dilate, to_colour
from logo_embed.pictures.framing import Framing, drop_colour, frame

FAULTS = "mirrored", "missing", "added", "colour", "distorted"
SAIL = [(130, 40), (130, 250), (290, 250)], "#1e50d0"
HULL = [(60, 280), (330, 280), (280, 350), (100, 350)], "#e02020"
FLAG = [(30, 60), (100, 60), (100, 130), (30, 130)], "#18a038"
SUN = [(260, 30), (330, 60), (320, 140), (240, 110)], "#1e50d0"
BOAT = SAIL, HULL, FLAG
LETTER_F = [(120, 350), (120, 50), (300, 50)], [(120, 190), (250, 190)]
LETTER_E = *LETTER_F, [(120, 350), (300, 350)]


def framed(image, side=176):
    return frame(np.asarray(image)[None], Framing(side=side))[0]


def paint(shapes, style="filled", slip=0):
    """Polygons with each corner off by about `slip` pixels."""
    image, rng = Image.new("RGB", (400, 400), "white"), np.random.default_rng(0)
    for corners, colour in shapes:
        corners = [tuple(corner) for corner in rng.normal(corners, slip)]
        mask = Image.new("1", image.size)
        if style != "outlined":
            ImageDraw.Draw(mask).polygon(corners, 1)
        if style == "scribbled":
            for x in range(0, 800, 12):
                ImageDraw.Draw(mask).line([(x, 0), (x - 400, 400)], 0, 3)
        ImageDraw.Draw(mask).line([*corners, corners[0]], 1, 5)
        image.paste(colour, mask=mask)
    return image


def write(strokes, width, colour="black", ground=None):
    image = Image.new("RGB", (400, 400), "white")
    if ground:
        ImageDraw.Draw(image).rectangle((10, 5, 390, 395), ground)
    for stroke in strokes:
        ImageDraw.Draw(image).line(stroke, colour, width, joint="curve")
    return image


def outline(image):
    return trace(framed(image))


def prepare(image):
    return prepare_logo(framed(image))


def found(faults):
    return {name for name in FAULTS if getattr(faults, name) > 0.5}


@pytest.fixture(scope="module")
def boat():
    return prepare(paint(BOAT))


@pytest.mark.parametrize("side", [64, 176, 224])
@pytest.mark.parametrize("style", ["filled", "scribbled", "outlined"])
def test_a_faithful_drawing_costs_little_however_it_is_filled(style, side):
    drawing, logo = framed(paint(BOAT, style, slip=4), side), framed(paint(BOAT), side)

    assert find_faults(trace(drawing), prepare_logo(logo)).fidelity > 0.9


@pytest.mark.parametrize("style", ["filled", "scribbled", "outlined"])
@pytest.mark.parametrize(
    ("shapes", "flip", "expected"),
    [
        (BOAT, True, {"mirrored"}),
        ((SAIL, HULL), False, {"missing"}),
        ((*BOAT, SUN), False, {"added"}),
        (((SAIL[0], HULL[1]), (HULL[0], SAIL[1]), FLAG), False, {"colour"}),
        ([(corners, "black") for corners, _ in BOAT], False, {"colour"}),
        ((SAIL, HULL), True, {"mirrored", "missing"}),
    ],
    ids=["mirrored", "missing", "added", "swapped-colours", "black", "two-faults"],
)
def test_each_fault_is_found_and_no_other(boat, shapes, flip, expected, style):
    image = paint(shapes, style, slip=2)

    faults = find_faults(outline(ImageOps.mirror(image) if flip else image), boat)

    assert found(faults) == expected
    assert faults.fidelity == pytest.approx({1: 0.62, 2: 0.44}[len(expected)], abs=0.12)


def test_the_points_without_partners_are_the_missing_part(boat):
    absence = find_faults(outline(paint((SAIL, HULL))), boat).absence

    flag = (boat.outline.points.real < -0.2) & (boat.outline.points.imag < -0.1)
    assert absence[flag].mean() > 0.8
    assert absence[~flag].mean() < 0.1


def test_a_rougher_hand_costs_more_and_another_shape_most(boat):
    images = [paint(BOAT, slip=slip) for slip in (0, 5, 10, 20)] + [write(LETTER_E, 5)]

    fidelities = [find_faults(outline(image), boat).fidelity for image in images]

    assert all(better > worse for better, worse in itertools.pairwise(fidelities))
    assert fidelities[0] > 0.999
    assert 0.25 < fidelities[-1] < 0.4


def test_other_shades_of_the_right_hues_cost_little(boat):
    shades = [(SAIL[0], "#40b0f0"), (HULL[0], "#a81818"), (FLAG[0], "#4cc417")]

    assert find_faults(outline(paint(shades)), boat).colour < 0.05


def test_grey_pictures_keep_their_inner_edges_and_have_no_wrong_colour():
    tile = [(10, 10), (390, 10), (390, 390), (10, 390)], "#0058a3"
    shapes = tile, (SAIL[0], "#ffda1a")
    pictures = np.stack([framed(paint(shapes, "outlined", 2)), framed(paint(shapes))])
    drawing, logo = drop_colour(pictures)

    faults = find_faults(trace(drawing), prepare_logo(logo))

    assert faults.colour == 0
    assert faults.fidelity > 0.9


def test_a_symmetric_logo_is_not_found_mirrored():
    logo = prepare(paint([([(200, 40), (350, 340), (50, 340)], "black")]))
    leaning = paint([([(220, 40), (350, 330), (50, 350)], "black")])

    for image in (leaning, ImageOps.mirror(leaning)):
        assert find_faults(outline(image), logo).mirrored < 0.01


def test_a_line_stands_for_a_bold_stroke_of_ink_or_of_paper():
    frame_line = [(10, 5), (390, 5), (390, 395), (10, 395), (10, 5)]
    pairs = [
        (write(LETTER_F, 4), write(LETTER_F, 36)),
        (write([*LETTER_F, frame_line], 4), write(LETTER_F, 30, "white", "black")),
    ]

    for drawing, logo in pairs:
        assert find_faults(outline(drawing), prepare(logo)).fidelity > 0.9


def test_misfit_is_least_for_the_same_letter_and_does_not_mirror():
    leaning = write([[(x * 0.8 - y * 0.1 + 50, y) for x, y in line] for line in LETTER_F], 4)
    bold = write(LETTER_F, 24)
    others = bold, write(LETTER_E, 24), ImageOps.mirror(bold)

    same, *different = (misfit(outline(leaning), prepare(other)) for other in others)

    assert 2 * same < min(different)


@settings(max_examples=15, deadline=None, derandomize=True)
@given(size=st.floats(0.8, 1.2), turn=st.floats(-0.15, 0.15), shift=st.floats(-0.1, 0.1))
def test_the_warp_undoes_a_similarity(boat, size, turn, shift):
    true = boat.outline
    places = true.places * cmath.rect(size, turn) + shift
    moved = replace(true, places=places, directions=true.directions * cmath.rect(1, 2 * turn))

    fit = match(moved, boat)

    assert abs(fit.move(places) - true.places).max() < 0.02
    assert abs(matching.move_back(true.places, fit.warp, False) - places).max() < 0.025


def check_sound(picture, boat):
    odd = trace(picture)
    assert isinstance(are_flat(picture[None]), bool)
    logo = prepare_logo(picture)
    for pair in (odd, boat), (boat.outline, logo), (odd, logo):
        faults = find_faults(*pair)
        assert all(0 <= getattr(faults, name) <= 1 for name in FAULTS)
        assert 0.25 <= faults.fidelity <= 1
        assert 0 <= misfit(*pair) < math.inf
    assert find_faults(trace(picture), boat).fidelity == find_faults(odd, boat).fidelity


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "inked",
    [np.s_[:0], np.s_[88, 88], np.s_[86:90, 86:90], np.s_[88], np.s_[:], np.s_[::2]],
    ids=["blank", "pixel", "dot", "line", "solid", "stripes"],
)
def test_degenerate_pictures_give_sound_figures(boat, inked):
    picture = np.full((176, 176, 3), 255, "uint8")
    picture[inked] = 0

    check_sound(picture, boat)


@pytest.mark.filterwarnings("error")
@settings(max_examples=10, deadline=None, derandomize=True)
@given(picture=st.integers(1, 12).flatmap(lambda side: arrays("uint8", (side, side, 3))))
def test_any_picture_gives_sound_figures(boat, picture):
    check_sound(picture, boat)


def test_noise_gives_sound_figures(boat):
    check_sound(np.random.default_rng(0).integers(0, 256, (176, 176, 3), "uint8"), boat)


def test_a_blank_drawing_lacks_everything(boat):
    blank = trace(np.full((64, 64, 3), 255, "uint8"))

    assert found(find_faults(blank, boat)) == {"missing", "distorted"}
    assert misfit(blank, boat) == 2


def test_graphics_are_flat_and_shaded_things_are_not():
    ink, jpeg = 255.0 - np.asarray(paint(BOAT)), io.BytesIO()
    paint(BOAT).save(jpeg, "JPEG", quality=50)
    texture = ndimage.gaussian_filter(
        np.random.default_rng(0).normal(size=(400, 400, 1)), (6, 6, 0)
    )
    faded = 255 - ink * np.linspace(0.5, 1, 400)[:, None]
    shaded = 255 - ink * (0.6 + 0.2 * texture / texture.std()).clip(0, 1)

    assert are_flat(framed(paint(BOAT))[None])
    assert are_flat(framed(write(LETTER_E, 3))[None])
    assert are_flat(framed(Image.open(jpeg))[None])
    assert are_flat(framed(faded.astype("uint8"))[None])
    assert not are_flat(framed(shaded.astype("uint8"))[None])


@given(shade=arrays(float, (3, 1), elements=st.floats(0, 0.8)), strength=st.floats(0.2, 1))
def test_thinning_ink_keeps_its_colour(shade, strength):
    assert to_colour(1 - strength * (1 - shade)) == pytest.approx(to_colour(shade), abs=1e-6)


@given(image=arrays("uint8", (9, 7)), radius=st.integers(0, 4))
def test_dilation_matches_scipy(image, radius):
    expected = image
    for step in range(radius):
        footprint = ndimage.generate_binary_structure(2, 2 - step % 2)
        expected = ndimage.maximum_filter(expected, footprint=footprint, mode="nearest")

    assert (dilate(image, radius) == expected).all()


def test_the_kernel_matches_a_loop():
    x, u, y, v = np.random.default_rng(0).normal(0, 0.2, (4, 5, 2)) @ (1, 1j)

    kernel = matching.kernel(matching.embed(x, u, 0.2), matching.embed(y, v, 0.2))

    for i, j in np.ndindex(5, 5):
        exponent = abs(x[i] - y[j]) ** 2 / 0.2**2 + abs(u[i] - v[j]) ** 2
        assert kernel[i, j] == pytest.approx(math.exp(-exponent / 2), rel=1e-4)


def test_the_solved_warp_minimises_its_energy():
    rng = np.random.default_rng(0)
    x, y, prior = rng.normal(0, 0.3, (3, 6, 2)) @ (1, 1j)
    basis, plan, ridge = matching._basis(x)[:, :6], rng.random((6, 6)), rng.random(6)

    def energy(warp):
        pairs = sum(plan[i, j] * abs(basis[i] @ warp - y[j]) ** 2 for i, j in np.ndindex(6, 6))
        return pairs + sum(ridge[k] * abs(warp[k] - prior[k]) ** 2 for k in range(6))

    best = matching._solve(basis, plan, y, ridge, prior)

    for step, nudge in itertools.product(np.eye(6), (1e-3, -1e-3, 1e-3j, -1e-3j)):
        assert energy(best + nudge * step) > energy(best)


def test_directions_turn_as_their_tangents_do():
    warp = np.array([0.3, 1.1 + 0.2j, 0.3 - 0.1j])

    for angle in np.linspace(0, 3, 7):
        tangent = cmath.rect(1, angle)
        moved = warp[1] * tangent + warp[2] * tangent.conjugate()
        turned = matching._turn(np.array([0.5 * tangent**2]), warp)
        assert turned == pytest.approx([cmath.rect(0.5, 2 * cmath.phase(moved))])
