import csv
import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from logo_embed import api


def test_evaluate_repeats_the_figures_of_training(visnet, study):
    assert api.evaluate(visnet.path, data=study) == visnet.evaluation


def test_training_drawings_are_known_under_any_name(visnet, own_study):
    (own_study / "ratings.csv").unlink()
    for file in list(own_study.glob("drawings/*/*")):
        Image.open(file).convert("RGBA").save(file.with_name(f"{file.stem[::-1]}.tiff"))
        file.unlink()

    assert api.evaluate(visnet.path, data=own_study).training.drawings == 80


def test_a_new_drawing_by_a_known_participant_is_not_unseen(visnet, own_study):
    for file in own_study.glob("drawings/bozuk/*"):
        Image.open(file).convert("RGB").rotate(12, fillcolor="white").save(file)

    evaluation = api.evaluate(visnet.path, data=own_study)

    assert (evaluation.training.drawings, evaluation.held_out.drawings) == (64, 20)


@pytest.mark.usefixtures("one_block")
def test_figures_agree_with_the_peers_judge(shared, tmp_path):
    def script(name, *words):
        return subprocess.check_output([sys.executable, shared / "peers" / name, *words])

    real = shared / "studies/objects32"
    script("training_part.py", real, tmp_path / "part")
    trained = api.train("convnet", data=tmp_path / "part", out=tmp_path, holdout=0, epochs=3)
    api.embed(trained.path, real, out=tmp_path / "ours.npz")

    ours = api.evaluate(trained.path, data=real)

    for part, judged in json.loads(script("judge.py", real, tmp_path / "ours.npz")).items():
        assert getattr(ours, part).coarse == pytest.approx(judged["coarse"], abs=1e-6)
        assert getattr(ours, part).fine == pytest.approx(judged["fine"], abs=1e-6)


def test_a_version_names_no_file_or_participant(visnet, study, own_study, tmp_path):
    (own_study / "drawings/avrulo/simulated-p002.png").write_text("Not a picture.")
    skipping = api.train("pixels", data=own_study, out=tmp_path / "run", skip_unreadable=True)

    for file in filter(Path.is_file, [*visnet.path.rglob("*"), *skipping.path.rglob("*")]):
        assert b"simulated-p0" not in file.read_bytes()
        assert str(study).encode() not in file.read_bytes()


@pytest.mark.parametrize(
    "file", ["run.json", "model.tflite", "embeddings.npz", "grader.npz", "held_out.npz"]
)
def test_a_cut_or_missing_file_gets_a_message(file, cli, visnet, study, tmp_path):
    path = shutil.copytree(visnet.path, tmp_path / "1") / "assets.extra" / file
    path.write_bytes(path.read_bytes()[:300])

    assert "damaged" in cli("evaluate", "--run", tmp_path, "--data", study, status=1).stderr
    path.unlink()
    assert "damaged" in cli("evaluate", "--run", tmp_path, "--data", study, status=1).stderr


@pytest.mark.parametrize(
    "change",
    [
        {"brands": ["one"]},
        {"brands": [1, 2, 3, 4, 5]},
        {"training_brands": []},
        {"framing": {"side": 10**6}},
        {"learnt_from": "dreams"},
        {"format": "one"},
        {"model": []},
        {"training_brands": list("abcde")},
    ],
    ids=str,
)
def test_an_edited_description_gets_a_message(change, cli, visnet, study, tmp_path):
    path = shutil.copytree(visnet.path, tmp_path / "1") / "assets.extra/run.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | change))

    assert "damaged" in cli("search", "--run", tmp_path, study / "references", status=1).stderr


def test_a_pickle_in_a_version_is_never_run(cli, visnet, study, tmp_path):
    class Marker:
        def __reduce__(self):
            return (tmp_path / "ran").touch, ()

    path = shutil.copytree(visnet.path, tmp_path / "1") / "assets.extra/grader.npz"
    np.savez(path, references=np.array([Marker()]), brands=[0])

    assert "damaged" in cli("set-references", "--run", tmp_path, study, status=1).stderr
    assert not (tmp_path / "ran").exists()


def test_a_newer_format_gets_a_message(cli, visnet, study, tmp_path):
    path = shutil.copytree(visnet.path, tmp_path / "1") / "assets.extra/run.json"
    path.write_text('{"format": 99}')

    assert "Upgrade" in cli("evaluate", "--run", tmp_path, "--data", study, status=1).stderr


