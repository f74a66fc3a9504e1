"""Files that hold several pictures."""

import numpy as np
import pytest
from PIL import Image

from logo_embed.errors import StudyError
from logo_embed.pictures.decoding import read_picture

PAGE, EMPTY = Image.linear_gradient("L").resize((600, 800)), Image.new("L", (600, 800), 255)


def saved(path, first, *others, **options):
    first.save(path, save_all=True, append_images=others, **options)
    return path


@pytest.mark.parametrize("size", [(600, 800), (800, 600), (300, 400)])
def test_a_tiff_of_several_pages_is_refused(tmp_path, size):
    with pytest.raises(StudyError, match=r"a\.tif: the TIFF has several pages.*import files"):
        read_picture(saved(tmp_path / "a.tif", PAGE, PAGE.resize(size)))


def test_a_pdf_is_sent_to_the_importer(tmp_path):
    with pytest.raises(StudyError, match=r"a\.pdf: the file is a PDF.*import files"):
        read_picture(saved(tmp_path / "a.pdf", PAGE))


@pytest.mark.parametrize("order", [1, -1], ids=["after", "before"])
def test_a_thumbnail_is_no_page(tmp_path, order):
    path = saved(tmp_path / "a.tif", *[PAGE, PAGE.resize((90, 120))][::order])

    assert np.array_equal(read_picture(path)[..., 0], PAGE)


def test_a_large_preview_that_says_so_is_no_page(tmp_path):
    preview = PAGE.resize((300, 400))
    preview.encoderinfo = {"tiffinfo": {254: 1}}

    assert np.array_equal(read_picture(saved(tmp_path / "a.tif", PAGE, preview))[..., 0], PAGE)


def test_what_a_phone_adds_to_a_photo_is_no_page(tmp_path):
    picture = read_picture(saved(tmp_path / "a.jpg", EMPTY, PAGE, format="MPO"))

    assert picture.min() == 255


@pytest.mark.parametrize("name", ["a.gif", "a.png", "a.webp"])
def test_an_animation_that_starts_empty_is_refused(tmp_path, name):
    with pytest.raises(StudyError, match="starts on an empty canvas"):
        read_picture(saved(tmp_path / name, EMPTY, PAGE, lossless=True))
