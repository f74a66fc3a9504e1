"""Run a process for its cost, and have the judge score what it wrote."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any
from unittest import mock

import click
import huggingface_hub.constants

PRODUCT = Path(sys.executable).with_name("logo-embed")

Row = tuple[str, dict[str, float]]  # What was measured, and its figures by name.


def run(*command: object, **variables: str) -> tuple[dict[str, float], str]:
    """Run a process to its end, and give what it cost and what it printed."""
    words, environment = [str(word) for word in command], os.environ | variables
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        process = subprocess.Popen(words, stdout=output, stderr=errors, env=environment)
        _, process.returncode, usage = os.wait4(process.pid, 0)
        cost = {"seconds": time.perf_counter() - start, "GB": usage.ru_maxrss * 1024 / 1e9}
        output.seek(0)
        errors.seek(0)
        if process.returncode:
            raise click.ClickException(f"{process.args!r} failed:\n{errors.read()}")
        return cost, output.read()


def peer_python(script: Path) -> Path:
    """An environment of the peer's own, with the packages that its first lines ask for."""
    folder = Path(sys.prefix, "peers", script.stem)
    if not (folder / "ready").exists():
        needs = r"(?m)^needs: (?:Python ([\d.]+), )?(.+)$"
        version, packages = re.findall(needs, script.read_text())[0]
        click.echo(f"Installing {packages}", err=True)
        run(f"python{version}" if version else sys.executable, "-m", "venv", folder)
        run(folder / "bin/pip", "install", *packages.split())
        (folder / "ready").touch()
    return folder / "bin/python"


@contextmanager
def empty_cache() -> Iterator[None]:
    """The processes run in here share a cache that starts empty. Downloads stay where they are."""
    with tempfile.TemporaryDirectory() as folder:
        hub = huggingface_hub.constants.HF_HOME
        with mock.patch.dict(os.environ, XDG_CACHE_HOME=folder, HF_HOME=hub):
            yield


def average(runs: list[dict[str, float]]) -> dict[str, float]:
    return {key: fmean(figures[key] for figures in runs) for key in runs[0]}


def race(ours: dict[str, float], theirs: dict[str, float]) -> dict[str, float]:
    """Two costs side by side."""
    beside = {f"{key}, beside": value for key, value in theirs.items()}
    return ours | beside | {"times as fast": theirs["seconds"] / ours["seconds"]}


@dataclass(frozen=True)
class Bench:
    study: Path
    peers: Path
    logos: Path | None  # The script that writes model-made drawings of logos.
    glyphs: Path | None  # Real handwriting with planted errors.
    awkward: Path | None  # The script that puts real drawings on paper and canvases.
    release: str  # The commit of the release to race.
    scratch: Path
    inputs: Path  # Where generated studies and photos go.
    models: list[str]  # Empty for each part's own choice.
    seeds: range

    def run_release(self, *words: object) -> dict[str, float]:
        """Run a command of that release, on today's libraries."""
        code, archive = self.scratch / "release", self.scratch / "release.tar"
        if not code.exists():
            run("git", "-C", Path(__file__).parents[2], "archive", "-o", archive, self.release)
            shutil.unpack_archive(archive, code)
        return run(PRODUCT, *words, PYTHONPATH=str(code))[0]

    def judge(self, result: Path, study: Path | None = None) -> Any:
        return json.loads(
            run(sys.executable, self.peers / "judge.py", study or self.study, result)[1]
        )

    def judge_embeddings(self, embeddings: Path) -> dict[str, float]:
        judged = self.judge(embeddings)
        return {
            f"{figure}, {part.replace('_', ' ')}": judged[part][figure]
            for figure in ("coarse", "fine")
            for part in ("training", "held_out")
        }

    def train(self, model: str, seed: int, *options: object) -> dict[str, float]:
        """Train MODEL or MODEL:RECIPE into `scratch`/run, on what the peers train on."""
        name, _, recipe = model.partition(":")
        part, out, embeddings = (self.scratch / each for each in ("part", "run", "ours.npz"))
        if not part.exists():
            run(sys.executable, self.peers / "training_part.py", self.study, part)
        settings = "--model", name, "--recipe", recipe or "tuned", "--seed", seed, "--holdout", 0
        cost, _ = run(PRODUCT, "train", *settings, *options, "--data", part, "--out", out)
        run(PRODUCT, "embed", "--run", out, self.study, "--out", embeddings)
        return cost | self.judge_embeddings(embeddings)

    def train_briefly(self, model: str, study: Path) -> Path:
        """A version to time, whose quality does not matter."""
        version = self.scratch / model / "1"
        if not version.exists():
            settings = "--model", model, "--epochs", 3, "--data", study
            run(PRODUCT, "train", *settings, "--out", version.parent)
        return version
