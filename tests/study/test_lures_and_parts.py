import json
import shutil

import numpy as np
import pytest
from PIL import Image, ImageChops, ImageDraw

from logo_embed import api
from logo_embed.errors import StudyError
from logo_embed.pictures.framing import Framing
from logo_embed.simulated import LOGOS, write_study
from logo_embed.study.framed import frame_study, open_study
from logo_embed.study.lures_and_parts import check_lures_and_parts, frame_lures, frame_parts

CLEAR, NAVY = (0, 0, 0, 0), "#14285a"
SHAPES = {"dot": (70, 14, 100, 44), "bar": (16, 54, 104, 76)}


def paint(*shapes, ink="red", ground="white", tile=None):
    picture = Image.new("RGBA", (120, 90), ground)
    pen = ImageDraw.Draw(picture)
    if tile:
        pen.rectangle((6, 6, 113, 83), tile)
    for shape in shapes:
        pen.ellipse(SHAPES[shape], ink)
    return picture


def put(root, file, picture):
    (root / file).parent.mkdir(parents=True, exist_ok=True)
    picture.convert("RGB" if file.endswith(".jpg") else "RGBA").save(root / file)


def frame(root, **framing):
    return frame_study(open_study(root), Framing(side=64, **framing))


LOGO, DOT = paint("dot", "bar"), paint("dot")


@pytest.fixture
def root(tmp_path):
    put(tmp_path, "references/Acme.png", LOGO)
    put(tmp_path, "drawings/Acme/1.png", paint("bar", ink="black"))
    return tmp_path


@pytest.mark.parametrize(
    ("logo", "part"),
    [
        ({}, {}),
        ({}, {"ground": CLEAR}),
        ({"ground": CLEAR}, {}),
        ({"ink": "white", "ground": CLEAR}, {"ink": "white", "ground": CLEAR}),
        ({"ink": "white", "ground": NAVY}, {"ink": "white", "ground": NAVY}),
        ({"ink": "white", "tile": NAVY}, {"ink": "white", "tile": NAVY}),
        ({"ink": "white", "tile": NAVY}, {"ink": "white", "ground": CLEAR}),
        ({"ink": "yellow", "tile": NAVY}, {"ink": "yellow"}),
    ],
    ids=str,
)
@pytest.mark.parametrize("crop", [True, False])
def test_parts_lie_where_they_do_in_the_framed_reference(root, logo, part, crop):
    put(root, "references/Acme.png", paint("dot", "bar", **logo))
    put(root, "parts/acme/bar.png", paint("bar", **part))
    small = paint("dot", **part).resize((80, 60))
    put(root, f"parts/acme/dot.{'png' if part.get('ground') == CLEAR else 'jpg'}", small)
    framed = frame(root, crop=crop)

    bar, dot = frame_parts(framed)

    picture = framed.references[0].astype(int)
    for mask in (bar.mask, dot.mask):
        colours = picture[mask]
        assert (abs(colours - np.median(colours, axis=0)).max(axis=1) < 110).mean() > 0.85
    assert bar.mask.sum() / dot.mask.sum() == pytest.approx(89 * 23 / 31**2, rel=0.2)
    assert np.argwhere(dot.mask)[:, 0].max() < np.argwhere(bar.mask)[:, 0].min()


def test_a_part_may_be_a_fine_line(root):
    picture = paint()
    for shape, file in [("dot", "parts/Acme/ring.png"), ("bar", "references/Acme.png")]:
        ImageDraw.Draw(picture).ellipse(SHAPES[shape], outline="black")
        put(root, file, picture)

    (ring,) = frame_parts(frame(root))

    assert ring.mask[:32].sum() > 50
    assert not ring.mask[36:].any()


def test_a_layer_may_show_what_the_logo_hides(root):
    put(root, "references/Acme.png", paint("dot", "bar", ink="yellow", tile=NAVY))
    put(root, "parts/Acme/tile.png", paint(tile=NAVY))
    framed = frame(root)

    (tile,) = frame_parts(framed)

    assert np.median(framed.references[0][tile.mask], axis=0).max() < 110


def test_a_part_belongs_to_the_version_that_it_is_a_piece_of(root):
    (root / "references/Acme.png").unlink()
    put(root, "references/Acme/blue.png", paint("dot", "bar", ink="blue"))
    put(root, "references/Acme/red.png", LOGO)
    put(root, "references/Acme/symbol.png", DOT)
    put(root, "parts/Acme/dot.png", DOT)

    assert [(part.name, part.reference) for part in frame_parts(frame(root))] == [("dot", 1)]


