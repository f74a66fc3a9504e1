import csv
import json
import sys
from types import SimpleNamespace

import numpy as np
import pytest
import shallow
from PIL import Image

from logo_embed import api
from logo_embed.objectives import triplet
from logo_embed.simulated.writing import write_study
from logo_embed.training.trainer import Trainer

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("one_block")]


def read_csv(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def kept(out, view):
    return [np.load(path) for path in sorted((out / "finished").glob(f"{view}-??-*.npz"))]


@pytest.fixture(scope="module")
def compared(study, tmp_path_factory):
    """Two repeats of two folds."""
    out = tmp_path_factory.mktemp("compared")
    settings = {"models": "deeprank,vae", "runs": 4, "holdout": 0.5, "epochs": 6}
    with shallow.one_block():
        return out, api.compare(data=study, out=out, sampling="relevance", **settings)


@pytest.fixture
def fits(monkeypatch):
    """The seeds that were trained. Setting `stop_at` interrupts that training, as Ctrl-C does."""
    seen, fit = SimpleNamespace(seeds=[], stop_at=None), Trainer.fit

    def counted(self, rows, seed, *rest, **options):
        if seed == seen.stop_at:
            raise KeyboardInterrupt
        seen.seeds.append(seed)
        return fit(self, rows, seed, *rest, **options)

    monkeypatch.setattr(Trainer, "fit", counted)
    return seen


def test_every_model_and_baseline_has_a_row(compared):
    out, experiment = compared

    rows = read_csv(out / "models.csv")
    names = "deeprank deeprank-relevance vae vae-sample pixels hog ink"
    assert [row["model"] for row in rows] == names.split()
    assert [row["saw_ratings"] for row in rows[:2]] == ["FALSE", "TRUE"]
    assert {row["simulated"] for row in rows} == {"TRUE"}
    assert [float(row["seconds"]) > 0 for row in rows] == [True] * 4 + [False] * 3
    for row, model in zip(
        rows, json.loads((out / "models.json").read_text())["models"], strict=True
    ):
        fine = model["held_out"]["fine"]
        assert float(row["held_out_fine_low"]) < fine["value"] < float(row["held_out_fine_high"])
        assert fine["value"] == pytest.approx(np.mean(fine["runs"]))
        assert 0 <= float(row["held_out_memorability_p"]) <= 1
    assert len(read_csv(out / "differences.csv")) == 4 * 7 * 6 / 2
    claims = {finding.claim for finding in experiment.findings}
    assert claims == {"Relevance helps DeepRank", "The VAE's mean beats a sample"}
    judged = [(f.part, f.figure) for f in experiment.findings if f.claim.startswith("Relevance")]
    assert ("training", "fine") not in judged


def test_all_share_the_folds_and_each_repeat_holds_everyone_out_once(compared):
    out, _ = compared

    held = np.array([run["held_out"] for run in kept(out, "deeprank")])

    assert (held[:2].sum(axis=0) == 1).all()
    assert (held[2:].sum(axis=0) == 1).all()
    assert (held[2:] != held[0]).any(axis=1).all()
    assert (held == [run["held_out"] for run in kept(out, "vae")]).all()
    files = kept(out, "vae")[0]["files"][:100]
    people = np.array([file.rpartition("/")[2].split("-")[1] for file in files])
    assert not set(people[held[0]]) & set(people[~held[0]])


def test_the_page_maps_each_model_and_says_that_it_is_simulated(compared):
    page = (compared[0] / "report.html").read_text()

    assert "Simulated." in page
    assert page.count('class="map"') == 4
    assert page.count('class="logo" title=') == 4 * 6
    assert page.count('class="unseen" title=') == 4 * 50


def test_the_figures_are_the_judges(shared, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(shared / "peers")
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    import judge

    data = shared / "studies/objects32"
    (ours, *_) = api.compare(data=data, out=tmp_path, models="convnet", runs=1, epochs=2).models

    (run,), study = kept(tmp_path, "convnet"), judge.Study(data)
    study.held_out = np.isin(study.files, run["files"][: len(study.files)][run["held_out"]])
    judged = judge.judge_embeddings(study, run["files"], run["embeddings"].astype(float))
    for part, figures in judged.items():
        for figure, value in figures.items():
            assert getattr(getattr(ours, part), figure).value == pytest.approx(value, abs=1e-6)


def test_it_carries_on_where_it_stopped_until_something_changes(cli, fits, own_study, tmp_path):
    def compare(*more, out="out", status=0):
        fits.seeds.clear()
        words = "--models", "visnet", "--runs", 3, "--epochs", 2, "--json", *more
        return cli("compare", "--data", own_study, "--out", tmp_path / out, *words, status=status)

    fits.stop_at = 1
    stopped = compare(status=1)
    assert "Expect about" in stopped.stderr
    assert not (tmp_path / "out/models.csv").exists()
    fits.stop_at = None

    assert json.loads(compare().stdout)["settings"]["runs"] == 3
    assert fits.seeds == [1, 2]
    compare(out="unbroken")
    for resumed, unbroken in zip(
        *(kept(tmp_path / o, "visnet") for o in ("out", "unbroken")), strict=True
    ):
        assert (resumed["embeddings"] == unbroken["embeddings"]).all()

    max((tmp_path / "out/finished").iterdir()).write_bytes(b"PK")
    compare()
    assert fits.seeds == [2]
    compare("--runs", 1, "--epochs", 3)
    assert fits.seeds == [0]
    drawing = min((own_study / "drawings/bozuk").iterdir())
    Image.open(drawing).rotate(90).save(drawing)
    compare("--runs", 1)
    assert fits.seeds == [0]


def test_the_papers_own_experiment_holds_nothing_out(cli, study, tmp_path):
    words = "--models", "beta-vae,likeness", "--beta", 2, "--runs", 1, "--epochs", 2

    result = cli(
        "compare", "--data", study, "--out", tmp_path, "--recipe", "paper", "--holdout", 0, *words
    )

    assert "Nothing is held out" in result.stdout
    rows = read_csv(tmp_path / "models.csv")
    assert {row["held_out_coarse"] for row in rows} == {""}
    assert float(rows[1]["training_coarse"]) > 0.9


def test_a_model_that_fails_is_left_out_and_named(cli, study, tmp_path, monkeypatch):
    monkeypatch.setattr(
        triplet, "band_triplet_loss", lambda points, *_, **__: points[0, 0] * np.nan
    )

    result = cli("compare", "--data", study, "--out", tmp_path, "--models", "deeprank")

    assert "deeprank is left out" in result.stdout
    assert [row["model"] for row in read_csv(tmp_path / "models.csv")] == ["pixels", "hog", "ink"]


def test_with_few_participants_every_run_holds_one_out(tmp_path):
    write_study(tmp_path, participants=3, brands=2)

    experiment = api.compare(data=tmp_path, out=tmp_path / "out", models="pixels")

    assert experiment.settings.holdout == 1 / 3
    assert None not in experiment.models[0].held_out.coarse.runs
    assert any(note.startswith("Held-out fine needs") for note in experiment.notes)


def test_plain_class_folders_get_coarse_alone(cli, study, tmp_path):
    result = cli("compare", "--data", study / "drawings", "--out", tmp_path, "--models", "pixels")

    assert "need the true logos" in result.stdout
    (row, *_) = read_csv(tmp_path / "models.csv")
    assert float(row["held_out_coarse"]) > 0.2
    assert row["held_out_fine"] == row["held_out_memorability"] == ""


@pytest.mark.parametrize("name", ["report.html", "models.csv"])
def test_other_files_are_never_replaced(name, cli, study, tmp_path):
    (tmp_path / name).write_text('<meta name="generator" content="logo-embed">')

    result = cli("compare", "--data", study, "--out", tmp_path, status=2)

    assert "holds something else" in result.stderr


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        (("--models", "deeprank,resnet"), 'no model "resnet"'),
        (("--models", ""), "at least one"),
        (("--runs", 0), "runs"),
        (("--beta", 3), "beta-vae"),
        (("--models", "beta-vae", "--beta", 0), "above 0"),
        (("--models", "vae", "--sampling", "relevance"), "deeprank"),
    ],
)
def test_a_wrong_call_exits_with_2(wrong, message, cli, tmp_path):
    assert message in cli("compare", "--out", tmp_path, *wrong, status=2).stderr
