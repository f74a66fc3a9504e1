"""The reference sets the scale, and the crowd cannot move it."""

import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
import scipy
import skimage
from editing import keep, read_rows
from hypothesis import given
from hypothesis import strategies as st
from made_up import cross_fit, make_up, unit
from PIL import Image, ImageDraw, ImageOps

from logo_embed import api
from logo_embed.errors import StudyError
from logo_embed.likeness.grader import LearntGrader
from logo_embed.likeness.redrawing import redraw_all
from logo_embed.simulated.hand import draw_by_hand
from logo_embed.simulated.logos import LOGOS
from logo_embed.simulated.painting import render
from logo_embed.simulated.parts import mirror, without

BRANDS = ["avrulo", "cuvrik", "dremvo"]
PEOPLE = 10


def write(root, wrong=0, brands=BRANDS):
    """The first `wrong` people draw avrulo backwards, and leave out cuvrik's sun."""
    errors = {"avrulo": mirror, "cuvrik": lambda parts: without(parts, "sun")}
    (root / "references").mkdir(parents=True)
    for brand in brands:
        parts = LOGOS[brand].parts
        render(parts).save(root / f"references/{brand}.png")
        (root / "drawings" / brand).mkdir(parents=True)
        for person in range(PEOPLE):
            drawn = errors[brand](parts) if person < wrong and brand in errors else parts
            picture = draw_by_hand(drawn, np.random.default_rng(person), steadiness=0.8)
            picture.convert("RGB").save(root / f"drawings/{brand}/{person}.png")
    return root


def grade(root, **options):
    """Brands×people."""
    return api.score(data=root, **options).grades.likeness.reshape(-1, PEOPLE)


@pytest.mark.slow
def test_an_error_costs_as_much_when_most_people_make_it(tmp_path):
    none, rare, shared = (grade(write(tmp_path / str(n), n)) for n in (0, 1, 8))

    costs = [(none - each)[:2, 0] for each in (rare, shared)]

    assert costs[0].min() > 0.1
    assert (costs[1] > 0.9 * costs[0]).all()
    assert (shared[:2, 8:].min(axis=1) > shared[:2, :8].max(axis=1)).all()


@pytest.mark.slow
def test_an_error_that_everyone_makes_lowers_the_brand(tmp_path):
    scores = api.score(data=write(tmp_path, PEOPLE))

    assert scores.grades.level == "brands"
    assert scores.brands[0].brand == "dremvo"
    assert scores.brands[0].clearly_above == scores.brands[1].brand


@pytest.mark.slow
def test_from_nothing_brands_are_ranked_and_no_other_picture_moves_a_grade(tmp_path):
    scores = api.score(data=write(tmp_path / "all", 3), learn_from="nothing")

    alone = grade(write(tmp_path / "one", 0, BRANDS[:1]))

    assert [brand.rank for brand in scores.brands] == [1, 2, 3]
    assert alone[0, 3:] == pytest.approx(scores.grades.likeness[3:PEOPLE], abs=1e-5)


@pytest.mark.slow
def test_a_note_costs_almost_nothing_and_is_flagged(tmp_path):
    root = write(tmp_path / "study")
    sheet = Image.new("RGB", (480, 360), "white")
    sheet.paste(Image.open(root / "drawings/avrulo/0.png"), (20, 20))
    ImageDraw.Draw(sheet).line([(430, 330), (440, 345), (462, 315)], "black", 3)
    sheet.save(root / "drawings/avrulo/1.png")

    api.score(data=root, learn_from="nothing", out=tmp_path / "out")

    plain, noted, *others = read_rows(tmp_path / "out/likeness.csv")
    assert float(noted["likeness"]) == pytest.approx(float(plain["likeness"]), abs=0.02)
    assert [row["note_set_aside"] for row in (noted, plain, *others)] == ["TRUE"] + ["FALSE"] * 29
    assert float(plain["likeness"]) == pytest.approx(
        float(plain["appearance"]) * float(plain["fidelity"]), abs=1e-5
    )


@pytest.mark.slow
def test_one_blue_pen_among_black_ones_changes_no_other_grade(tmp_path):
    files = sorted(write(tmp_path).glob("drawings/*/*"))
    for file in files:
        Image.open(file).convert("L").save(file)
    before = grade(tmp_path, learn_from="nothing").ravel()

    ImageOps.colorize(Image.open(files[0]), "blue", "white").save(files[0])

    assert grade(tmp_path, learn_from="nothing").ravel()[1:] == pytest.approx(before[1:])