def test_embed_writes_the_same_values_as_npz_and_csv(cli, visnet, study, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(study / "references/bozuk.png", "=1+1.png")

    for out in ("out.npz", "out.csv", "out.csv"):
        cli("embed", "--run", visnet.path, "=1+1.png", study / "references", "--out", out)

    saved = np.load("out.npz")
    _, *rows = csv.reader((tmp_path / "out.csv").read_text().splitlines())
    assert [row[0] for row in rows] == ["'=1+1.png", *saved["files"][1:]]
    assert (np.array([row[1:] for row in rows], "float32") == saved["embeddings"]).all()
    assert saved["embeddings"][0] == pytest.approx(saved["embeddings"][2], abs=1e-6)


def test_many_files_keep_their_order_and_every_unreadable_one_is_named(
    cli, visnet, study, tmp_path
):
    logos = api.embed(visnet.path, study / "references")
    for i in range(1100):
        (tmp_path / f"{i:04}.png").symlink_to(logos.files[i % len(logos.files)])

    embeddings = api.embed(visnet.path, tmp_path).embeddings

    assert np.abs(embeddings - np.resize(logos.embeddings, embeddings.shape)).max() < 1e-5
    for name in ("0-first.png", "last.png"):
        (tmp_path / name).touch()
    result = cli("embed", "--run", visnet.path, tmp_path, "--out", tmp_path / "e.npz", status=1)
    assert result.stderr.count("the file is empty") == 2


def test_no_output_overwrites_a_version(cli, visnet, study, tmp_path):
    out = shutil.copytree(visnet.path, tmp_path / "1") / "assets.extra/embeddings.npz"

    assert "version" in cli("embed", "--run", tmp_path, study, "--out", out, status=2).stderr


def test_no_output_overwrites_a_study(cli, visnet, own_study):
    table = (own_study / "ratings.csv").read_bytes()

    cli("embed", "--run", visnet.path, own_study, "--out", own_study / "ratings.csv", status=2)
    cli("example", own_study, status=1)

    assert (own_study / "ratings.csv").read_bytes() == table


def test_using_a_version_never_imports_tensorflow(visnet, study, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    program = f"""
import sys
from logo_embed import api
api.embed({str(visnet.path)!r}, {str(study)!r})
api.evaluate({str(visnet.path)!r}, data={str(study)!r})
api.search({str(visnet.path)!r}, {str(study / "references")!r}, data={str(study)!r})
print(sorted({{"tensorflow", "keras"}} & set(sys.modules)))
"""
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)

    assert (result.stdout, result.stderr) == ("[]\n", "")


def test_a_folders_other_files_are_named_and_left_out(cli, visnet, own_study, tmp_path):
    folder = own_study / "references"
    (folder / "bozuk.png").rename(folder / "bozuk")
    (folder / "brief.pdf").write_bytes(b"%PDF-1.7")

    result = cli("embed", "--run", visnet.path, folder, "--out", tmp_path / "out.npz")

    assert "brief.pdf: left out" in result.stderr
    assert len(np.load(tmp_path / "out.npz")["files"]) == 6


@pytest.mark.parametrize("file", ["embeddings.npz", "grader.npz", "held_out.npz"])
def test_a_flipped_bit_in_a_header_gets_a_message(file, cli, visnet, study, tmp_path):
    path = shutil.copytree(visnet.path, tmp_path / "1") / "assets.extra" / file
    content = path.read_bytes()
    start = content.index(b"{'descr'")

    for place in range(start - 2, start + 70, 3):
        path.write_bytes(content[:place] + bytes([content[place] ^ 1]) + content[place + 1 :])
        assert "damaged" in cli("evaluate", "--run", tmp_path, "--data", study, status=1).stderr


@pytest.mark.parametrize(
    ("file", "name"),
    [("embeddings.npz", "hashes"), ("held_out.npz", "brands"), ("held_out.npz", "references")],
)
def test_arrays_that_disagree_get_a_message(file, name, cli, visnet, study, tmp_path):
    path = shutil.copytree(visnet.path, tmp_path / "1") / "assets.extra" / file
    arrays = dict(np.load(path))
    np.savez(path, **arrays | {name: arrays[name][1:]})

    assert "damaged" in cli("search", "--run", tmp_path, study / "references", status=1).stderr
