from pathlib import Path

import numpy as np
import pillow_heif
import pytest
from picture_files import bmp, chunk, encode, exif, png, with_segment
from PIL import Image

from logo_embed.errors import StudyError
from logo_embed.pictures.decoding import read_picture
from logo_embed.study.folders import find_pictures

RAMP = np.arange(0, 240, 10, dtype="uint8").reshape(4, 6)
NOISE = np.random.default_rng(0).integers(0, 256, (64, 64, 3), dtype="uint8")


def write_png(
    path: Path, size: tuple[int, int], depth: int, kind: int, row: bytes = b"", key: bytes = b""
) -> Path:
    path.write_bytes(png(size, depth, kind, [row], before=chunk(b"tRNS", key) if key else b""))
    return path


def round_trip(image: Image.Image, path: Path, **options: object) -> np.ndarray:
    image.save(path, **options)
    return read_picture(path)


@pytest.mark.parametrize(
    "kind", ["PNG", "JPEG", "GIF", "BMP", "TIFF", "WEBP", "AVIF", "PPM", "JPEG2000"]
)
def test_a_format_is_known_by_its_content(tmp_path: Path, kind: str) -> None:
    picture = round_trip(Image.new("RGB", (20, 10), (200, 40, 90)), tmp_path / "a.png", format=kind)

    assert (picture.shape, picture.dtype) == ((10, 20, 3), np.uint8)
    assert picture[5, 5].tolist() == pytest.approx([200, 40, 90], abs=3)


def test_heic_is_read_and_rotated_once(tmp_path: Path) -> None:
    image = Image.new("RGB", (64, 32), "white")
    image.paste("black", (0, 0, 32, 32))
    image.getexif()[0x0112] = 6
    image.info["exif"] = image.getexif().tobytes()
    pillow_heif.register_heif_opener()

    picture = round_trip(image, tmp_path / "a.heic")

    assert picture.shape == (64, 32, 3)
    assert picture[[8, 56], 16, 0].tolist() == pytest.approx([0, 255], abs=5)


@pytest.mark.parametrize(
    ("stored", "name"),
    [
        (RAMP, "a.png"),
        (RAMP.astype("uint16") * 257, "a.png"),
        (RAMP.astype("uint16") * 257, "a.pgm"),
        ((RAMP.astype("uint16") * 257).astype(">u2"), "a.tif"),
        (RAMP.astype("uint16") * 16, "a.tif"),
        (RAMP.astype("uint16") * 4, "a.png"),
        (RAMP.astype("float32") / 255, "a.tif"),
    ],
    ids=["8", "16", "16-pgm", "16-big-endian", "12-in-16", "10-in-16", "float"],
)
def test_grey_of_any_depth_keeps_its_tones(tmp_path: Path, stored: np.ndarray, name: str) -> None:
    assert np.array_equal(round_trip(Image.fromarray(stored), tmp_path / name), RAMP[..., None])


