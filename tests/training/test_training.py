import json
import shutil
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import tensorflow as tf
from PIL import Image

from logo_embed import api
from logo_embed.catalogue import MODELS, ObjectiveSpec
from logo_embed.objectives import triplet
from logo_embed.simulated import writing
from logo_embed.training.augmentation import augment
from logo_embed.training.batches import Batches

pytestmark = pytest.mark.usefixtures("unserved")


def record(version):
    return json.loads((version / "assets.extra/run.json").read_text())


def test_the_defaults_learn_five_brands_of_twenty(visnet):
    assert (visnet.evaluation.training.drawings, visnet.evaluation.held_out.drawings) == (80, 20)
    assert visnet.evaluation.held_out.coarse >= 0.65  # Seeds give from 0.7 to 1, of 20.
    assert visnet.evaluation.held_out.coarse > visnet.baseline.held_out.coarse + 0.15


@pytest.mark.slow
@pytest.mark.parametrize("recipe", ["tuned", "paper"])
@pytest.mark.parametrize("model", ["convnet", "deeprank", "ranknet", "vae"])
def test_each_model_learns_by_each_recipe(model, recipe, study, tmp_path, request):
    if model != "vae" and (model, recipe) != ("ranknet", "paper"):  # Those need all six blocks.
        request.getfixturevalue("one_block")
    epochs = 70 if (model, recipe) == ("vae", "paper") else 40  # It is the slowest to learn.

    trained = api.train(model, data=study, out=tmp_path, recipe=recipe, epochs=epochs)

    history = record(trained.path)["history"]
    assert len(history) == epochs
    # A mean over the semi-hard band stays near half the margin, however few triplets are left.
    if (model, recipe) == ("deeprank", "tuned"):
        assert trained.evaluation.training.coarse > trained.baseline.training.coarse + 0.2
    else:
        assert history[-1]["loss"] < history[0]["loss"]
    assert trained.evaluation.training.coarse > 0.33  # Chance is 0.2, give or take 0.045.
    assert api.embed(tmp_path, study / "references").embeddings.shape == (6, 32)


@pytest.mark.slow
def test_the_pixels_model_is_the_baseline(study, tmp_path):
    trained = api.train("pixels", data=study, out=tmp_path)

    assert trained.evaluation.held_out.coarse == trained.baseline.held_out.coarse
    assert trained.evaluation.held_out.fine == pytest.approx(trained.baseline.held_out.fine)


@pytest.mark.usefixtures("one_block")
@pytest.mark.slow
@pytest.mark.parametrize("model", ["deeprank", "vae"])
def test_a_seed_gives_one_model_and_each_training_its_own_version(model, study, tmp_path):
    versions = [
        api.train(model, data=study, out=tmp_path, epochs=8, seed=seed).path for seed in (1, 1, 2)
    ]

    first, again, other = (api.embed(path, study / "references").embeddings for path in versions)
    assert [path.name for path in versions] == ["1", "2", "3"]
    assert (first == again).all()
    assert not np.allclose(first, other, atol=0.01)
    assert (api.embed(tmp_path, study / "references").embeddings == other).all()


@pytest.mark.usefixtures("one_block")
@pytest.mark.slow
def test_the_built_in_study_says_that_it_is_simulated(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(writing, "write_study", partial(writing.write_study, participants=12))

    result = cli("train", "--model", "convnet", "--epochs", 2)

    rows = [line.split()[:2] for line in result.stdout.splitlines()[1:5]]
    assert rows == [
        [model, part] for model in ("convnet", "pixels") for part in ("training", "held")
    ]
    assert "simulated" in result.stdout
    assert "runs/convnet/1" in result.stdout
    assert "\r" not in result.stderr
    assert json.loads(cli("evaluate", "--run", "runs/convnet", "--json").stdout)["simulated"]


@pytest.mark.slow
def test_blanks_never_train_and_take_the_lowest_grade(own_study, tmp_path):
    for file in sorted((own_study / "drawings/bozuk").iterdir())[:3]:
        Image.new("RGB", (99, 99), "white").save(file)

    trained = api.train("pixels", data=own_study, out=tmp_path / "run", holdout=0)

    assert len(np.load(trained.path / "assets.extra/embeddings.npz")["hashes"]) == 97
    assert trained.evaluation.training.drawings == 100


@pytest.mark.usefixtures("one_block")
@pytest.mark.slow
def test_plain_class_folders_train_and_say_what_needs_references(cli, study, tmp_path):
    result = cli(
        "train", "--model", "pixels", "--data", study / "drawings", "--out", tmp_path / "run"
    )

    assert "need the true logos" in result.stdout


@pytest.mark.usefixtures("one_block")
@pytest.mark.slow
@pytest.mark.parametrize(
    ("loss", "message"),
    [
        (lambda embeddings, *_, **__: tf.reduce_sum(embeddings) * np.nan, "nan at step 1 of"),
        (lambda embeddings, *_, **__: tf.reduce_sum(embeddings[:, 0]), "collapsed to one point"),
    ],
    ids=["non-finite", "collapse"],
)
def test_failed_training_says_why_and_saves_nothing(
    loss, message, cli, study, tmp_path, monkeypatch
):
    monkeypatch.setattr(triplet, "band_triplet_loss", loss)

    result = cli("train", "--model", "deeprank", "--data", study, "--out", tmp_path, status=1)

    assert message in result.stderr
    assert not list(tmp_path.iterdir())


def keep_one_brand(study):
    (study / "ratings.csv").unlink()
    for folder in sorted((study / "drawings").iterdir())[1:]:
        shutil.rmtree(folder)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (shutil.rmtree, "study"),
        (lambda s: (s / "drawings/bozuk/x.png").write_bytes(b"\x89PNG"), "x.png"),
        (lambda s: (s / "ratings.csv").write_text("a,b\n1,2\n"), "ratings.csv"),
        (lambda s: Image.new("L", (9, 9), 255).save(s / "references/bozuk.png"), "is blank"),
        (keep_one_brand, "only one brand"),
    ],
    ids=["folder", "picture", "table", "reference", "one-brand"],
)
def test_a_bad_study_gets_one_line_before_training(damage, message, cli, own_study, tmp_path):
    damage(own_study)

    result = cli(
        "train", "--model", "visnet", "--data", own_study, "--out", tmp_path / "run", status=1
    )

    (line,) = [text for text in result.stderr.splitlines() if not text.startswith(("Warning", " "))]
    assert message in line
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    "wrong", [("--holdout", 1), ("--holdout", "nan"), ("--epochs", 0), ("--seed", -1)]
)
def test_a_wrong_call_exits_with_2(wrong, cli):
    assert wrong[0][2:] in cli("train", "--model", "vae", *wrong, status=2).stderr