def test_lures_are_framed_as_references_are(root):
    put(root, "Lures/ACME.png", paint("dot", "bar", ink="blue"))
    put(root, "Lures/acme/Old logo.jpg", DOT)
    (root / "Lures/acme/notes.txt").write_text("From the archive")
    framed = frame(root, colour=False)

    lures = frame_lures(framed)

    assert [(each.brand, each.name) for each in framed.study.lures] == [
        ("Acme", "Old logo"),
        ("Acme", "lure"),
    ]
    assert (lures[1] == framed.references[0]).all()


def test_faults_are_all_listed_and_stop_only_what_uses_them(root):
    faults = {
        "parts/Acme/blank.png": (paint(), "is blank"),
        "parts/Acme/cropped.png": (DOT.crop(SHAPES["dot"]), "other proportions"),
        "parts/Acme/moved.png": (ImageChops.offset(DOT, -9, 0), "does not match"),
        "parts/Acme/other.png": (paint("dot", ink="blue"), "does not match"),
        "parts/Acme/whole.jpg": (LOGO, "the whole of references/Acme.png"),
        "parts/Acme/dot.png": (DOT, "parts/Acme/DOT.jpg has the same name"),
        "parts/Acme/a;b.png": (DOT, 'has a ";"'),
        "parts/dot.png": (DOT, "in no brand's folder"),
        "lures/Acme/blank.png": (paint(), "is blank"),
        "lures/Acme/same.jpg": (LOGO.resize((240, 180)), "same picture as references/Acme.png"),
    }
    for file, (picture, _) in faults.items():
        put(root, file, picture)
    put(root, "parts/Acme/DOT.jpg", DOT)
    put(root, "lures/Acmee/old.png", DOT)
    (root / "parts/Acme/empty.png").touch()
    expected = {file: cause for file, (_, cause) in faults.items()}
    expected |= {"lures/Acmee": 'Rename it to "Acme"', "parts/Acme/empty.png": "is empty"}

    problems = dict(problem.split(": ", 1) for problem in api.check(data=root).problems)

    assert problems.keys() == {str(root / file) for file in expected}
    assert all(cause in problems[str(root / file)] for file, cause in expected.items())
    with pytest.raises(StudyError, match="12 problems"):
        check_lures_and_parts(frame(root).study)


def test_a_brand_may_have_only_so_many(root):
    for number in range(21):
        put(root, f"lures/Acme/{number}.png", DOT)

    (problem,) = api.check(data=root).problems

    assert "has 21 lures, and the limit is 20" in problem


def test_a_folder_with_another_purpose_gets_a_warning(root):
    put(root, "parts/session 1/scan.png", DOT)

    checked = api.check(data=root)

    assert checked.ok
    assert [each.places for each in checked.study.cautions if each.places] == [("parts",)]


def test_among_brands_folders_they_are_brands_only_with_a_reference(root):
    (root / "drawings/Acme").rename(root / "Acme")
    (root / "drawings").rmdir()
    put(root, "parts/Acme/dot.png", DOT)
    put(root, "lures/1.png", DOT)
    put(root, "references/lures.png", paint("bar"))

    study = open_study(root)
    assert (study.brands, len(study.parts), study.lures) == (("Acme", "lures"), 1, ())

    shutil.rmtree(root / "references")
    assert open_study(root).brands == ("Acme", "lures", "parts")


@pytest.mark.parametrize("folder", ["lures", "Parts"])
def test_nothing_is_written_among_them(cli, root, folder):
    refusal = cli("check", "--data", root, "--sheet", root / folder / "sheet.png", status=2)

    assert "Write somewhere else" in refusal.output


def test_check_counts_those_of_the_built_in_study(cli, tmp_path):
    write_study(tmp_path / "study", participants=1, lures_and_parts=True)

    found = cli("check", "--data", tmp_path / "study", "--json", "--sheet", tmp_path / "sheet.png")

    found = json.loads(found.stdout)
    assert (found["warnings"], found["flat"]) == ([], True)
    for brand, logo in LOGOS.items():
        counts = found["brands"][brand]
        assert (counts["lures"], counts["parts"]) == (len(logo.lures), len(logo.named))
