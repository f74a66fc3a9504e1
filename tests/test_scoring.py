import csv
import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
import tensorflow as tf
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from logo_embed import api
from logo_embed.catalogue import LEVELS
from logo_embed.grading.ridge import Ridge
from logo_embed.study.simulated import write_study


def read_rows(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def edit_table(study, change):
    rows = change(read_rows(study / "ratings.csv"))
    with (study / "ratings.csv").open("w", newline="") as table:
        writer = csv.DictWriter(table, [*rows[0], "brand"], restval="")
        writer.writeheader()
        writer.writerows(rows)


def keep(study, wanted):
    for row in read_rows(study / "ratings.csv"):
        if not wanted(row):
            (study / row["file"]).unlink()
    edit_table(study, lambda rows: list(filter(wanted, rows)))


def memorability(scores):
    return {brand.brand: brand.memorability for brand in scores.brands}


@given(st.integers(0, 999))
def test_leaving_a_group_out_matches_a_refit(seed):
    rng = np.random.default_rng(seed)
    x, y, groups = rng.normal(size=(12, 5)), rng.normal(size=(12, 2)), rng.integers(0, 4, 12)

    unseen = Ridge(x @ x.T, y, 0.7).predict_unseen(groups)

    for group in set(groups):
        rest = groups != group
        weights = np.linalg.solve(x[rest].T @ x[rest] + 0.7 * np.eye(5), x[rest].T @ y[rest])
        np.testing.assert_allclose(unseen[~rest], x[~rest] @ weights, atol=1e-8)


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


def test_a_grade_depends_on_nothing_else_by_its_participant(own_study):
    before = api.score(data=own_study).grades
    drawings = before.framed.study.drawings
    own = np.array([drawing.participant == drawings[0].participant for drawing in drawings])
    changed = np.flatnonzero(own)[-1]
    Image.open(own_study / drawings[changed].file).rotate(90).save(
        own_study / drawings[changed].file
    )
    edit_table(
        own_study,
        lambda rows: [
            row | {"rating": "30"} if row["participant"] == drawings[0].participant else row
            for row in rows
        ],
    )

    moved = np.abs(api.score(data=own_study).grades.likeness - before.likeness)

    assert np.flatnonzero(own & (moved > 1e-4)).tolist() == [changed]
    assert moved[~own].max() > 1


@pytest.mark.parametrize(
    ("change", "note"),
    [
        (lambda rows: [r | {"rating": 11 - float(r["rating"])} for r in rows], "must mean closer"),
        (lambda rows: [rows[0] | {"rating": -99}, *rows[1:]], "-99 lies far"),
        (lambda rows: [r | {"rating": 3} for r in rows], "ratings that vary"),
    ],
    ids=["reversed", "missing-value-code", "constant"],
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


def test_a_saved_model_knows_its_drawings_after_they_are_saved_again(likeness, study, own_study):
    for file in own_study.glob("drawings/*/*"):
        Image.open(file).convert("RGB").resize((300, 300)).save(file, "JPEG", quality=90)

    marked = [api.score(data=s, run=likeness.path).grades.trained_on for s in (study, own_study)]

    assert marked[0].sum() == 80
    assert (marked[0] == marked[1]).all()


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


@pytest.mark.parametrize("level", LEVELS)
def test_shuffled_ratings_give_an_agreement_of_about_zero(level, tmp_path):
    write_study(tmp_path, participants=60, brands=5)
    ratings = [row["rating"] for row in read_rows(tmp_path / "ratings.csv")]
    shuffled = iter(np.random.default_rng(0).permutation(ratings))
    edit_table(tmp_path, lambda rows: [row | {"rating": next(shuffled)} for row in rows])

    tau = api.score(data=tmp_path, learn_from=level).validation.likeness.tau

    assert tau.low < 0 < tau.high
    assert abs(tau.value) < 0.12


@pytest.mark.parametrize("level", ["brands", "ratings"])
def test_a_copy_of_a_brand_hardly_moves_its_memorability(level, own_study):
    before = memorability(api.score(data=own_study, learn_from=level))["bozuk"]
    shutil.copytree(own_study / "drawings/bozuk", own_study / "drawings/another")
    shutil.copy(own_study / "references/bozuk.png", own_study / "references/another.png")
    edit_table(
        own_study,
        lambda rows: (
            rows
            + [
                r | {"file": r["file"].replace("bozuk", "another")}
                for r in rows
                if "bozuk" in r["file"]
            ]
        ),
    )

    after = memorability(api.score(data=own_study, learn_from=level))

    assert abs(after["bozuk"].value - before.value) < (before.high - before.low) / 8
    assert after["another"].value == pytest.approx(after["bozuk"].value, abs=1e-4)


@pytest.mark.parametrize("level", ["brands", "ratings"])
def test_a_brand_with_few_drawings_is_not_marked_down_and_gets_a_wide_interval(level, tmp_path):
    write_study(tmp_path, participants=60, brands=5)
    whole = api.score(data=tmp_path, learn_from=level)
    keep(tmp_path, lambda row: "cuvrik" not in row["file"] or row["participant"][-3:] <= "012")

    cut = api.score(data=tmp_path, learn_from=level)

    kept = list(by_file(cut, "cuvrik"))
    few, many = memorability(cut)["cuvrik"], memorability(whole)["cuvrik"]
    assert len(kept) == 12
    assert few.high - few.low > 1.5 * (many.high - many.low)
    expected = np.mean([by_file(whole, "cuvrik")[file] for file in kept])
    assert abs(few.value - expected) < (few.high - few.low) / 4


def by_file(scores, brand):
    pairs = zip(scores.grades.framed.study.drawings, scores.grades.likeness, strict=True)
    return {drawing.file: value for drawing, value in pairs if drawing.brand == brand}


def test_five_brands_of_a_dozen_give_wide_intervals(tmp_path):
    write_study(tmp_path, participants=12, brands=5)

    scores = api.score(data=tmp_path)

    assert scores.grades.level == "ratings"
    assert all(each.high - each.low > 1 for each in memorability(scores).values())  # Of 1 to 10.


def test_too_few_participants_drop_a_level_and_say_so(cli, own_study, tmp_path):
    keep(own_study, lambda row: row["participant"][-3:] <= "002")

    result = cli("score", "--data", own_study, "--learn-from", "brands", "--out", tmp_path / "out")

    assert "at least 4 participants" in result.stdout
    assert {row["memorability"] for row in read_rows(tmp_path / "out/brands.csv")} == {""}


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


@pytest.mark.parametrize("model", ["likeness", "visnet"])
def test_a_saved_model_grades_as_its_server_does(model, request, study, tmp_path):
    trained = request.getfixturevalue(model)

    api.score(data=study, run=trained.path, out=tmp_path)

    rows, loaded = read_rows(tmp_path / "likeness.csv"), tf.saved_model.load(str(trained.path))
    assert sum(row["trained_on"] == "TRUE" for row in rows) == 80
    files = [study / row["file"] for row in rows[::9]]
    served = loaded.signatures["serving_default"](tf.constant([f.read_bytes() for f in files]))
    brands = served["brands"][0].numpy().astype(str).tolist()
    for i, row in enumerate(rows[::9]):
        grade = float(served["likeness"][i, brands.index(row["brand"])])
        assert grade == pytest.approx(float(row["likeness"]), abs=0.01)
        assert served["brand"][i] == row["nearest_brand"]
    assert (served["embedding"] * api.embed(trained.path, files).embeddings).numpy().sum(
        1
    ).min() > 0.999


def test_a_saved_likeness_model_is_evaluated_like_any_other(likeness, study):
    assert api.evaluate(likeness.path, data=study) == likeness.evaluation
    assert likeness.evaluation.held_out.coarse >= 0.8


def test_a_saved_likeness_model_refuses_a_logo_that_it_did_not_learn(
    cli, likeness, own_study, tmp_path
):
    shutil.copy(own_study / "references/avrulo.png", own_study / "references/bozuk.png")

    result = cli("score", "--run", likeness.path, "--data", own_study, "--out", tmp_path, status=1)

    assert 'did not learn these references for "bozuk"' in result.stderr


@pytest.mark.parametrize("content", [None, b"not weights"])
def test_without_the_weights_score_says_what_to_do(content, cli, study, tmp_path):
    if content:
        (tmp_path / "model.safetensors").write_bytes(content)

    result = cli("score", "--data", study, "--weights", tmp_path, "--out", tmp_path, status=1)

    assert "huggingface.co" in result.stderr
    assert not (tmp_path / "likeness.csv").exists()


@pytest.mark.parametrize("name", ["brands.csv", "report.html"])
def test_score_overwrites_no_file_of_the_users(name, cli, study, tmp_path):
    (tmp_path / name).write_text("name,sector\n")

    cli("score", "--data", study, "--out", tmp_path, status=2)

    assert (tmp_path / name).read_text() == "name,sector\n"


def test_real_drawings_are_graded_far_better_than_by_their_ink(shared, tmp_path):
    real = shared / "studies/objects32"

    api.score(data=real, learn_from="brands", out=tmp_path)

    judge = [sys.executable, shared / "peers/judge.py", real, tmp_path / "likeness.csv"]
    assert json.loads(subprocess.check_output(judge))["fine"] > 0.42  # Ink alone gets 0.14.