@pytest.mark.slow
def test_small_jpegs_are_flat_graphics_and_a_photograph_among_them_is_named(tmp_path):
    for file in write(tmp_path).glob("references/*.png"):
        Image.open(file).convert("RGB").resize((128, 128)).save(file, "JPEG", quality=60)
    Image.fromarray(skimage.data.coins()).save(tmp_path / "references/dremvo.png")

    grades = api.score(data=tmp_path).grades

    assert np.isfinite(grades.parts["fidelity"]).all()
    assert any(note.startswith("A reference for dremvo looks like") for note in grades.notes)


def test_a_saved_model_tells_a_logo_that_lost_a_small_part_from_one_saved_again(
    likeness, own_study
):
    file = own_study / "references/bozuk.png"
    before, logo = api.score(data=own_study, run=likeness.path), Image.open(file).convert("RGB")
    logo.resize((150, 150)).save(file, "JPEG", quality=70)
    after = api.score(data=own_study, run=likeness.path)
    row, column = np.argwhere(scipy.ndimage.maximum_filter(np.min(logo, axis=2), 9) < 128)[0]
    radius = logo.width / 50
    ImageDraw.Draw(logo).circle((column, row), radius, "white")
    logo.save(file)

    with pytest.raises(StudyError, match="did not learn these references"):
        api.score(data=own_study, run=likeness.path)
    assert np.array_equal(after.grades.likeness, before.grades.likeness)


@pytest.mark.parametrize(("side", "word"), [(1, "best"), (-1, "worst")])
def test_ratings_of_only_the_best_or_the_worst_drawings_are_not_learnt_from(side, word):
    quality = np.random.default_rng(0).uniform(0.1, 0.7, 200)
    ratings = [[10 * each] if side * (each - 0.4) > 0 else [] for each in quality]

    grades = cross_fit(*make_up(np.arange(200) % 4, range(200), quality, ratings), None, seed=0)

    assert grades.level == "brands"
    assert f"mostly the {word} ones" in grades.notes[0]


def test_against_photographs_a_shared_error_stays_below_a_faithful_drawing():
    brands, wrong = np.repeat(range(4), 50), np.arange(200) < 35
    framed, features, logos = make_up(brands, range(200), np.full(200, 0.5), [[]] * 200)
    lure = np.random.default_rng(1).normal(size=(1, 40))
    lure = unit(lure - lure @ np.linalg.pinv(logos) @ logos)
    features[wrong] = unit(features[wrong] + 0.7 * (lure - logos[0]))

    grades = cross_fit(framed, features, logos, "brands", seed=0).likeness

    assert np.quantile(grades[:35], 0.9) < np.quantile(grades[35:50], 0.1)
    assert grades[:35].mean() < grades[50:].mean() / 2


@given(st.floats(0, 1), st.floats(0.25, 0.99), st.floats(0.1, 1), st.floats(0.3, 1))
def test_a_fault_lowers_a_grade_and_keeps_it_on_the_scale(share, fidelity, severity, par):
    fields = dict.fromkeys(LearntGrader.__dataclass_fields__, np.zeros(1, int))
    given = {"scale": np.array([1, 7]), "severity": np.array([severity]), "par": np.array([par])}
    appearance = np.full(3, 1 + 6 * share)

    worse, better, plain = LearntGrader(**fields | given).weigh(
        appearance, np.array([fidelity, 1, np.nan]), np.zeros(3, int)
    )

    assert 1 <= worse <= better + 1e-9 <= 7 + 2e-9
    assert worse < better or not 0.01 < share < 0.99
    assert plain == appearance[0]


@pytest.mark.parametrize("ink", [np.s_[:], np.s_[24, 24], np.s_[24], np.s_[::2, ::2]])
def test_any_reference_can_be_redrawn(ink):
    logo = np.full((48, 48, 3), 255, "uint8")
    logo[ink] = 200, 0, 0

    (redrawn,) = redraw_all(logo[None])

    assert redrawn.shape == (6, 48, 48, 3)
    assert (redrawn[..., 0] >= redrawn[..., 1]).all()


def test_childrens_drawings_are_graded_as_viewers_judge_them(shared, pretrained, tmp_path):
    root = shutil.copytree(
        shared / "studies/kids10", tmp_path / "study", copy_function=shutil.copyfile
    )
    chosen = {row["file"] for row in read_rows(root / "ratings.csv")[::6]}
    keep(root, lambda row: row["file"] in chosen)

    scores = api.score(data=root, learn_from="nothing", weights=pretrained, out=tmp_path / "out")

    judge = [sys.executable, shared / "peers/judge.py", root, tmp_path / "out/likeness.csv"]
    assert json.loads(subprocess.check_output(judge))["fine"] > 0.38  # Ink alone gets about 0.1.
    assert not scores.grades.ranks_brands
