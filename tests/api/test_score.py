"""What `score` learns from, says and refuses."""

import shutil

import numpy as np
import pytest
from editing import edit_table, keep, read_rows
from PIL import Image

from logo_embed import api
from logo_embed.simulated.writing import write_study

pytestmark = pytest.mark.slow


def test_score_uses_the_most_that_a_study_allows_and_says_which(cli, own_study, tmp_path):
    edit_table(own_study, lambda rows: [*rows, {"brand": "bozuk", "participant": "forgot"}])

    result = cli("score", "--data", own_study, "--out", tmp_path / "out")

    rows = read_rows(tmp_path / "out/likeness.csv")
    grades = [float(row["likeness"]) for row in rows]
    assert "learning from ratings" in result.stdout
    assert "simulated" in (tmp_path / "out/report.html").read_text()
    assert len(rows) == 101
    assert [row["file"] for row in rows].index("") == np.argmin(grades)
    assert np.mean(grades) == pytest.approx(np.mean([float(r["rating"] or 1) for r in rows]), 0.1)
    (own_study / "ratings.csv").unlink()
    assert "from brands" in cli("score", "--data", own_study, "--out", tmp_path / "out").stdout


@pytest.mark.parametrize(
    ("change", "note"),
    [
        (lambda rows: [r | {"rating": 11 - float(r["rating"])} for r in rows], "must mean closer"),
        (lambda rows: [r | {"rating": 3} for r in rows], "ratings that vary"),
    ],
    ids=["reversed", "constant"],
)
def test_faulty_ratings_are_not_learnt_from(change, note, own_study):
    edit_table(own_study, change)

    grades = api.score(data=own_study).grades

    assert grades.level == "brands"
    assert note in grades.notes[0]


def test_blanks_take_the_lowest_rating_even_if_only_blanks_have_it(own_study):
    blanks = [{"brand": "bozuk", "participant": name, "rating": -2} for name in "abc"]
    edit_table(own_study, lambda rows: rows + blanks)

    grades = api.score(data=own_study).grades

    assert grades.likeness[grades.framed.blank].tolist() == [-2] * 3


def test_unrated_drawings_are_graded_on_the_raters_scale(tmp_path):
    write_study(tmp_path, participants=40, brands=5)
    truth = {row["file"]: 10 * float(row["rating"]) for row in read_rows(tmp_path / "ratings.csv")}
    rated = set(list(truth)[::3])
    edit_table(
        tmp_path,
        lambda rows: [r | {"rating": truth[r["file"]] if r["file"] in rated else ""} for r in rows],
    )

    grades = api.score(data=tmp_path).grades

    files = [drawing.file for drawing in grades.framed.study.drawings]
    pairs = np.array([(g, truth[f]) for f, g in zip(files, grades.likeness, strict=True)])
    ours, theirs = pairs[[file not in rated for file in files]].T
    assert np.abs(ours - theirs).mean() < 0.75 * np.abs(theirs.mean() - theirs).mean()


def test_too_few_participants_drop_a_level_and_say_so(cli, own_study, tmp_path):
    keep(own_study, lambda row: row["participant"][-3:] <= "002")

    result = cli("score", "--data", own_study, "--learn-from", "brands", "--out", tmp_path / "out")

    assert "at least 4 participants" in result.stdout
    assert "learning from nothing" in result.stdout


@pytest.mark.parametrize("blank", [False, True])
def test_one_drawing_of_one_brand_gets_a_grade(blank, study, tmp_path):
    (tmp_path / "drawings/bozuk").mkdir(parents=True)
    (tmp_path / "references").mkdir()
    shutil.copy(study / "references/bozuk.png", tmp_path / "references")
    logo = Image.open(study / "references/bozuk.png")
    logo.point(lambda value: 255 if blank else value).save(tmp_path / "drawings/bozuk/only.png")

    (grade,) = api.score(data=tmp_path, out=tmp_path / "out").grades.likeness

    assert grade == 0 if blank else grade > 0.7


def test_colour_is_ignored_where_no_drawing_has_any(own_study):
    for file in own_study.glob("drawings/*/*"):
        Image.open(file).convert("L").save(file)
    before = api.score(data=own_study).grades.likeness
    for file in own_study.glob("references/**/*.png"):
        Image.fromarray(np.roll(Image.open(file), 1, axis=2)).save(file)

    assert api.score(data=own_study).grades.likeness == pytest.approx(before, abs=0.02)


@pytest.mark.parametrize("name", ["brands.csv", "errors.csv", "report.html"])
def test_score_overwrites_no_file_of_the_users(name, cli, study, tmp_path):
    (tmp_path / name).write_text("name,sector\n")

    cli("score", "--data", study, "--out", tmp_path, status=2)

    assert (tmp_path / name).read_text() == "name,sector\n"


@pytest.mark.parametrize("folder", ["drawings/bozuk", "references", "drawings/new"])
def test_score_writes_nothing_among_the_pictures(folder, cli, own_study):
    result = cli("score", "--data", own_study, "--out", own_study / folder, status=2)

    assert "Write somewhere else" in result.stderr
    assert not list(own_study.rglob("report.html"))


def test_score_does_not_replace_the_table_that_it_reads(cli, study, tmp_path):
    table = tmp_path / "likeness.csv"
    text = "file,brand,likeness,rating\ndrawings/bozuk/simulated-p001.png,bozuk,0.5,3\n"
    table.write_text(text)

    cli("score", "--data", study, "--ratings", table, "--out", tmp_path, status=2)

    assert table.read_text() == text
