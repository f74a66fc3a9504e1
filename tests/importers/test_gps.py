"""A photo loses its position, and nothing else."""

import base64
import io
import struct

import pillow_heif
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from importers.samples import make_form, scribble, snapshot, write_export
from PIL import ExifTags, Image, PngImagePlugin
from PIL.TiffImagePlugin import IFDRational

from logo_embed import api
from logo_embed.errors import StudyError
from logo_embed.pictures.decoding import read_full_size

PICTURE = scribble(0).crop((0, 0, 128, 96))
XMP = (
    b'<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="r"><rdf:Description xmlns:exif="e" '
    b'exif:GPSLatitude="51,30.7777N" exif:Flash="kept">'
    b"<exif:GPSLongitude>0,7.7777W</exif:GPSLongitude></rdf:Description></rdf:RDF></x:xmpmeta>"
)
SECONDS = 1_234_577
TRACES = (b"7777", struct.pack("<I", SECONDS), struct.pack(">I", SECONDS))


def make_exif(order=">"):
    exif = Image.Exif()
    exif.endian = order
    exif[ExifTags.Base.Orientation], exif[ExifTags.Base.XPTitle] = 6, b"kept"
    exif[ExifTags.IFD.GPSInfo] = {1: "N", 2: (51, 30, IFDRational(SECONDS, 100_000))}
    return exif.tobytes()


def encode(kind, picture=PICTURE, **options):
    picture.copy().save(stream := io.BytesIO(), kind, **{"exif": make_exif(), "xmp": XMP} | options)
    return stream.getvalue()


def tiff(**options):
    (exif := Image.Exif()).load(make_exif())
    exif[ExifTags.Base.XMLPacket] = XMP
    return encode("TIFF", exif=exif, **options)


def heic():
    stream = io.BytesIO()
    pillow_heif.from_pillow(PICTURE).save(stream, exif=make_exif(), xmp=XMP)
    return stream.getvalue()


def png_with_texts():
    texts, exif = PngImagePlugin.PngInfo(), make_exif()
    texts.add_itxt("XML:com.adobe.xmp", XMP.decode(), zip=True)
    texts.add_text("Raw profile type exif", f"\nexif\n{len(exif):8}\n{exif.hex()}\n", zip=True)
    texts.add_text("exif:GPSLatitude", "51/1, 7777/1")
    return encode("PNG", exif=None, pnginfo=texts)


FILES = {
    "a.jpg": lambda: encode("JPEG"),
    "intel.jpg": lambda: encode("JPEG", exif=make_exif("<")),
    "mpo.jpg": lambda: encode("MPO", save_all=True, append_images=[PICTURE.copy()]),
    "motion.jpg": lambda: encode("JPEG") + encode("JPEG") + b"moov\xa9xyz+51.7777-000.7777/",
    "a.png": lambda: encode("PNG"),
    "texts.png": png_with_texts,
    "a.webp": lambda: encode("WEBP"),
    "a.tif": tiff,
    "big.tif": lambda: tiff(big_tiff=True),
    "a.avif": lambda: encode("AVIF", speed=10),
    "a.heic": heic,
}


def add(source, **options):
    root = source.parent / "study"
    return api.import_files(source, pattern="*", brand="a", data=root, **options)


def write(path, content):
    path.write_bytes(content)
    return path


def pixels(path):
    return read_full_size(path).tobytes()


def has_position(content):
    if content.startswith(b"\x89PNG"):
        picture = Image.open(io.BytesIO(content))
        if picture.getexif().get_ifd(ExifTags.IFD.GPSInfo):
            return True
        content += picture.info.get("xmp", b"")
    return any(trace in content for trace in TRACES)


@pytest.mark.parametrize("name", FILES)
def test_the_position_goes_and_the_picture_stays(name, tmp_path):
    photo = write(tmp_path / name, FILES[name]())

    result = add(photo)

    kept = result.root / "drawings/a" / name
    assert has_position(photo.read_bytes())
    assert not has_position(kept.read_bytes())
    assert pixels(kept) == pixels(photo)
    assert b"kept" in kept.read_bytes() or name == "texts.png"
    assert result.notes == ["Photos whose GPS position was dropped: 1."]
    assert not add(photo).added


def test_a_study_that_has_the_photo_as_it_came_gains_nothing_and_can_be_cleaned(tmp_path):
    photo = write(tmp_path / "a.jpg", encode("JPEG"))
    kept = write(tmp_path / "study" / add(photo).added[0], photo.read_bytes())
    before = snapshot(tmp_path / "study")

    assert "already had with their GPS position: 1" in add(photo).notes[0]
    assert snapshot(tmp_path / "study") == before
    kept.unlink()
    add(photo)
    assert not has_position(kept.read_bytes())
    assert (tmp_path / "study/ratings.csv").read_bytes() == before[tmp_path / "study/ratings.csv"]


def test_exports_lose_it_too_even_within_an_svg(tmp_path):
    url = "data:image/jpeg;base64," + base64.b64encode(encode("JPEG")).decode()
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9"><image href="{url}"/></svg>'
    export = write_export(tmp_path / "e.json", [{"b": "a", "p": url}, {"b": "a", "p": svg}])

    result = api.import_table(export, picture_column="p", brand_column="b", data=tmp_path / "s")

    photo, drawn = ((result.root / file).read_bytes() for file in result.added)
    assert not has_position(photo)
    assert base64.b64encode(photo) in drawn


def test_a_form_is_known_again_without_its_position(tmp_path):
    photo = write(tmp_path / "a.jpg", encode("JPEG", make_form(scribble(0)), quality=90))
    add(photo)

    with pytest.raises(StudyError, match="cut in another way"):
        add(photo, inside_box=True)


def test_a_block_that_points_into_the_pixels_makes_the_photo_a_png(tmp_path):
    content = bytearray(tiff())
    entry = content.index(struct.pack("<HHI", 2, 5, 3))
    struct.pack_into("<I", content, entry + 8, len(content) - 1000)
    photo = write(tmp_path / "a.tif", content)

    result = add(photo)

    assert result.added == ["drawings/a/a.png"]
    assert pixels(result.root / result.added[0]) == pixels(photo)
    assert not add(photo).added


@pytest.mark.filterwarnings("ignore::UserWarning")
@settings(max_examples=20)
@given(st.dictionaries(st.integers(6, len(make_exif()) - 1), st.integers(0, 255), max_size=4))
def test_damaged_exif_costs_no_pixel_and_no_rotation(tmp_path_factory, damage):
    exif = bytes(damage.get(place, byte) for place, byte in enumerate(make_exif()))
    photo = write(tmp_path_factory.mktemp("exif") / "a.jpg", encode("JPEG", exif=exif))

    result = add(photo)

    assert pixels(result.root / result.added[0]) == pixels(photo)
