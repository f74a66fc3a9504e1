import numpy as np
import pytest
import tensorflow as tf
from PIL import ExifTags, Image, ImageOps

from logo_embed import api


@pytest.fixture(scope="module")
def signatures(visnet):
    loaded = tf.saved_model.load(str(visnet.path))
    yield loaded.signatures  # noqa: PT022 (the signatures work only while `loaded` lives)


@pytest.fixture(scope="module")
def drawing(study):
    return Image.open(study / "drawings/avrulo/simulated-p002.png").convert("RGB")


def serve(signatures, *files):
    encoded = tf.constant([file.read_bytes() for file in files])
    outputs = signatures["serving_default"](image_bytes=encoded)
    return {name: value.numpy() for name, value in outputs.items()}


def clear(picture):
    return Image.merge("LA", [Image.new("L", picture.size), ImageOps.invert(picture.convert("L"))])


def deep(picture):
    return Image.fromarray(np.asarray(picture.convert("L")).astype("uint16") * 257)


def on_black(picture):
    return Image.fromarray(np.where(np.min(picture, 2, keepdims=True) > 250, 0, picture))


def keyed_palette(picture):
    palette = on_black(picture).quantize(16)
    palette.info["transparency"] = palette.getpixel((0, 0))
    return palette


FORMS = {
    "rgb.png": lambda picture, path: picture.save(path),
    "grey.png": lambda picture, path: picture.convert("L").save(path),
    "one-bit.png": lambda picture, path: picture.convert("1").save(path),
    "deep.png": lambda picture, path: deep(picture).save(path),
    "palette.png": lambda picture, path: picture.quantize(16).save(path, bits=4),
    "keyed-palette.png": lambda picture, path: keyed_palette(picture).save(path),
    "grey-alpha.png": lambda picture, path: clear(picture).save(path),
    "large-alpha.png": lambda picture, path: (
        clear(picture).convert("RGBA").resize((1601, 1234)).save(path)
    ),
    "large.png": lambda picture, path: picture.resize((2100, 1500)).save(path),
    "plain.bmp": lambda picture, path: picture.save(path),
    "plain.gif": lambda picture, path: picture.save(path),
    "photo.jpg": lambda picture, path: picture.resize((2000, 2000)).save(path, quality=95),
}


@pytest.mark.parametrize("name", FORMS)
def test_the_server_embeds_a_file_as_embed_does(name, signatures, visnet, drawing, tmp_path):
    FORMS[name](drawing, tmp_path / name)

    served = serve(signatures, tmp_path / name)["embedding"][0]

    assert served @ api.embed(visnet.path, tmp_path / name).embeddings[0] > 0.999


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("order", ["<", ">"])
def test_the_server_turns_a_photo_upright(
    orientation, order, signatures, visnet, drawing, tmp_path
):
    exif = Image.Exif()
    exif.endian, exif[ExifTags.Base.Orientation] = order, orientation
    drawing.save(tmp_path / "photo.jpg", exif=exif, quality=95)

    served = serve(signatures, tmp_path / "photo.jpg")["embedding"][0]

    assert served @ api.embed(visnet.path, tmp_path / "photo.jpg").embeddings[0] > 0.995


def test_likeness_is_the_cosine_to_the_nearest_version(signatures, visnet, study):
    logos = api.embed(visnet.path, study / "references")

    served = serve(
        signatures, study / "references/dremvo/older.png", study / "references/bozuk.png"
    )

    assert served["brand"].tolist() == [b"dremvo", b"bozuk"]
    assert served["brands"].shape == served["likeness"].shape == (2, 5)
    for column, brand in enumerate(served["brands"][0]):
        own = [f"/references/{brand.decode()}" in file for file in logos.files]
        cosines = served["embedding"] @ logos.embeddings[own].T
        assert served["likeness"][:, column] == pytest.approx(cosines.max(axis=1), abs=1e-5)


def test_the_pixels_signature_agrees_and_gives_a_blank_the_lowest_grade(
    signatures, drawing, tmp_path
):
    drawing.save(tmp_path / "drawing.png")

    served = signatures["pixels"](
        pixels=tf.constant(np.stack([drawing, np.full_like(drawing, 255)]))
    )

    expected = serve(signatures, tmp_path / "drawing.png")
    assert served["embedding"][0].numpy() == pytest.approx(expected["embedding"][0], abs=1e-5)
    assert served["likeness"][1].numpy().tolist() == [-1] * 5
    assert served["brand"][1] == b""


@pytest.mark.parametrize(
    ("name", "mode", "options"),
    [
        ("keyed.png", "RGB", {"transparency": (255, 255, 255)}),
        ("keyed.png", "L", {"transparency": 255}),
        ("clear.gif", "L", {"transparency": 255}),
        ("palette.bmp", "P", {}),
    ],
)
def test_the_server_refuses_what_it_would_misread(
    name, mode, options, signatures, drawing, tmp_path
):
    drawing.convert(mode).save(tmp_path / name, **options)

    with pytest.raises(tf.errors.InvalidArgumentError, match="Send the picture as"):
        serve(signatures, tmp_path / name)
