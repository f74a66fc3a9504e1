"""PDFs and TIFFs of several pages, as office scanners give them."""

import zlib
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pypdfium2 as pdfium
import pytest
from importers.samples import WHITE, make_form, make_sheet, resemblance, scribble, snapshot
from PIL import ExifTags, Image

from logo_embed import api
from logo_embed.errors import StudyError
from logo_embed.study.reading import read_study

DRAWINGS = [scribble(seed) for seed in range(3)]


def scan(path, pages=DRAWINGS, **options):
    path.parent.mkdir(exist_ok=True)
    first, *rest = (page.copy() for page in pages)
    first.save(path, save_all=True, append_images=rest, **options)
    return path


def write_pdf(path, content, size=100, resources=b"", extra=b"null", trailer=b""):
    """One page, and an object 5. PDFium does without the table of offsets."""
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 %d %d]/Contents 4 0 R%s>>"
        % (size, size, resources),
        b"<</Length %d>>stream\n%s\nendstream" % (len(content), content),
        extra,
    ]
    body = b"".join(b"%d 0 obj\n%s\nendobj\n" % each for each in enumerate(objects, 1))
    path.write_bytes(b"%PDF-1.4\n" + body + b"trailer<</Root 1 0 R" + trailer + b">>\n%%EOF\n")
    return path


def add(source, pattern="{brand}", **options):
    return api.import_files(source, pattern=pattern, data=source.parent / "study", **options)


def extras(result):
    return [drawing.extras for drawing in read_study(result.root).drawings]


@pytest.mark.parametrize("suffix", [".pdf", ".tif"])
@pytest.mark.parametrize("pattern", ["{brand}", "{brand}_{page}", "{page} - {brand}.pdf"])
def test_each_page_is_a_drawing_once(suffix, pattern, tmp_path):
    source = scan(tmp_path / f"scans/red_bull{suffix}").parent

    result = add(source, pattern)
    before = snapshot(result.root)

    assert result.brands == {"red_bull": 3}
    assert extras(result) == [{"page": page} for page in "123"]
    for file, drawing in zip(result.added, DRAWINGS, strict=True):
        assert Image.open(result.root / file).size == drawing.size
        assert resemblance(result.root / file, drawing) > 0.99
    assert len(add(source, pattern).present) == 3
    assert snapshot(result.root) == before


def test_a_file_that_has_grown_adds_only_its_new_pages(tmp_path):
    add(scan(tmp_path / "a.pdf", [DRAWINGS[0], WHITE]))

    assert add(scan(tmp_path / "a.pdf", [DRAWINGS[0], WHITE, WHITE, DRAWINGS[1]])).added == [
        f"drawings/a/a_p00{page}.png" for page in (3, 4)
    ]


def test_a_page_in_a_name_numbers_a_lone_page_only(tmp_path):
    scan(tmp_path / "scans/a_7.pdf", DRAWINGS[:1])
    scan(tmp_path / "scans/a_8.pdf", DRAWINGS[1:])

    assert extras(add(tmp_path / "scans", "{brand}_{page}")) == [
        {"page": "7"},
        *({"page": page, "imported page": "8"} for page in "12"),
    ]


def test_pages_can_be_chosen_and_blank_backs_are_noticed(tmp_path, cli):
    source = scan(tmp_path / "a.tif", [DRAWINGS[0], WHITE, DRAWINGS[1], WHITE])
    words = "import", "files", source, "--pattern", "{brand}", "--data"

    assert "--pages odd" in cli(*words, tmp_path / "all").stdout
    assert extras(add(source, pages="odd")) == [{"page": "1"}, {"page": "3"}]
    assert "it has 4 pages" in cli(*words, tmp_path / "s", "--pages", "5-", status=1).stderr
    assert "names no pages" in cli(*words, tmp_path / "s", "--pages", "0", status=2).stderr


def test_rotated_pages_come_upright(tmp_path):
    lying = [drawing.rotate(90) for drawing in DRAWINGS[:2]]
    scan(tmp_path / "scans/a.tif", lying, tiffinfo={ExifTags.Base.Orientation: 6})
    with pdfium.PdfDocument(scan(tmp_path / "lying.pdf", lying)) as document:
        for page in document:
            page.set_rotation(90)
        document.save(tmp_path / "scans/b.pdf")

    result = add(tmp_path / "scans")

    for file, drawing in zip(result.added, DRAWINGS[:2] * 2, strict=True):
        assert resemblance(result.root / file, drawing) > 0.99


