"""Drawings come off their paper, desk or canvas, and nothing that was drawn stays behind."""

import sqlite3
import zlib
from contextlib import closing

import numpy as np
import pytest
from grounds import CANVASES, PAPERS, on_desk, on_sheet, shoot
from hypothesis import given, settings
from hypothesis import strategies as st
from pictures.test_framing import FISH, LINES, SKETCH
from PIL import Image, ImageDraw, ImageOps

from logo_embed.pictures import cleaning
from logo_embed.pictures.cleaning import turn_to_white
from logo_embed.pictures.decoding import read_picture
from logo_embed.pictures.framing import Framing, frame, is_blank
from logo_embed.pictures.loading import frame_files
from logo_embed.pictures.photos import Lifted
from logo_embed.pictures.straightening import straighten

OUTLINE = Image.fromarray(LINES.astype("uint8"))
NOTHING = Image.new("RGB", (9, 9), "white")


def striped():
    picture = Image.new("RGB", (520, 520), "white")
    wobble = np.random.default_rng(0).normal(0, 2, (9, 6))
    for y, shifts in zip(range(100, 440, 40), wobble, strict=True):
        points = list(zip(range(30, 520, 90), y + shifts, strict=True))
        ImageDraw.Draw(picture).line(points, (20, 40, 160), 7)
    return picture


def tile(ground=(30, 80, 190), margin=40, side=520):
    picture = Image.new("RGB", (side, side), "white")
    ImageDraw.Draw(picture).rectangle((margin, margin, side - margin, side - margin), ground)
    ImageDraw.Draw(picture).text(
        (side / 2, side / 2), "f", "white", anchor="mm", font_size=0.7 * side, stroke_width=16
    )
    return picture


@pytest.fixture
def read(tmp_path):
    def read(picture, suffix=".png", **options):
        path = (tmp_path / "drawing").with_suffix(suffix)
        picture.save(path, compress_level=1, quality=90)
        return frame_files([path], Framing(), **options)

    return read


def similarity(framed, drawing):
    twin = frame(np.asarray(on_sheet(drawing, "white"))[None], Framing())
    first, second = (255.0 - each.ravel() for each in (framed.pictures[:], twin))
    return first @ second / np.linalg.norm(first) / np.linalg.norm(second)


@pytest.mark.parametrize("ground", [*PAPERS, *CANVASES])
def test_lines_come_off_any_ground(read, ground):
    assert similarity(read((PAPERS | CANVASES)[ground](OUTLINE)), OUTLINE) > 0.97


def test_a_photo_is_lifted_once_for_every_framing_and_kept_unreadable(
    tmp_path, own_cache, monkeypatch
):
    PAPERS["squared"](OUTLINE).save(path := tmp_path / "photo.jpg")
    wanted = frame_files([path], Framing(side=60))
    own_cache.unlink()
    frame_files([path], Framing(crop=False))
    monkeypatch.delattr(cleaning, "lift")

    found = frame_files([path], Framing(side=60))

    assert np.array_equal(found.pictures, wanted.pictures)
    assert found.cleaned == wanted.cleaned == {0: True}
    with closing(sqlite3.connect(own_cache)) as store:
        values = store.execute("SELECT value FROM results").fetchall()
    assert len(values) == 3
    for (value,) in values:
        with pytest.raises(zlib.error):
            zlib.decompress(value)


@pytest.mark.parametrize("ground", ["squared", "askew", "shadow"])
@pytest.mark.parametrize(
    "drawing", [Image.fromarray(FISH), tile(), striped()], ids=["filled", "tile", "stripes"]
)
def test_what_was_drawn_survives(read, drawing, ground):
    assert similarity(read(PAPERS[ground](drawing), ".jpg"), drawing) > 0.95


@pytest.mark.parametrize("ground", ["ruled", "squared", "askew", "shadow", "binding"])
def test_a_bare_sheet_is_blank(read, ground):
    framed = read(PAPERS[ground](NOTHING), ".jpg")

    assert not framed.failures
    assert is_blank(framed.pictures[:]).all()


def painted(colour):
    ground = Image.new("RGB", OUTLINE.size, colour)
    return Image.composite(ground, Image.new("RGB", OUTLINE.size, "white"), OUTLINE.convert("L"))


def flag():
    picture = Image.new("RGB", (650, 390), "white")
    for top in range(0, 390, 44):
        picture.paste((190, 20, 40), (0, top, 650, top + 22))
    return picture


def starred():
    picture = on_sheet(OUTLINE.reduce(2), "white")
    for y in range(60, 1100, 200):
        ImageDraw.Draw(picture).regular_polygon((40, y, 28), 5, fill="orange")
    return picture


