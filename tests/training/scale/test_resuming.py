import errno
import os
import shutil
import signal
import subprocess
import sys

import pytest
import shallow
from PIL import Image

from logo_embed import api
from logo_embed.exporting import saving
from logo_embed.simulated.writing import write_study
from logo_embed.training import checkpoints, resuming
from logo_embed.training.checkpoints import Checkpoint

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("unserved")]

MINED = ("--model", "deeprank", "--recipe", "paper", "--epochs", 2, "--holdout", 0)


@pytest.fixture(scope="module")
def wide(tmp_path_factory):
    """Enough drawings for two steps an epoch."""
    root = tmp_path_factory.mktemp("wide")
    write_study(root, participants=64, brands=3)
    return root


@pytest.fixture(scope="module")
def moments(wide, tmp_path_factory):
    """An unbroken run, and copies of it as a kill at various moments would have left it."""
    folder = tmp_path_factory.mktemp("moments")
    run = folder / "unbroken"

    def copy_before(owner, name, moment):
        original = getattr(owner, name)

        def copying(*arguments, **options):
            if (copy := moment(*arguments)) and not (folder / copy).exists():
                shutil.copytree(run, folder / copy)
            return original(*arguments, **options)

        patch.setattr(owner, name, copying)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Checkpoint, "due", True)
        copy_before(checkpoints.Progress, "to_bytes", lambda now: f"writing-{now.step}")
        copy_before(saving, "write_version", lambda *_: "saving")
        copy_before(Checkpoint, "remove", lambda _: "saved")
        api.train("deeprank", data=wide, out=run, recipe="paper", epochs=2, holdout=0)
    return folder


@pytest.fixture
def stopped(moments, tmp_path):
    """A run whose training was killed in the middle of its second epoch."""
    return shutil.copytree(moments / "writing-4", tmp_path / "run")


def assert_same(run, unbroken):
    assert [path.name for path in run.iterdir()] == ["1"]
    (history, weights), (wanted, wanted_weights) = map(shallow.read_saved, (run / "1", unbroken))
    assert history == wanted
    assert weights.tobytes() == wanted_weights.tobytes()


@pytest.mark.parametrize(
    ("moment", "message"),
    [
        ("writing-3", "Resuming after step 2"),
        ("saving", "Resuming after step 4"),
        ("saved", "this training finished"),
        ("unbroken", "this training finished"),
    ],
)
def test_resuming_from_any_moment_gives_one_same_version(
    moment, message, moments, cli, wide, tmp_path
):
    run = shutil.copytree(moments / moment, tmp_path / "run")

    result = cli("train", *MINED, "--data", wide, "--out", run, "--resume")

    assert message in result.stderr
    assert f"Saved {run / '1'}" in result.stdout
    assert_same(run, moments / "unbroken/1")


def test_kill_9_in_the_middle_of_a_mined_epoch(moments, environment, cli, wide, tmp_path):
    words = ["train", *map(str, MINED), "--data", wide, "--out", tmp_path]
    command = [sys.executable, shallow.__file__, *words]
    assert subprocess.call(command, env=environment | {"KILL_AT": "3"}) == -signal.SIGKILL

    assert "Resuming after step 3" in cli(*words, "--resume").stderr

    assert_same(tmp_path, moments / "unbroken/1")


@pytest.mark.parametrize(
    ("model", "precision", "number", "status"),
    [("visnet", "mixed_float16", signal.SIGINT, 1), ("vae", "auto", signal.SIGTERM, 143)],
)
def test_a_signal_keeps_its_step(model, precision, number, status, cli, study, tmp_path):
    words = ("train", "--model", model, "--data", study, "--epochs", 3, "--precision", precision)
    cli(*words, "--out", tmp_path / "unbroken")
    with shallow.stopping_at(1, number):
        assert "kept up to step 2" in cli(*words, "--out", tmp_path / "run", status=status).stderr

    assert "Resuming after step 2" in cli(*words, "--out", tmp_path / "run", "--resume").stderr

    assert_same(tmp_path / "run", tmp_path / "unbroken/1")


