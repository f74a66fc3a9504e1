"""Grading and measuring with a saved model."""

import shutil

import pytest
import tensorflow as tf
from editing import edit_table, read_rows
from PIL import Image

from logo_embed import api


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