@pytest.mark.parametrize("compression", ["raw", "tiff_lzw"])
@pytest.mark.parametrize("tones", [RAMP, 255 - RAMP // 20], ids=["full", "pale"])
def test_a_deep_tiff_whose_white_is_zero(
    tmp_path: Path, tones: np.ndarray, compression: str
) -> None:
    stored = Image.fromarray((255 - tones).astype("uint16") * 257)

    picture = round_trip(stored, tmp_path / "a.tif", tiffinfo={262: 0}, compression=compression)

    assert np.array_equal(picture[..., 0], tones)


def test_one_bit_and_cmyk(tmp_path: Path) -> None:
    red = Image.new("CMYK", (1, 1), (0, 255, 255, 0))

    assert round_trip(Image.new("1", (1, 1), 1), tmp_path / "a.png").tolist() == [[[255]]]
    assert round_trip(red, tmp_path / "a.tif").tolist() == [[[255, 0, 0]]]


def test_alpha_stays_straight_even_when_shrunk(tmp_path: Path) -> None:
    # White ink in every other column, on transparent black.
    pixels = np.zeros((2, 1000, 4), "uint8")
    pixels[:, ::2] = 255

    picture = round_trip(Image.fromarray(pixels), tmp_path / "a.png")

    assert picture.shape == (1, 500, 4)
    assert picture[0, 0].tolist() == [255, 255, 255, 128]


@pytest.mark.parametrize("name", ["a.png", "a.gif"])
def test_a_palette_can_be_transparent(tmp_path: Path, name: str) -> None:
    image = Image.frombytes("P", (2, 1), b"\0\1")
    image.putpalette([0, 0, 0, 255, 0, 0])

    picture = round_trip(image, tmp_path / name, transparency=0)

    assert picture.tolist() == [[[0, 0, 0, 0], [255, 0, 0, 255]]]


@pytest.mark.parametrize(
    ("depth", "kind", "row", "key"),
    [
        (1, 0, "80", "0001"),
        (2, 0, "90", "0002"),
        (4, 0, "a1", "000a"),
        (8, 0, "a001", "00a0"),
        (16, 0, "a0010001", "a001"),
        (8, 2, "a0b0c0a0b0c1", "00a000b000c0"),
        (16, 2, "a001b002c003" + "0" * 12, "a001b002c003"),
    ],
)
def test_a_colour_key_is_transparent(
    tmp_path: Path, depth: int, kind: int, row: str, key: str
) -> None:
    path = write_png(tmp_path / "a.png", (2, 1), depth, kind, *map(bytes.fromhex, (row, key)))

    assert read_picture(path)[0, :, 3].tolist() == [0, 255]


@pytest.mark.parametrize("name", ["a.png", "a.tif", "a.webp", "a.avif"])
def test_exif_rotation_is_applied(tmp_path: Path, name: str) -> None:
    sideways = Image.fromarray(np.rot90(RAMP))

    picture = round_trip(sideways, tmp_path / name, exif=exif(6), lossless=True, quality=100)

    np.testing.assert_allclose(picture[..., 0], RAMP, atol=1)


def test_damaged_exif_does_not_cost_the_picture(tmp_path: Path) -> None:
    (tmp_path / "a.jpg").write_bytes(with_segment(encode(NOISE, "JPEG"), 0xE1, b"Exif\0\0junk"))

    assert read_picture(tmp_path / "a.jpg").shape == NOISE.shape


@pytest.mark.parametrize(("bits", "row"), [(1, b"\x60"), (4, b"\1\x10"), (8, b"\0\1\1")])
def test_a_black_and_white_bmp_of_any_depth(tmp_path: Path, bits: int, row: bytes) -> None:
    (tmp_path / "a.bmp").write_bytes(bmp((3, 1), bits, [row], palette=bytes(4) + b"\xff" * 4))

    assert read_picture(tmp_path / "a.bmp")[0, :, 0].tolist() == [0, 255, 255]


def test_an_icon_gives_its_largest_size(tmp_path: Path) -> None:
    picture = round_trip(Image.fromarray(NOISE), tmp_path / "a.ico", sizes=[(16, 16), (64, 64)])

    assert np.array_equal(picture, NOISE)


@pytest.mark.parametrize(
    ("side", "factor"), [(999, 1), (1000, 2), (1501, 2), (3021, 4), (4032, 8), (8064, 16)]
)
def test_a_photo_shrinks_by_a_whole_factor(tmp_path: Path, side: int, factor: int) -> None:
    upright = Image.linear_gradient("L").resize((101, side))
    sideways = upright.transpose(Image.Transpose.ROTATE_90)

    picture = round_trip(sideways, tmp_path / "a.jpg", exif=exif(6), quality=95)

    np.testing.assert_allclose(picture[..., 0], np.asarray(upright.reduce(factor), float), atol=2)


@pytest.mark.parametrize("mode", ["L", "RGB", "RGBA"])
@pytest.mark.parametrize(
    ("canvas", "drawing", "width"),
    [(1500, 0, 500), (1500, 90, 1500), (1500, 400, 500), (3000, 90, 1500)],
)
def test_a_small_drawing_on_a_large_canvas_keeps_its_detail(
    tmp_path: Path, mode: str, canvas: int, drawing: int, width: int
) -> None:
    image = Image.new(mode, (canvas, 30), "white")
    image.paste("black", (9, 9, 9 + drawing, 20))

    assert round_trip(image, tmp_path / "a.png").shape[1] == width


def test_an_animation_gives_its_first_frame(tmp_path: Path) -> None:
    first, second = (Image.new("RGB", (2, 2), colour) for colour in ("red", "blue"))
    first.putpixel((1, 1), (0, 0, 0))

    picture = round_trip(first, tmp_path / "a.gif", save_all=True, append_images=[second])

    assert picture[0, 0].tolist() == [255, 0, 0]


@pytest.mark.parametrize("name", ["a.png", "a.jpg", "a.gif", "a.bmp", "a.tif", "a.webp"])
def test_a_cut_off_file_is_refused(tmp_path: Path, name: str) -> None:
    path = tmp_path / name
    Image.fromarray(NOISE).save(path)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])

    with pytest.raises(StudyError, match=rf"{name}: .*damaged"):
        read_picture(path)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "cannot be opened"),
        (b"", "is empty"),
        (b"<html>404</html>", "not a picture"),
        (b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 9 9\n", "not a picture"),
    ],
)
def test_what_is_no_picture_is_refused(tmp_path: Path, content: bytes | None, cause: str) -> None:
    if content is not None:
        (tmp_path / "a.png").write_bytes(content)

    with pytest.raises(StudyError, match=rf"a\.png: .*{cause}"):
        read_picture(tmp_path / "a.png")


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("side", [12_300, 60_000])
def test_too_many_pixels_are_refused_from_the_header(tmp_path: Path, side: int) -> None:
    with pytest.raises(StudyError, match="more than 150,000,000 pixels"):
        read_picture(write_png(tmp_path / "a.png", (side, side), 8, 0))


def test_finding_skips_litter_and_loops(tmp_path: Path) -> None:
    wanted = ["a/deep/x.JPG", "a/y.png", "b.HEIC", "b.jp2", "bare"]
    for name in [
        *wanted,
        "a/._y.png",
        "__MACOSX/z.png",
        ".cache/z.png",
        "a/Thumbs.db",
        "a/n.txt",
        "e.npz",
    ]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "a/up").symlink_to(tmp_path)
    (tmp_path / "a/further").symlink_to(tmp_path.parent)
    (tmp_path / "d").symlink_to(tmp_path / "d")
    (tmp_path / "c").symlink_to(tmp_path / "a/deep")

    assert find_pictures(tmp_path) == [tmp_path / name for name in [*wanted, "c/x.JPG", "d"]]
