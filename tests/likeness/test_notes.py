import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageFont, ImageOps

from logo_embed import arrays
from logo_embed.likeness.notes import set_notes_aside
from logo_embed.pictures.framing import Framing
from logo_embed.study.framed import frame_study
from logo_embed.study.records import Drawing, Reference, Study

pytestmark = pytest.mark.filterwarnings("error")

FRAMING = Framing(side=176)


def symbol(fill=None):
    """200 pixels across, in the middle of the canvas."""
    corners = [(300, 480), (340, 320), (420, 300), (500, 500), (400, 440)]
    return lambda pen: pen.polygon(corners, fill, "red", width=4)


def ring(x, y, radius=12):
    return lambda pen: pen.circle((x, y), radius, outline="black", width=3)


def tick(x, y, size=30):
    stroke = [(x, y), (x + size / 3, y + size / 2), (x + size, y - size / 2)]
    return lambda pen: pen.line(stroke, "black", 3)


def words(text, x, y, size=20):
    font = ImageFont.load_default(size)
    return lambda pen: pen.text((x, y), text, "black", font, anchor="mm", stroke_width=1)


def letters(pitch):
    return [words(letter, 400 + pitch * i, 400, 100) for i, letter in enumerate("OHM", -1)]


def paint(*marks, paper="white"):
    picture = Image.new("RGB", (800, 800), paper)
    for mark in marks:
        mark(ImageDraw.Draw(picture))
    return picture


@pytest.fixture(scope="module")
def frame(tmp_path_factory):
    """Frames a study of one brand. A drawing of None was never handed in."""

    def run(logos, drawings, framing=FRAMING):
        root = tmp_path_factory.mktemp("study")

        def save(picture, name):
            picture.save(root / name, compress_level=1)
            return name

        study = Study(
            root=root,
            brands=("acme",),
            drawings=tuple(
                Drawing(file=picture and save(picture, f"{i}.png"), brand="acme")
                for i, picture in enumerate(drawings)
            ),
            references=tuple(
                Reference(file=save(logo, f"logo{i}.png"), brand="acme")
                for i, logo in enumerate(logos)
            ),
            checked=True,
        )
        return frame_study(study, framing)

    return run


def assert_cleaned(framed):
    """The first drawing, which has notes, becomes the second, which has none."""
    hashes, clean = framed.hashes.copy(), framed.pictures[1].copy()

    noted = set_notes_aside(framed)

    assert noted.tolist() == [True, False]
    assert np.abs(framed.pictures[0] - clean.astype(int)).mean() < 0.5
    assert (framed.pictures[1] == clean).all()
    assert (framed.hashes == hashes).all()


@pytest.mark.parametrize(
    "notes",
    [
        [tick(80, 700)],
        [tick(760, 40, size=16)],
        [words("sorry, I really cannot remember how this one goes", 400, 640, 26)],
        [words("I think it\nwas like this but\nI am not sure", 660, 640)],
        [words("no idea", 120, 60), ring(700, 100, 30), tick(700, 720)],
        [tick(20, 780), words("maybe", 400, 240)],
    ],
    ids=["tick", "tiny", "sentence", "lines", "several", "far and near"],
)
def test_a_drawing_is_framed_as_if_it_had_no_note(frame, notes):
    assert_cleaned(frame([paint(symbol("red"))], [paint(symbol(), *notes), paint(symbol())]))


@settings(max_examples=10)
@given(st.floats(0, 2 * np.pi), st.floats(230, 350))
def test_a_tick_is_set_aside_in_any_direction(frame, angle, distance):
    note = tick(385 + distance * np.cos(angle), 400 + distance * np.sin(angle))

    assert_cleaned(frame([paint(symbol("red"))], [paint(symbol(), note), paint(symbol())]))


def test_tinted_paper_grey_framing_and_pictures_on_disk(frame, monkeypatch):
    monkeypatch.setattr(arrays, "MOST_IN_MEMORY", 0)
    drawings = [paint(symbol(), *notes, paper="#e8dcc0") for notes in ([tick(80, 700)], [])]

    assert_cleaned(frame([paint(symbol("red"))], drawings, Framing(side=176, colour=False)))


OWN_PARTS = {
    "dot": ([symbol("red"), ring(540, 300)], [symbol(), ring(580, 290)]),
    "wordmark": (
        [symbol("red"), words("ACME", 400, 540, 60)],
        [symbol(), words("ACME", 410, 590, 50)],
    ),
    "spaced letters": (letters(110), letters(150)),
}


@pytest.mark.parametrize("name", OWN_PARTS)
def test_a_logos_own_parts_stay_though_misplaced_or_mirrored(frame, name):
    logo, drawing = (paint(*marks) for marks in OWN_PARTS[name])
    versions = [paint(ring(400, 400, 100)), logo]

    noted = set_notes_aside(frame(versions, [drawing, ImageOps.mirror(drawing)]))

    assert not noted.any()


@pytest.mark.parametrize("name", OWN_PARTS)
def test_a_note_goes_while_own_parts_stay(frame, name):
    logo, drawing = OWN_PARTS[name]

    assert_cleaned(frame([paint(*logo)], [paint(*drawing, tick(60, 740)), paint(*drawing)]))


def test_the_reference_decides_whether_a_dot_is_a_note(frame):
    dotted = paint(*OWN_PARTS["dot"][1])

    assert_cleaned(frame([paint(symbol("red"))], [dotted, paint(symbol())]))


def test_near_and_enclosed_parts_scatter_and_blanks_are_left_alone(frame):
    dots = np.random.default_rng(0).uniform(20, 780, (900, 2))
    drawings = [
        paint(symbol(), ring(400, 265)),
        paint(ring(400, 400, 300), ring(400, 400)),
        paint(*(ring(x, y, 1) for x, y in dots)),
        paint(*(ring(100 + 200 * (i % 4), 100 + 200 * (i // 4)) for i in range(16))),
        paint(),
        None,
    ]
    framed = frame([paint(symbol("red"))], drawings)
    before = framed.pictures.copy()

    noted = set_notes_aside(framed)

    assert not noted.any()
    assert (framed.pictures == before).all()


def test_beside_a_photograph_only_slight_marks_go(frame):
    photograph = paint()
    texture = np.random.default_rng(0).integers(60, 160, (30, 30), "uint8")
    photograph.paste(Image.fromarray(texture).resize((300, 300)), (250, 250))
    drawings = [paint(symbol(), mark) for mark in (tick(80, 700), ring(120, 680, 50))]

    flags = [set_notes_aside(frame([logo], drawings)) for logo in (photograph, paint(symbol()))]

    assert np.array(flags).tolist() == [[True, False], [True, True]]


def test_a_widely_spaced_word_keeps_all_its_letters(frame):
    spaced = [words(letter, 130 + 170 * i, 400, 150) for i, letter in enumerate("Ikoo")]
    rings = [ring(400 + 170 * i, 400, 40) for i in range(2)]

    assert not set_notes_aside(frame([paint(*rings)], [paint(*spaced)])).any()
