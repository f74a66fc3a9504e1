"""A saved version embeds a file's bytes as `embed` does the file."""

import numpy as np
import pytest
import tensorflow as tf
from grounds import CANVASES, PAPERS
from picture_files import encode, exif
from PIL import Image, ImageDraw, ImageOps

from logo_embed import api


@pytest.fixture(scope="module")
def server(visnet):
    return tf.saved_model.load(str(visnet.path))


@pytest.fixture(scope="module")
def drawing(study):
    return Image.open(study / "drawings/avrulo/simulated-p002.png").convert("RGB")


def clear(picture):
    return Image.merge("LA", [Image.new("L", picture.size), ImageOps.invert(picture.convert("L"))])


def on_black(picture):
    return Image.fromarray(np.where(np.min(picture, 2, keepdims=True) > 250, 0, picture))


def keyed(picture, kind):
    palette = on_black(picture).quantize(16)
    return encode(palette, kind, transparency=palette.getpixel((0, 0)))


def for_a_dark_page():
    logo = Image.new("RGBA", (1300, 500))
    ImageDraw.Draw(logo).ellipse((0, 0, 499, 499), fill="red")
    ImageDraw.Draw(logo).rectangle((600, 150, 1299, 350), fill="white")
    return logo


def photographed(picture):
    light = np.linspace(1, 0.7, 2000)[:, None] * [0.9, 0.86, 0.8]
    return (np.asarray(picture.resize((2000, 1500))) * light).astype("uint8")


FORMS = {
    "rgb.png": lambda p: encode(p, "PNG"),
    "one-bit.png": lambda p: encode(p.convert("1"), "PNG"),
    "deep.png": lambda p: encode(np.asarray(p.convert("L"), "uint16") * 256 + 99, "PNG"),
    "twelve-bit.png": lambda p: encode(np.asarray(p.convert("L"), "uint16") * 16, "PNG"),
    "bordered.png": lambda p: encode(ImageOps.expand(p, 1, "black"), "PNG"),
    "palette.png": lambda p: encode(p.quantize(16), "PNG", bits=4),
    "keyed-palette.png": lambda p: keyed(p, "PNG"),
    "keyed.png": lambda p: encode(on_black(p), "PNG", transparency=(0, 0, 0)),
    "grey-alpha.png": lambda p: encode(clear(p), "PNG"),
    "large-alpha.png": lambda p: encode(clear(p).convert("RGBA").resize((1601, 1234)), "PNG"),
    "white-word.png": lambda p: encode(for_a_dark_page(), "PNG"),
    "large.png": lambda p: encode(p.resize((2101, 1500)), "PNG"),
    "corner.png": lambda p: encode(ImageOps.expand(p, (0, 0, 1700, 900), "white"), "PNG"),
    "dot.png": lambda p: encode(Image.new("L", (1, 1)), "PNG"),
    "ribbon.png": lambda p: encode(p.resize((9001, 3)), "PNG"),
    "palette.bmp": lambda p: encode(p.quantize(200), "BMP"),
    "clear.gif": lambda p: keyed(p, "GIF"),
    "photo.jpg": lambda p: encode(photographed(p), "JPEG", exif=exif(6)),
    "cmyk.jpg": lambda p: encode(p.convert("CMYK"), "JPEG"),
}


@pytest.mark.parametrize("name", FORMS)
def test_the_server_embeds_a_file_as_embed_does(name, server, visnet, drawing, tmp_path):
    (tmp_path / name).write_bytes(content := FORMS[name](drawing))

    served = server.signatures["serving_default"](image_bytes=tf.constant([content]))

    local = api.embed(visnet.path, tmp_path / name).embeddings[0]
    assert served["embedding"][0].numpy() @ local > 0.999


@pytest.mark.parametrize("ground", [*PAPERS, *CANVASES])
def test_the_server_reads_a_ground_as_embed_does_or_says_so(
    ground, server, visnet, drawing, tmp_path
):
    (PAPERS | CANVASES)[ground](drawing).save(tmp_path / "a.jpg", quality=90)
    contents = [(tmp_path / "a.jpg").read_bytes(), encode(drawing, "PNG")]

    served = server.signatures["serving_default"](image_bytes=tf.constant(contents))

    alike = served["embedding"][0].numpy() @ api.embed(visnet.path, tmp_path).embeddings[0] > 0.999
    assert alike or not served["plain"][0]
    assert served["plain"][1]


@pytest.mark.parametrize(
    ("content", "cause"), [(b"", "is empty"), (b"BM\1", "The BMP"), (b"GIF89a", "The GIF")]
)
def test_a_bad_picture_fails_its_request(server, drawing, content, cause):
    batch = tf.constant([encode(drawing, "PNG"), content])

    with pytest.raises(tf.errors.InvalidArgumentError, match=cause):
        server.signatures["serving_default"](image_bytes=batch)
