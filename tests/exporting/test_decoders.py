"""What a served graph makes of a file, against what Pillow makes of it locally."""

import struct

import numpy as np
import pytest
import tensorflow as tf
from hypothesis import given
from hypothesis import strategies as st
from picture_files import bmp, chunk, encode, exif, placeholder, png, resolution_exif, with_segment
from PIL import Image

from logo_embed.exporting.served_pictures import decode_alike, shrink, sort_files, to_rgba
from logo_embed.pictures.decoding import read_picture

RANDOM = np.random.default_rng(0)
NOISE = RANDOM.integers(0, 256, (23, 37, 4), "uint8")
RGB = Image.fromarray(NOISE[..., :3])
JPEG, CMYK, GIF = encode(RGB, "JPEG"), encode(RGB.convert("CMYK"), "JPEG"), encode(RGB, "GIF")
ANIMATED = {"save_all": True, "append_images": [RGB.rotate(180)]}
EMPTY = Image.new("RGB", RGB.size, "white")
PALETTE = RANDOM.bytes(1024)


@pytest.fixture(scope="module")
def served():
    @tf.function(input_signature=[tf.TensorSpec((None,), tf.string)], autograph=False)
    def graph(files):
        return to_rgba(shrink(decode_alike(files, ordinary=sort_files(files)[1][0] > 0)))

    return lambda content: graph([content]).numpy()[0]


@pytest.fixture(scope="module")
def check(served, tmp_path_factory):
    path = tmp_path_factory.mktemp("decoding") / "picture"

    def premultiplied(pixels):
        image = Image.fromarray(pixels[..., 0] if pixels.shape[2] == 1 else pixels)
        return np.asarray(image.convert("RGBA").convert("RGBa"), int)

    def check(content, *, levels=0):
        path.write_bytes(content)
        local = premultiplied(read_picture(path))
        np.testing.assert_allclose(premultiplied(served(content)), local, atol=levels, strict=True)

    return check