def rerate(study):
    header, first, *rest = (study / "ratings.csv").read_text().splitlines()
    cells = first.split(",")
    cells[header.split(",").index("rating")] = "0.123"
    (study / "ratings.csv").write_text("\n".join([header, ",".join(cells), *rest]))


def flip(file):
    with Image.open(file) as picture:
        picture.transpose(Image.Transpose.FLIP_TOP_BOTTOM).save(file)


@pytest.mark.parametrize(
    ("more", "change", "message"),
    [
        (("--seed", 1), None, "--seed was 0 and is now 1."),
        (("--epochs", 5, "--model", "vae"), None, "deeprank and is now vae; --epochs was 2 and"),
        ((), lambda s: flip(next(s.glob("drawings/*/*"))), "the study's drawings differ"),
        ((), lambda s: flip(s / "references/bozuk.png"), "the study's references differ"),
        ((), rerate, "the study's ratings differ"),
    ],
    ids=["seed", "model-and-epochs", "drawing", "reference", "rating"],
)
def test_a_change_is_refused_by_name(more, change, message, stopped, cli, wide, tmp_path):
    study = shutil.copytree(wide, tmp_path / "moved")
    if change:
        change(study)

    result = cli("train", *MINED, "--data", study, "--out", stopped, "--resume", *more, status=1)

    assert message in result.stderr
    assert [each.read().step for each in Checkpoint.find(stopped)] == [3]


def test_another_training_keeps_the_checkpoint_and_says_so(stopped, cli, study):
    result = cli("train", "--model", "pixels", "--data", study, "--out", stopped)

    assert "stopped after step 3. It is kept" in result.stderr
    assert [each.read().step for each in Checkpoint.find(stopped)] == [3]


def test_starting_again_clears_the_checkpoint_once_saved(stopped, moments, cli, wide):
    result = cli("train", *MINED, "--data", wide, "--out", stopped)

    assert "stopped after step 3. Add --resume" in result.stderr
    assert_same(stopped, moments / "unbroken/1")


def test_a_live_trainings_checkpoint_is_left_to_it(stopped, cli, wide):
    (live,) = Checkpoint.find(stopped)
    assert live.claim()

    refused = cli("train", *MINED, "--data", wide, "--out", stopped, "--resume", status=1)
    beside = cli("train", "--model", "pixels", "--data", wide, "--out", stopped, "--resume")

    assert "still going on" in refused.stderr
    assert "starts afresh" in beside.stderr
    assert live.read().step == 3


def test_two_calls_for_one_job_have_a_checkpoint_each(tmp_path):
    with resuming.checkpointing(tmp_path, {}) as one, resuming.checkpointing(tmp_path, {}) as other:
        one.begin(resume=False)
        other.begin(resume=False)
        assert len(Checkpoint.find(tmp_path)) == 2

    assert not list(tmp_path.iterdir())


def test_a_damaged_checkpoint_is_named_and_not_used(stopped, cli, study):
    (file,) = stopped.glob(".checkpoint-*/progress.npz")
    content = bytearray(file.read_bytes())
    content[len(content) // 2] ^= 1
    file.write_bytes(content)

    result = cli("train", "--model", "pixels", "--data", study, "--out", stopped, "--resume")

    assert f"{file.parent}: the checkpoint is damaged" in result.stderr


def test_a_full_disk_spares_the_last_checkpoint(stopped, cli, wide, monkeypatch):
    def fill(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", fill)

    result = cli("train", *MINED, "--data", wide, "--out", stopped, "--resume", status=1)

    assert "checkpoint could not be written (No space left on device)" in result.stderr
    assert "kept up to step 3" in result.stderr
    assert [each.read().step for each in Checkpoint.find(stopped)] == [3]
    assert not list(stopped.glob(".checkpoint-*/draft"))
