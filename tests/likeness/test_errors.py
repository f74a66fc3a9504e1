"""What a grade must mean, for colour logos, at every level."""

import csv
from collections import defaultdict

import numpy as np
import pytest
from PIL import Image, ImageDraw

from logo_embed import api
from logo_embed.catalogue import LEVELS
from logo_embed.simulated.alphabet import Word
from logo_embed.simulated.hand import draw_by_hand
from logo_embed.simulated.logos import LOGOS
from logo_embed.simulated.painting import render
from logo_embed.simulated.parts import mirror, recolour, without
from logo_embed.simulated.writing import write_study

pytestmark = pytest.mark.slow

# Brands that face one way, each with a part to lose.
LOST_PARTS = {"avrulo": "tail", "cuvrik": "sun", "dremvo": "hull"}


def fair(parts, seed):
    return draw_by_hand(parts, np.random.default_rng(seed), steadiness=0.75).convert("RGB")


def scribble(colours, seed):
    picture, rng = Image.new("RGB", (192, 192), "white"), np.random.default_rng(seed)
    for colour in colours:
        ImageDraw.Draw(picture).line(rng.integers(20, 172, 60).tolist(), colour, 4)
    return picture


def probes(brand, seed):
    logo = LOGOS[brand]
    colours = sorted({part.colour for part in logo.parts} - {(255, 255, 255)})
    moved = Image.new("RGB", (900, 600), "white")
    moved.paste(fair(logo.parts, seed).resize((330, 330), Image.Resampling.LANCZOS), (540, 20))
    return {
        "logo": render(logo.parts),
        "fair": fair(logo.parts, seed),
        "moved": moved,
        "mirrored": fair(mirror(logo.parts), seed),
        "recoloured": fair(recolour(logo.parts, {c: (c[2], c[0], c[1]) for c in colours}), seed),
        "incomplete": fair(without(logo.parts, LOST_PARTS[brand]), seed),
        "scribble": scribble(colours, seed),
        "black-scribble": scribble(["black"] * 2, seed),
        "no-idea": fair(Word("no idea").parts, seed),
        "empty": Image.new("RGB", (192, 192), "white"),
    } | ({"older": fair(logo.older.parts, seed)} if logo.older else {})


@pytest.fixture(scope="module")
def probed(tmp_path_factory):
    """A study in which one more participant handed in each probe for each brand, unrated."""
    root = tmp_path_factory.mktemp("probed")
    write_study(root, participants=12, brands=5)
    with (root / "ratings.csv").open("a", newline="") as table:
        for seed, brand in enumerate(LOST_PARTS):
            for name, picture in probes(brand, seed).items():
                picture.save(root / f"drawings/{brand}/{name}.png")
                csv.writer(table).writerow([f"drawings/{brand}/{name}.png", "", "probe"])
    return root


@pytest.fixture(scope="module", params=LEVELS)
def graded(request, probed, pretrained):
    grades = api.score(data=probed, learn_from=request.param, weights=pretrained).grades
    assert grades.level == request.param
    return grades


@pytest.fixture(params=LOST_PARTS)
def grade(request, graded):
    return by_name(graded)[request.param]


def by_name(grades):
    found = defaultdict(dict)
    for drawing, value in zip(grades.framed.study.drawings, grades.likeness, strict=True):
        found[drawing.brand][drawing.file.split("/")[-1].removesuffix(".png")] = value
    return found


def test_the_logo_and_a_fair_drawing_are_near_the_top_and_above_a_non_answer(grade):
    top, span = max(grade.values()), np.ptp(list(grade.values()))
    assert grade["logo"] > top - span / 20
    assert grade["fair"] > top - span / 5
    for other in ("scribble", "black-scribble", "no-idea", "empty"):
        assert grade["fair"] > grade[other], other
    assert grade["empty"] == min(grade.values())


@pytest.mark.parametrize("error", ["recoloured", "mirrored", "incomplete"])
def test_an_error_lowers_the_grade(grade, error):
    assert grade[error] < grade["fair"]


def test_place_and_size_do_not_change_the_grade(grade):
    assert grade["moved"] == pytest.approx(grade["fair"], abs=np.std(list(grade.values())) / 8)


def test_a_faithful_drawing_of_an_older_version_grades_well(graded):
    study, grade = graded.framed.study, by_name(graded)["dremvo"]
    row = [drawing.file for drawing in study.drawings].index("drawings/dremvo/older.png")

    assert grade["older"] > np.median(list(grade.values()))
    assert study.references[graded.nearest_version[row]].file == "references/dremvo/older.png"
