"""Grading and measuring with a saved model."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
import tensorflow as tf
from editing import edit_table, keep, read_rows
from PIL import Image

from logo_embed import api
from logo_embed.simulated import render
from logo_embed.simulated.hand import draw_by_hand
from logo_embed.simulated.logos import LOGOS

pytestmark = pytest.mark.slow


def test_a_saved_model_knows_its_drawings_after_they_are_saved_again(likeness, study, own_study):
    for file in own_study.glob("drawings/*/*"):
        Image.open(file).convert("RGB").resize((300, 300)).save(file, "JPEG", quality=90)

    marked = [api.score(data=s, run=likeness.path).grades.trained_on for s in (study, own_study)]

    assert marked[0].sum() == 80
    assert (marked[0] == marked[1]).all()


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
        assert grade == pytest.approx(float(row.get("appearance", row["likeness"])), abs=0.001)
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


def test_a_model_learnt_from_ranks_claims_no_scale_and_keeps_no_file_name(
    cli, study, own_study, tmp_path
):
    edit_table(own_study, lambda rows: [row | {"scale": "rank-within-brand"} for row in rows])
    (own_study / "drawings/bozuk/jane-doe.png").write_bytes(b"broken")
    run, data = tmp_path / "run", ("--data", own_study, "--skip-unreadable")

    trained = cli("train", "--model", "likeness", "--out", run, *data).stdout

    for text in (trained, cli("evaluate", "--run", run, "--json", *data).stdout):
        for words in ("jane-doe.png", "ranks within a brand", "trust only held-out"):
            assert words in text
    assert "jane-doe" not in (run / "1/assets.extra/run.json").read_text()
    grades = api.score(data=study, run=run).grades
    assert (grades.level, grades.on_rating_scale) == ("ranks", False)


def add_brand(study):
    parts, rng = LOGOS["kostrun"].parts, np.random.default_rng(0)
    render(parts).save(study / "references/kostrun.png")
    (study / "drawings/kostrun").mkdir()
    for i in range(4):
        draw_by_hand(parts, rng).save(study / f"drawings/kostrun/{i}.png")


def change_logo(study):
    render(LOGOS["kostrun"].parts).save(study / "references/bozuk.png")


def rename_brand(study):
    (study / "ratings.csv").unlink()
    for name in ("drawings/bozuk", "references/bozuk.png"):
        (study / name).rename(study / name.replace("bozuk", "renamed"))


def save_logo_again(study):
    path = study / "references/bozuk.png"
    Image.open(path).convert("RGB").resize((400, 400)).save(path, "JPEG", quality=90)


@pytest.mark.parametrize(
    ("change", "unlearnt"),
    [(add_brand, "kostrun"), (change_logo, "bozuk"), (rename_brand, None), (save_logo_again, None)],
)
def test_a_network_ranks_only_brands_that_it_learnt(
    change, unlearnt, cli, visnet, own_study, tmp_path
):
    change(own_study)

    result = cli("score", "--run", visnet.path, "--data", own_study, "--out", tmp_path / "out")

    page = (tmp_path / "out/report.html").read_text()
    assert {bool(row["mean_likeness"]) for row in read_rows(tmp_path / "out/brands.csv")} == {
        not unlearnt
    }
    assert (
        ("learnt from which brand" in page) == ("learning from" in result.stdout) == (not unlearnt)
    )
    for text in (page, result.stdout):
        assert (f"no drawing of the logos now given for {unlearnt}." in text) == bool(unlearnt)


@pytest.mark.parametrize("model", ["ranknet", "likeness"])
@pytest.mark.usefixtures("unserved")
def test_a_logo_that_had_no_drawings_was_not_learnt(model, study, own_study, tmp_path, one_block):
    keep(own_study, lambda row: "bozuk" not in row["file"])
    run = api.train(model, data=own_study, out=tmp_path / "run", epochs=1).path

    assert api.score(run=run, data=study).grades.unlearnt == ("bozuk",)
    assert api.score(run=run, data=own_study).grades.ranks_brands


@pytest.mark.usefixtures("unserved")
def test_a_network_that_tells_logos_apart_poorly_still_knows_a_changed_one(own_study, tmp_path):
    run = api.train("ranknet", data=own_study, out=tmp_path / "run", recipe="paper", epochs=1).path
    change_logo(own_study)

    assert api.score(run=run, data=own_study).grades.unlearnt == ("bozuk",)


def test_a_saved_model_finds_the_errors_that_score_finds(likeness, visnet, study):
    afresh, saved, blind = (
        api.score(data=study, run=run).recall for run in (None, likeness.path, visnet.path)
    )

    pairs = [
        (one, other)
        for one, other in zip(afresh.attempts, saved.attempts, strict=True)
        if one.drew == other.drew == "logo"
    ]
    assert len(pairs) > 60
    assert all(replace(one, near_perfect=other.near_perfect) == other for one, other in pairs)
    assert "saved model" in blind.absent
    assert {attempt.drew for attempt in blind.attempts} == {None}