@pytest.fixture
def batches():
    """Brands of 1, 3 and 300 drawings, each picture filled with its brand's number."""
    brands = np.repeat([0, 1, 2], [1, 3, 300])
    return Batches(
        pictures=np.ones((1, 8, 8, 3), "uint8") * brands[:, None, None, None].astype("uint8"),
        brands=brands,
        rows=np.arange(304),
        references=np.ones((3, 8, 8, 3), "uint8") * np.uint8([10, 11, 12])[:, None, None, None],
        reference_brands=np.arange(3),
        colour=True,
        recipe=MODELS["deeprank"].tuned,
        seed=0,
    )


def test_a_batch_depends_on_the_seed_and_the_step_alone(batches):
    order = batches.shuffle(0)
    first, other, again = (batches.draw(step, order)[0] for step in (7, 3, 7))

    assert (first == again).all()
    assert (first != other).any()
    assert (first != replace(batches, seed=1).draw(7, order)[0]).any()


def test_a_balanced_batch_shows_small_brands_and_references(batches):
    pictures, (brands, _) = batches.draw(0, batches.shuffle(0))

    centres = pictures[:, 4, 4, 0]
    whole = slice(-batches.recipe.erased)
    assert np.ptp(np.bincount(brands[whole])) <= 1
    assert (centres % 10 == brands)[whole].all()
    assert (centres[whole] >= 10).sum() == batches.recipe.references


def test_the_more_ink_is_erased_the_likelier_a_drawing_has_no_brand(batches):
    unwarped = replace(batches, recipe=replace(batches.recipe, augment=1e-6))

    drawn = [unwarped.draw(step, batches.shuffle(0)) for step in range(30)]

    pictures = np.concatenate([pictures for pictures, _ in drawn])
    brands = np.concatenate([labels.brands for _, labels in drawn])
    left = 1 - pictures.mean(axis=(1, 2, 3)) / 255
    assert np.mean(brands[left < 0.5] == -1) > 0.5 > np.mean(brands[left > 0.5] == -1)
    assert np.mean(brands[left > 0.99] == -1) < 0.01


def test_augmentation_moves_ink_but_never_flips_or_recolours_it():
    pictures = np.full((200, 50, 50, 3), 255, "uint8")
    pictures[:, 20:30, 8:18] = (255, 0, 0)

    warped = augment(pictures, np.random.default_rng(0))

    assert (warped[..., 0] == 255).all()
    assert (warped[:, :, 27:] == 255).all()
    assert (warped != pictures).any(axis=(1, 2, 3)).all()
    assert (augment(pictures, np.random.default_rng(0), strength=0) == pictures).all()


@pytest.mark.slow
def test_a_new_model_is_a_row_and_a_file(study, tmp_path, monkeypatch, one_block):
    (tmp_path / "own_objective.py").write_text(
        "from logo_embed.objectives import TripletModel\n"
        "class Own(TripletModel):\n"
        "    def measure(self, *batch, training):\n"
        "        loss, embeddings = super().measure(*batch, training=training)\n"
        "        return loss + 100, embeddings\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    row = replace(MODELS["ranknet"], objective=ObjectiveSpec(model="own_objective:Own"))
    monkeypatch.setitem(MODELS, "own", row)

    trained = api.train("own", data=study, out=tmp_path / "run", epochs=1)

    assert record(trained.path)["history"][0]["loss"] >= 100
    monkeypatch.setitem(
        MODELS, "own", replace(row, objective=ObjectiveSpec(model="own_objective:No"))
    )
    with pytest.raises(AttributeError, match="No"):
        api.train("own", data=study, out=tmp_path / "run", epochs=1)
