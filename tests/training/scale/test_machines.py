import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import shallow

from logo_embed import api
from logo_embed.training.cluster import read_cluster

pytestmark = pytest.mark.slow

# Workers listen on every interface, so they get a network of their own, with loopback alone.
ISOLATED = ["unshare", "--map-root-user", "--net", "sh", "-c"]
TWO = {"worker": ["a:1", "b:1"]}


def configure(cluster=TWO, kind="worker", index=0):
    return json.dumps({"cluster": cluster, "task": {"type": kind, "index": index}})


@pytest.fixture(scope="module")
def folder(study, environment, tmp_path_factory):
    """Where two workers have run these commands, one pair after another."""
    if not shutil.which("unshare") or subprocess.call([*ISOLATED, "ip link set lo up"]):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(
            "a network namespace needs unshare, ip, and leave to use them"
        )
    folder = tmp_path_factory.mktemp("workers")
    other = shutil.copytree(study, folder / "other")
    first, second, *_ = sorted((other / "drawings/bozuk").iterdir())
    shutil.copy(first, second)
    settings = {"data": study, "recipe": "paper", "epochs": 3, "precision": "float32"}
    api.train("deeprank", out=folder / "alone", **settings)
    with shallow.stopping_at(0), pytest.raises(KeyboardInterrupt):
        api.train("deeprank", out=folder / "resumed", **settings)

    def train(out, *more):
        options = [word for name, value in settings.items() for word in (f"--{name}", value)]
        return list(map(str, ["train", "--model=deeprank", *options, "--out", folder / out, *more]))

    commands = {
        "seeds": [train("none"), train("none", "--seed", 1)],
        "studies": [train("none"), train("none", "--data", other)],
        "together": [train("together")] * 2,
        "refused": [train(out, "--resume", "--seed", 1) for out in ("resumed", "none")],
        "resumed": [train(out, "--resume") for out in ("resumed", "none")],
        "killed": [train("killed", "--seed", 9, "--precision", "mixed_float16")] * 2,
    }
    (folder / "commands.json").write_text(json.dumps(commands))
    worker = ["timeout", "400", sys.executable, Path(__file__).with_name("as_worker.py"), folder]
    both = 'ip link set lo up; "$@" 0 & "$@" 1; wait'
    subprocess.run([*ISOLATED, both, "sh", *worker], env=environment, check=True)
    return folder


def read_endings(folder, name, workers=(0, 1)):
    return [json.loads((folder / f"{name}-{index}.json").read_text()) for index in workers]


@pytest.mark.parametrize("name", ["together", "resumed"])
def test_two_workers_save_one_version_like_one_machines(name, folder):
    first, second = read_endings(folder, name)

    assert (first["status"], second["status"]) == (0, 0), first["err"] + second["err"]
    assert first["out"] == second["out"]
    assert "each of 2 machines" in first["err"]
    assert ("Resuming after step 1" in first["err"]) == (name == "resumed")
    assert [path.name for path in (folder / name).iterdir()] == ["1"]
    assert not (folder / "none").exists()
    saved = [shallow.read_saved(folder / run / "1") for run in ("alone", name)]
    shallow.assert_alike(*(([logs["loss"] for logs in history], w) for history, w in saved))


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("seeds", "--seed is 0 on one and 1 on the other"),
        ("studies", "the study's drawings differ"),
        ("refused", "--seed was 0 and is now 1"),
    ],
)
def test_every_worker_says_why_they_cannot_train(name, message, folder):
    for ending in read_endings(folder, name):
        assert ending["status"] == 1
        assert message in ending["err"]


def test_a_worker_stops_when_the_other_is_killed(folder):
    (ending,) = read_endings(folder, "killed", [0])

    assert ending["status"] == 1
    assert not (folder / "killed-1.json").exists()
    assert "Another machine in TF_CONFIG has stopped" in ending["err"]


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("{'cluster': 1}", "not JSON"),
        ("[]", 'no "cluster"'),
        (configure({"worker": "a:1"}), 'no "cluster"'),
        (configure({**TWO, "ps": ["c:1"]}), 'has a "ps"'),
        (configure({"chief": ["a:1", "b:1"]}), "more than one"),
        (configure({"worker": ["a:1", "b"]}), '"b" is not a host and a port'),
        (configure({"worker": ["a:1", "b:70000"]}), "not a host and a port"),
        (configure({"worker": ["a:1", "a:1"]}), "listed twice"),
        (json.dumps({"cluster": TWO}), 'no "task"'),
        (configure(index=2), "no worker with the index 2"),
        (configure(index=None), "no worker with the index null"),
        (configure(kind="chief"), "no chief"),
    ],
)
def test_a_bad_tf_config_is_refused_at_once(config, message, cli, monkeypatch, tmp_path):
    monkeypatch.setenv("TF_CONFIG", config)

    result = cli("train", "--model", "vae", "--data", tmp_path / "missing", status=2)

    assert "TF_CONFIG: " in result.stderr
    assert message in result.stderr


@pytest.mark.parametrize(
    ("config", "place"),
    [
        ("", None),
        ("{}", None),
        (configure({"chief": ["a:1"]}, "chief"), None),
        (configure({**TWO, "chief": ["c:1"]}, "chief"), 0),
        (configure({**TWO, "chief": ["c:1"]}), 1),
    ],
)
def test_the_chief_comes_first_and_one_machine_is_no_cluster(config, place, monkeypatch):
    monkeypatch.setenv("TF_CONFIG", config)

    assert getattr(read_cluster(), "place", None) == place


def test_a_model_with_no_steps_refuses_a_cluster(cli, monkeypatch):
    monkeypatch.setenv("TF_CONFIG", configure())

    assert "Unset TF_CONFIG" in cli("train", "--model", "likeness", status=2).stderr


def test_compare_keeps_to_one_machine(study, tmp_path, monkeypatch):
    monkeypatch.setenv("TF_CONFIG", configure({"worker": ["localhost:2222"]}, index=5))

    api.compare(data=study, out=tmp_path, models="convnet", runs=1, epochs=1)

    assert list(tmp_path.glob("*.html"))