PLAIN = {
    "flag": flag,
    "starred": starred,
    "cropped-tight": lambda: Image.fromarray(FISH).crop(ImageOps.invert(OUTLINE).getbbox()),
    "white": lambda: Image.fromarray(SKETCH),
    "scanned": lambda: shoot(on_sheet(Image.fromarray(FISH))),
    "red-ground": lambda: painted((220, 20, 30)),
    "brown-ground": lambda: painted((53, 28, 21)),
    "black-tile": lambda: tile("black", margin=0),
    "grey-tile": lambda: tile((40, 40, 40), margin=0),
    "stripes-to-the-edge": lambda: striped().crop((30, 80, 480, 440)),
}


@pytest.mark.parametrize("suffix", [".png", ".jpg"])
@pytest.mark.parametrize("name", PLAIN)
def test_a_plain_ground_is_only_framed(read, name, suffix, tmp_path):
    framed = read(PLAIN[name](), suffix)

    alone = frame(read_picture(tmp_path / f"drawing{suffix}")[None], Framing())
    assert not framed.cleaned
    np.testing.assert_allclose(framed.pictures[:], alone, atol=1)


@pytest.fixture
def small_jpegs(study, tmp_path, own_cache):
    """As if cut from a contact sheet, so that JPEG's blocks lie anywhere."""
    files = sorted(study.glob("drawings/*/*"))
    paths = [tmp_path / f"{number}.png" for number in range(len(files))]
    for file, path in zip(files, paths, strict=True):
        Image.open(file).convert("RGB").resize((100, 100)).save(path, "JPEG", quality=60)
        Image.open(path).crop((3, 2, 100, 100)).save(path)
    return paths


def test_the_ringing_of_a_small_jpeg_is_not_taken_for_grain(small_jpegs, monkeypatch):
    monkeypatch.delattr(cleaning, "lift")

    assert not any(frame_files(small_jpegs, Framing()).cleaned.values())


def test_a_drawing_on_white_is_kept_where_no_sheet_is_found(small_jpegs, monkeypatch):
    nothing = Lifted(np.zeros((9, 9, 3)), np.zeros((9, 9)), np.zeros((4, 4), bool))
    monkeypatch.setattr(cleaning, "_needs_no_lifting", lambda _: False)
    monkeypatch.setattr(cleaning, "lift", lambda _: nothing)

    framed = frame_files(small_jpegs, Framing())

    assert not framed.failures
    assert np.array_equal(framed.pictures, frame_files(small_jpegs, Framing(), logos=True).pictures)


def test_a_reference_keeps_its_dark_ground(read):
    picture = CANVASES["black"](OUTLINE)

    assert read(picture, logos=True).pictures[:].mean() < 128 < read(picture).pictures[:].mean()


def test_a_picture_with_no_paper_in_it_is_refused(read):
    blotches = np.random.default_rng(0).integers(0, 256, (40, 60, 3), "uint8")

    framed = read(Image.fromarray(blotches).resize((900, 600), Image.Resampling.BICUBIC))

    assert "drawing.png: no paper or canvas can be made out" in framed.failures[0]


@given(st.integers(0, 140), st.sampled_from([(255, 0, 0), (255, 255, 0), (0, 255, 255)]))
def test_on_white_colours_stay_and_a_white_pen_is_black(grey, colour):
    canvas = np.full((40, 40, 3), grey, "uint8")
    canvas[1, 1], canvas[1, 2] = colour, 255

    assert turn_to_white(canvas)[1, :3].tolist() == [[255] * 3, list(colour), [0] * 3]


@settings(max_examples=10)
@given(st.floats(-30, 30), st.booleans())
def test_a_slanting_sheet_is_set_square(degrees, cut_off):
    sheet = Image.new("RGB", (600, 800), "white")
    ImageDraw.Draw(sheet).rectangle((200, 200, 400, 500), "red")
    photo = on_desk(sheet, degrees, (0, 0, 0)).reduce(4)
    photo = photo.crop((0, 0, 325, 235)) if cut_off else photo
    seen = np.asarray(photo)

    square = np.asarray(straighten(photo, seen[..., 0] > 128, np.zeros(seen.shape[:2]))).astype(int)

    rows, columns = np.nonzero(square[..., 0] - square[..., 1] > 128)
    assert (np.ptp(columns) + 1, np.ptp(rows) + 1) == pytest.approx((50, 75), abs=2.5)


def test_real_photos_come_out_as_lines_on_white(shared):
    photos = sorted((shared / "awkward/photos").glob("*.jpg"))

    framed = frame_files(photos, Framing(side=352))

    inked = (framed.pictures[:].min(axis=3) < 215).mean(axis=(1, 2))
    assert sum(framed.cleaned.values()) == len(photos)
    assert inked.min() > 0.01
    assert inked.max() < 0.12
