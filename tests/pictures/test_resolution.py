"""Scans whose resolutions across and down differ."""

import struct

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from picture_files import chunk, encode, exif, png, resolution_exif
from PIL import Image

from logo_embed.pictures import decoding
from logo_embed.pictures.decoding import read_full_size, read_picture

FAX = Image.new("L", (204, 49), 255)  # An inch across, and half an inch down.
FAX.paste(0, (0, 0, 102, 49))


@pytest.fixture(scope="module")
def save(tmp_path_factory):
    path = tmp_path_factory.mktemp("resolution") / "scan"
    return lambda content: path.write_bytes(content) and path


@given(
    st.sampled_from(["TIFF", "PNG", "JPEG", "BMP"]),
    st.sampled_from([(204, 98), (204, 196), (204, 391), (300, 1200), (100, 200)]),
    st.integers(1, 8),
)
def test_a_scan_gets_its_true_proportions(save, kind, dpi, orientation):
    across, down = dpi
    path = save(encode(Image.new("L", (across, down // 2)), kind, dpi=dpi, exif=exif(orientation)))

    height, width, _ = read_picture(path).shape

    sideways = orientation > 4 and kind != "BMP"
    assert width / height == pytest.approx(0.5 if sideways else 2, rel=0.01)
    assert np.divide(*read_full_size(path).size) == pytest.approx(width / height, rel=0.01)


UNITLESS = chunk(b"pHYs", struct.pack(">IIB", 204, 98, 0))
STRETCHED = {
    "group 4": encode(FAX.convert("1"), "TIFF", dpi=(204, 98), compression="group4"),
    "no unit in a tiff": encode(FAX, "TIFF", x_resolution=204, y_resolution=98, resolution_unit=1),
    "no unit in a png": png(FAX.size, 8, 0, np.asarray(FAX), before=UNITLESS),
    "no unit in jfif": encode(FAX, "JPEG", dpi=(204, 98)).replace(b"JFIF\0\1\1\1", b"JFIF\0\1\1\0"),
    "exif alone": encode(FAX, "JPEG", exif=resolution_exif(204, 98)),
    "jfif before exif": encode(FAX, "JPEG", dpi=(204, 98), exif=resolution_exif(72, 72)),
}


@pytest.mark.parametrize("name", STRETCHED)
def test_the_coarser_axis_is_stretched(save, name):
    picture = read_picture(save(STRETCHED[name]))

    assert picture.shape == (102, 204, 1)
    assert picture[:, :100].max() < 30 < 225 < picture[:, 104:].min()


@pytest.mark.parametrize("kind", ["TIFF", "PNG", "JPEG", "BMP"])
@pytest.mark.parametrize("dpi", [(0, 0), (0, 98), (1, 2), (72, 1), (300, 299), (60000, 30000)])
def test_nonsense_and_rounding_change_nothing(save, kind, dpi):
    assert read_full_size(save(encode(FAX, kind, dpi=dpi))).size == FAX.size


def test_exif_that_an_editor_left_behind_is_not_heeded(save):
    content = encode(FAX, "JPEG", dpi=(204, 204), exif=resolution_exif(204, 98))

    assert read_full_size(save(content)).size == FAX.size


def test_a_resolution_with_no_value_is_no_reason_to_refuse(save):
    whole, empty = (struct.pack("<HHI", 0x011B, 5, count) for count in (1, 0))
    content = encode(FAX, "PNG", exif=resolution_exif(204, 98).replace(whole, empty))

    assert read_full_size(save(content)).size == FAX.size


def test_stretching_keeps_within_the_limit(save, monkeypatch):
    monkeypatch.setattr(decoding, "MAX_PIXELS", 10_000)

    assert read_full_size(save(STRETCHED["group 4"])).size == (141, 71)