@pytest.mark.parametrize("suffix", [".pdf", ".tif"])
def test_a_fax_is_not_squashed(suffix, tmp_path):
    squashed = [drawing.resize((256, 128)) for drawing in DRAWINGS[:2]]

    result = add(scan(tmp_path / f"a{suffix}", squashed, dpi=(204, 102)))

    assert resemblance(result.root / result.added[1], DRAWINGS[1]) > 0.97


def test_a_page_of_lines_has_one_size_however_large_it_is(tmp_path):
    result = add(write_pdf(tmp_path / "a.pdf", b"900 w 0 0 m 90000 50000 l S", size=100_000))

    assert Image.open(result.root / result.added[0]).size == (2000, 2000)
    assert not result.blank


def test_the_box_is_cut_from_each_page(tmp_path):
    source = scan(tmp_path / "a.pdf", [make_form(DRAWINGS[0]), DRAWINGS[1]], quality=90)

    result = add(source, inside_box=True)

    assert resemblance(result.root / result.added[0], DRAWINGS[0]) > 0.95
    assert "a.pdf, page 2: no printed box" in result.unused[0]
    with pytest.raises(StudyError, match="cut in another way"):
        add(source)


@pytest.mark.filterwarnings("ignore:Corrupt EXIF")
def test_what_is_locked_or_damaged_is_listed_and_is_never_a_blank_page(tmp_path):
    folder = scan(tmp_path / "scans/good.pdf").parent
    for name in ("cut.pdf", "cut.tif"):
        whole = scan(folder / name).read_bytes()
        (folder / name).write_bytes(whole[: len(whole) // 2])
    lock = b"<</Filter/Standard/V 1/R 2/P -4/O(%s)/U(%s)>>" % (b"o" * 32, b"u" * 32)
    write_pdf(folder / "locked.pdf", b"", extra=lock, trailer=b"/Encrypt 5 0 R")
    pixels = zlib.compress(np.asarray(DRAWINGS[0].convert("L")).tobytes())[:200]
    for name, side in (("torn.pdf", 128), ("vast.pdf", 20_000)):
        image = (
            b"<</Subtype/Image/Width %d/Height %d/ColorSpace/DeviceGray/BitsPerComponent 8"
            b"/Filter/FlateDecode/Length 200>>stream\n%s\nendstream" % (side, side, pixels)
        )
        resources = b"/Resources<</XObject<</I 5 0 R>>>>"
        write_pdf(folder / name, b"100 0 0 100 0 0 cm /I Do", resources=resources, extra=image)

    result = add(folder)

    assert result.brands == {"good": 3}
    causes = "PDF is cut off", "is cut off", "encrypted", "page 1: the picture is cut", "pixels"
    assert all(cause in line for cause, line in zip(causes, result.unused, strict=True))


def test_threads_can_read_pdfs_at_once(tmp_path):
    sources = [scan(tmp_path / f"{number}/a.pdf") for number in range(4)]

    with ThreadPoolExecutor(4) as pool:
        assert [len(result.added) for result in pool.map(add, sources)] == [3] * 4


def test_a_ranking_goes_on_over_the_pages_of_a_pdf(tmp_path):
    sheets = [make_sheet([scribble(4 * page + n) for n in range(4)], 2) for page in (0, 1)]
    source, root = scan(tmp_path / "a.pdf", sheets, quality=90), tmp_path / "study"
    grid = {"rows": 2, "columns": 2, "brand": "a", "data": root}

    with pytest.raises(StudyError, match=r"it has 2 pages\. Choose one with --page"):
        api.import_sheet(source, **grid)
    for page in (1, 2, 2):
        api.import_sheet(source, page=page, continues=True, **grid)

    ratings = [drawing.ratings[0].value for drawing in read_study(root).drawings]
    assert ratings == sorted(set(ratings))
    assert len(ratings) == 8
