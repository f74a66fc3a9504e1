"""A served batch is framed as each of its pictures is framed locally."""

import numpy as np
import pytest
import tensorflow as tf
from picture_files import encode, exif
from pictures.test_backdrops import EDGES, PINK, as_batch, edged, lettered, page, scanned
from PIL import Image

from logo_embed.exporting.stacks import Framer
from logo_embed.pictures.decoding import read_picture
from logo_embed.pictures.framing import Framing, frame, read_page
from logo_embed.pictures.grounds import is_plain


@pytest.fixture(scope="module", params=[True, False], ids=["cropped", "whole"])
def framing(request):
    return Framing(crop=request.param)


@pytest.fixture(scope="module")
def framer(framing):
    return Framer(framing)


def blots(seed, size, mode="RGB", ground="white"):
    rng, image = np.random.default_rng(seed), Image.new("RGBA", size, ground)
    for left, top in (rng.uniform(0.1, 0.7, (3, 2)) * size).astype(int).tolist():
        colour = (*rng.integers(0, 200, 3).tolist(), 255)
        image.paste(colour, (left, top, left + size[0] // 5, top + size[1] // 9))
    return image.convert(mode)


def mixed_files():
    """Like ones lie apart, and there are more of the largest than one stack takes."""
    backdrops = [
        scanned(page(0.2, (50, 50))),
        edged(page(), EDGES["border"]),
        lettered(PINK, "black"),
        np.zeros((1, 1)),
    ]
    files = [
        encode(Image.fromarray(as_batch(each)[0].squeeze((2,) * (np.ndim(each) == 2))), "PNG")
        for each in backdrops
    ]
    for seed in range(3):
        files += [encode(blots(seed, (90, 60), mode), "PNG") for mode in ("RGB", "L", "P", "RGBA")]
        files += [
            encode(blots(seed, (90, 60), "RGBA", (0, 0, 0, 0)), "PNG"),
            encode(blots(seed, (60, 90)), "PNG"),
            encode(blots(seed, (90, 60)), "JPEG"),
            encode(blots(seed, (90, 60)), "JPEG", exif=exif(6 + seed)),
            encode(blots(seed, (90, 60)), "GIF"),
            encode(blots(seed, (800, 300)), "PNG"),
            encode(blots(seed, (1000, 300)), "PNG"),
        ]
    return files


def test_files_of_many_kinds_keep_their_places(framer, framing, tmp_path):
    files = mixed_files()
    graph = tf.function(framer.frame_files, [tf.TensorSpec((None,), tf.string)], autograph=False)

    framed, plain = graph(files)

    for row, content in enumerate(files):
        (tmp_path / "picture").write_bytes(content)
        picture = read_picture(tmp_path / "picture")[None]
        np.testing.assert_allclose(framed[row], frame(picture, framing)[0], atol=2, err_msg=row)
        assert plain[row] == is_plain(read_page(picture)).item()


def test_large_pixels_are_shrunk_one_by_one(framer, framing):
    images = [blots(seed, (1200, 40)) for seed in range(3)]
    spec = tf.TensorSpec((None, None, None, 3), tf.uint8)

    framed, _ = tf.function(framer.frame_pixels, [spec], autograph=False)(np.stack(images))

    halved = np.stack([image.reduce(2) for image in images])
    np.testing.assert_allclose(framed, frame(halved, framing), atol=2)