def random_rows(seed, width, height, bits):
    return np.random.default_rng(seed).integers(0, 256, (height, -(-width * bits // 8)), "uint8")


@pytest.mark.parametrize(
    ("kind", "channels", "depths"),
    [
        (0, 1, (1, 2, 4, 8, 16)),
        (2, 3, (8, 16)),
        (3, 1, (1, 2, 4, 8)),
        (4, 2, (8, 16)),
        (6, 4, (8, 16)),
    ],
    ids=["grey", "colour", "palette", "grey-alpha", "colour-alpha"],
)
@given(st.integers(1, 20), st.integers(1, 20), st.integers(0, 999), st.booleans())
def test_every_sort_of_png(check, kind, channels, depths, width, height, seed, clear):
    depth = depths[seed % len(depths)]
    rows = random_rows(seed, width, height, depth * channels)
    before = chunk(b"PLTE", PALETTE[: 3 << depth]) if kind == 3 else b""
    if clear and kind == 3:
        before += chunk(b"tRNS", PALETTE[-(2**depth - 1) :])
    elif clear and kind == 0:
        key = int.from_bytes(rows[0, :2].tobytes().ljust(2, b"\0")) >> (16 - depth)
        before += chunk(b"tRNS", struct.pack(">H", key))
    elif clear and (kind, depth) == (2, 8):
        before += chunk(b"tRNS", struct.pack(">3H", *rows[0, :3]))

    check(png((width, height), depth, kind, rows, before=before))


@pytest.mark.parametrize(
    ("bits", "options"),
    [
        *((bits, {"palette": PALETTE[: 4 << bits]}) for bits in (1, 4, 8)),
        (8, {"palette": PALETTE, "header": 124}),
        (24, {}),
        (32, {}),
        (32, {"masks": (0xFF0000, 0xFF00, 0xFF)}),
        (32, {"masks": (0xFF0000, 0xFF00, 0xFF, 0xFF000000), "header": 124}),
        (32, {"masks": (0xFF000000, 0xFF0000, 0xFF00, 0xFF), "header": 56}),
        (32, {"masks": (0xFF000000, 0xFF0000, 0xFF00, 0), "header": 108}),
    ],
)
@pytest.mark.parametrize(("width", "height"), [(1, 1), (13, 7), (14, -7)])
def test_every_sort_of_bmp(check, bits, options, width, height):
    check(bmp((width, height), bits, random_rows(0, width, abs(height), bits), **options))


@given(st.integers(2, 256), st.booleans(), st.booleans(), st.booleans(), st.binary(max_size=600))
def test_every_sort_of_gif(check, colours, clear, interlace, own_palette, comment):
    image = RGB.quantize(colours)
    options = {"transparency": image.getpixel((3, 3))} if clear else {}
    # A comment may hold what looks like a transparent frame's control block.
    comment = b"\0!\xf9\4\1\0\0\1\0," + comment

    check(
        encode(
            image,
            "GIF",
            interlace=interlace,
            include_color_table=own_palette,
            comment=comment,
            **options,
        )
    )


def off_centre(gif):
    """The first frame, three across and two down on a larger canvas."""
    frame = struct.pack("<4H", 0, 0, *RGB.size)
    moved = gif.replace(frame, struct.pack("<4H", 3, 2, *RGB.size))
    return moved[:6] + struct.pack("<2H", 50, 40) + moved[10:]


def two_colours():
    image = Image.frombytes("P", RGB.size, (NOISE[..., 0] % 2).tobytes())
    image.putpalette([0, 0, 0, 255, 255, 255])
    return image


SIDEWAYS = encode(RGB, "JPEG", exif=exif(6))
THUMBNAIL_ONLY = struct.pack("<2sHIHIHHHIII", b"II", 42, 8, 0, 14, 1, 0x0112, 3, 1, 6, 0)
XMP = b'<x tiff:Orientation="6"/>'
FILES = {
    "interlaced png": png((2, 2), 8, 0, [b"\1", b"\x80", b"\x40\xff"], interlaced=True),
    **{
        f"{bits} bits in a png of 16": encode(RANDOM.integers(0, 2**bits, (9, 9), "uint16"), "PNG")
        for bits in (8, 10, 12, 14)
    },
    "empty gif": encode(EMPTY, "GIF"),
    "animated png": encode(RGB, "PNG", **ANIMATED),
    "png with exif last": png((2, 1), 8, 0, [b"\0\xff"], after=chunk(b"eXIf", exif(6)[6:])),
    "animated gif": encode(RGB, "GIF", loop=0, **ANIMATED),
    "gif off centre": off_centre(GIF),
    "clear gif off centre": off_centre(encode(RGB.quantize(9), "GIF", transparency=3)),
    "grey gif": encode(RGB.convert("L"), "GIF", transparency=100),
    "grey bmp": encode(RGB.convert("L"), "BMP"),
    "one-bit bmp": encode(RGB.convert("1"), "BMP"),
    "black and white bmp of eight bits": encode(two_colours(), "BMP"),
    "bmp with bytes after it": encode(RGB, "BMP") + b"\0\0",
    "grey jpeg": encode(RGB.convert("L"), "JPEG"),
    "progressive jpeg": encode(RGB, "JPEG", progressive=True),
    "exif after large blocks": with_segment(
        with_segment(SIDEWAYS, 0xE2, bytes(65000)), 0xE1, bytes(65000)
    ),
    "exif after padding": SIDEWAYS[:20] + b"\xff\xff\xff" + SIDEWAYS[20:],
    "two exif blocks": with_segment(SIDEWAYS, 0xE1, exif(3)),
    "exif of a thumbnail": encode(RGB, "JPEG", exif=b"Exif\0\0" + THUMBNAIL_ONLY),
    "a turned picture inside": with_segment(JPEG, 0xED, SIDEWAYS),
    "a turned picture after": JPEG + SIDEWAYS,
    "damaged exif": with_segment(JPEG, 0xE1, b"Exif\0\0not a directory"),
    "exif that points nowhere": with_segment(JPEG, 0xE1, b"Exif\0\0II*\0\xff\xff\xff\xff"),
    "exif cut short": with_segment(JPEG, 0xE1, exif(6)[:20]),
    **{
        f"{kind} at {dpi} dpi": encode(RGB, kind, dpi=dpi)
        for kind in ("PNG", "JPEG", "BMP")
        for dpi in [(300, 300), (300, 299), (72, 1), (0, 96)]
    },
    "one resolution in exif": encode(RGB, "JPEG", exif=resolution_exif(72, 72, 6)),
    "pinstripes": encode(np.tile(np.uint8([0, 0, 90, 255, 255, 255, 255, 200]), (32, 4)), "PNG"),
    "xmp alone": encode(RGB, "JPEG", xmp=XMP),
}


@pytest.mark.parametrize("name", FILES)
def test_a_file_gives_the_same_pixels(check, name):
    check(FILES[name])


def test_cmyk_differs_by_rounding_alone(check):
    check(CMYK, levels=1)


@pytest.mark.parametrize("kind", ["JPEG", "PNG"])
@pytest.mark.parametrize("order", ["<", ">"])
@pytest.mark.parametrize("orientation", range(10))
def test_exif_turns_a_picture(check, kind, order, orientation):
    check(encode(RGB, kind, exif=exif(orientation, order)))


@pytest.mark.parametrize(
    "size", [(999, 40), (1001, 37), (1, 1601), (3023, 11), (20011, 1), (9, 5003)]
)
@pytest.mark.parametrize("kind", ["JPEG", "PNG"])
def test_a_large_picture_shrinks_alike(check, kind, size):
    image = Image.fromarray(NOISE).convert("RGB" if kind == "JPEG" else "RGBA").resize(size)

    check(encode(image, kind, exif=exif(8)), levels=2)


@pytest.mark.parametrize("canvas", [(1599, 700), (30, 3300)])
@pytest.mark.parametrize("length", [0, 23, 199, 200, 420])
def test_a_small_drawing_on_a_large_canvas_shrinks_alike(check, canvas, length):
    image = Image.new("RGB", canvas, "white")
    image.paste("red", (3, 5, 20, 5 + length))

    check(encode(image, "PNG"), levels=1)


def frames_then_exif():
    animation = encode(RGB, "PNG", **ANIMATED)
    return animation[:-12] + chunk(b"eXIf", exif(6)[6:]) + animation[-12:]


HUGE = "more than 64,000,000 pixels"
REFUSED = {
    "empty": (b"", "is empty"),
    "page": (b"<html>404</html>", "not a PNG, JPEG, GIF or BMP"),
    "webp": (encode(RGB, "WEBP"), "not a PNG, JPEG, GIF or BMP"),
    "huge png": (png((8001, 8000), 8, 0), HUGE),
    "huge png that overflows": (png((2**16, 2**16), 8, 0), HUGE),
    "huge jpeg": (JPEG.replace(struct.pack(">2H", 23, 37), struct.pack(">2H", 9000, 9000)), HUGE),
    "huge gif canvas": (GIF[:6] + b"\xff" * 4 + GIF[10:], HUGE),
    "huge gif frame": (
        GIF.replace(struct.pack("<4H", 0, 0, 37, 23), b"\0\0\0\0" + b"\xff" * 4),
        HUGE,
    ),
    "huge bmp": (bmp((9000, -9000), 24), HUGE),
    "compressed bmp": (bmp((2, 1), 8, [b"\2\7\0\1"], palette=PALETTE, compression=1), "compressed"),
    "16-bit bmp": (bmp((2, 1), 16, [b"abcd"]), "of 16 bits"),
    "10-bit bmp": (bmp((1, 1), 32, [b"abcd"], masks=(0x3FF00000, 0xFFC00, 0x3FF)), "The BMP"),
    "bare cmyk": (CMYK.replace(b"\xff\xee\0\x0eAdobe", b"\xff\xfe\0\x0eAdobe"), "in CMYK"),
    "deep key": (png((1, 1), 16, 2, [bytes(6)], before=chunk(b"tRNS", bytes(6))), "colour key"),
    "gif that starts empty": (encode(EMPTY, "GIF", **ANIMATED), "empty canvas"),
    "png that starts empty": (encode(EMPTY, "PNG", **ANIMATED), "empty canvas"),
    **{
        f"fax as {kind}": (encode(RGB, kind, dpi=(204, 98)), "squashed")
        for kind in ("PNG", "JPEG", "BMP")
    },
    **{
        f"fax by {order} exif in {kind}": (
            encode(RGB, kind, exif=resolution_exif(196, 204, order=order)),
            "squashed",
        )
        for kind, order in [("PNG", "<"), ("JPEG", ">")]
    },
    "opaque placeholder": (encode(placeholder(300, 150, opaque=True), "JPEG"), "fingerprinting"),
    "placeholder": (encode(placeholder(300, 150), "PNG"), "fingerprinting"),
    "large placeholder": (encode(placeholder(2004, 40, opaque=True), "JPEG"), "fingerprinting"),
    "exif after frames": (frames_then_exif(), "EXIF at its end"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_what_would_be_misread_is_refused(served, name):
    content, cause = REFUSED[name]

    with pytest.raises(tf.errors.InvalidArgumentError, match=cause):
        served(content)


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "GIF", "BMP"])
@given(st.floats(0, 0.95))
def test_a_cut_off_file_is_refused(served, kind, share):
    content = encode(RGB, kind)

    with pytest.raises(tf.errors.InvalidArgumentError, match=f"(Invalid|The) {kind}"):
        served(content[: 8 + int(share * len(content))])
