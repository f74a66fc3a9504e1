"""The paper's two proposals: sampling by relevance, and the beta-VAE."""

import itertools
import json
import statistics
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from logo_embed import api
from logo_embed.catalogue import look_up
from logo_embed.metrics import fine_coefficient
from logo_embed.objectives import ordering_loss
from logo_embed.objectives.mining import mine_triplets
from logo_embed.pictures.framing import Framing
from logo_embed.study.framed import frame_study
from logo_embed.study.reading import read_study
from logo_embed.study.splits import choose_training
from logo_embed.training.trainer import Trainer

pytestmark = pytest.mark.usefixtures("unserved")


@given(st.integers(0, 999), st.integers(1, 12))
def test_the_ordering_loss_matches_a_loop(seed, count):
    rng = np.random.default_rng(seed)
    points, brands = rng.normal(size=(count, 3)), rng.integers(0, 2, count)
    relevance = rng.choice([-1, 0.125, 0.25, 0.5, 1], count)
    rated = np.flatnonzero(relevance >= 0)

    def to_query(i):
        queries = [q for q in rated if q != i and brands[q] == brands[i]]
        distances = [np.sum((points[i] - points[q]) ** 2) for q in queries]
        return statistics.fmean(distances, relevance[queries].tolist())

    terms = [
        max(to_query(p) - to_query(n) + 0.3, 0)
        for p, n in itertools.permutations(rated, 2)
        if brands[p] == brands[n] and relevance[p] - relevance[n] >= 0.25
    ]

    loss = ordering_loss(points, brands, relevance, margin=0.3)

    assert float(loss) == pytest.approx(statistics.fmean(terms or [0]), abs=1e-4)


def test_positives_are_mined_in_proportion_to_their_weight():
    brands, weights = np.array([0, 0, 0, 1]), np.array([1, 0.25, 0.75, 1])
    rng = np.random.default_rng(0)

    triplets = mine_triplets(np.eye(4), brands, np.zeros(4000, int), rng, margin=1, weights=weights)

    assert np.bincount(triplets[:, 1]) / 4000 == pytest.approx([0, 0.25, 0.75], abs=0.03)


@pytest.mark.usefixtures("one_block")
@pytest.mark.slow
@pytest.mark.parametrize(("model", "recipe"), [("deeprank", "tuned"), ("ranknet", "paper")])
def test_relevance_follows_the_training_drawings_ratings_alone(model, recipe, study):
    framed = frame_study(read_study(study), Framing())
    trained = choose_training(framed, 0.2, 0)
    spec, method = look_up(model, recipe, sampling="relevance")
    trainer = Trainer(spec, method, framed, steps=25, precision="float32")

    def grade(ratings):
        trainer.framed = replace(framed, ratings=ratings)
        trainer.fit(np.flatnonzero(trained), 0)
        embeddings = np.array(trainer.networks["model"](framed.pictures))
        centres = np.array([embeddings[framed.brands == b].mean(axis=0) for b in range(5)])
        return -np.linalg.norm(embeddings - centres[framed.brands], axis=1)

    honest = grade(framed.ratings)
    assert (grade(np.where(trained, framed.ratings, -framed.ratings)) == honest).all()
    gained = (honest - grade(-framed.ratings))[trained]
    assert fine_coefficient(gained, framed.ratings[trained], framed.brands[trained])[0] > 0.15


@pytest.mark.usefixtures("one_block")
@pytest.mark.slow
def test_a_model_that_saw_ratings_says_so(cli, study, tmp_path):
    words = "--model", "ranknet", "--sampling", "relevance", "--epochs", 1

    trained = cli("train", *words, "--data", study, "--out", tmp_path)

    assert "saw its training drawings' ratings" in trained.stdout
    evaluated = cli("evaluate", "--run", tmp_path, "--data", study, "--json")
    assert json.loads(evaluated.stdout)["saw_ratings"]


def test_relevance_without_ratings_says_what_is_missing(cli, study, tmp_path):
    words = "--model", "deeprank", "--sampling", "relevance", "--out", tmp_path

    assert "rated" in cli("train", *words, "--data", study / "drawings", status=1).stderr


@pytest.mark.usefixtures("one_block")
@pytest.mark.slow
def test_a_higher_beta_keeps_the_means_nearer_to_the_prior(study, tmp_path):
    def spread(beta):
        path = api.train("beta-vae", data=study, out=tmp_path, beta=beta, epochs=15).path
        return json.loads((path / "assets.extra/run.json").read_text())["history"][-1]["spread"]

    assert spread(50) < spread(0.1) / 2


@pytest.mark.parametrize("wrong", [("--beta", 2), ("--sampling", "relevance")])
def test_they_are_refused_for_other_models(wrong, cli):
    assert "is only for" in cli("train", "--model", "vae", *wrong, status=2).stderr
