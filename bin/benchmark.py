"""Time whole processes beside the peers, and have the peers' own judge score what they made."""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, median

import click

from logo_embed.report.formatting import format_table

PRODUCT = Path(sys.executable).with_name("logo-embed")
MODELS = ("deeprank", "convnet", "visnet", "ranknet", "vae", "deeprank:paper")
FOLDER = click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)


@dataclass(frozen=True)
class Cost:
    seconds: float
    gigabytes: float


def run(*command: object) -> tuple[Cost, str]:
    """Run a process to its end, and give what it cost and what it printed."""
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        process = subprocess.Popen([str(word) for word in command], stdout=output, stderr=errors)
        _, process.returncode, usage = os.wait4(process.pid, 0)
        cost = Cost(time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e9)
        output.seek(0)
        errors.seek(0)
        if process.returncode:
            raise click.ClickException(f"{process.args!r} failed:\n{errors.read()}")
        return cost, output.read()


def peer_python(script: Path, environments: Path) -> Path:
    """An environment of the peer's own, with the packages that its first lines ask for."""
    folder = environments / script.stem
    if not (folder / "ready").exists():
        needs = re.findall(r"^needs: (?:Python [\d.]+, )?(.+)$", script.read_text(), re.MULTILINE)
        click.echo(f"Installing {needs[0]}", err=True)
        run(sys.executable, "-m", "venv", folder)
        run(folder / "bin/pip", "install", *needs[0].split())
        (folder / "ready").touch()
    return folder / "bin/python"


@dataclass(frozen=True)
class Bench:
    study: Path
    peers: Path
    scratch: Path

    def peer(self, script: Path, python: Path) -> list[float]:
        cost, _ = run(python, script, self.study, self.scratch / "embeddings.npz")
        return self._judge(cost)

    def product(self, model: str, seed: int) -> list[float]:
        name, _, recipe = model.partition(":")
        part, out = self.scratch / "part", self.scratch / "run"
        if not part.exists():
            run(sys.executable, self.peers / "training_part.py", self.study, part)
        settings = "--model", name, "--recipe", recipe or "tuned", "--seed", seed, "--holdout", 0
        cost, _ = run(PRODUCT, "train", *settings, "--data", part, "--out", out)
        run(PRODUCT, "embed", "--run", out, self.study, "--out", self.scratch / "embeddings.npz")
        return self._judge(cost)

    def _judge(self, cost: Cost) -> list[float]:
        judge, embeddings = self.peers / "judge.py", self.scratch / "embeddings.npz"
        judged = json.loads(run(sys.executable, judge, self.study, embeddings)[1])
        parts = judged["training"], judged["held_out"]
        figures = [part[figure] for figure in ("coarse", "fine") for part in parts]
        return [cost.seconds, cost.gigabytes, *figures]


def format_row(name: str, values: list[float]) -> list[str]:
    seconds, gigabytes, *figures = values
    return [name, f"{seconds:.1f}", f"{gigabytes:.2f}", *(f"{value:.3f}" for value in figures)]


@click.command()
@click.option("--study", required=True, type=FOLDER, help="A study with ratings.")
@click.option("--peers", required=True, type=FOLDER, help="The peers' scripts, and their judge.")
@click.option("--models", default=",".join(MODELS), help="Each is MODEL or MODEL:RECIPE.")
@click.option("--seeds", default=3, type=click.IntRange(1), help="Runs of each of our models.")
@click.option("--no-peers", is_flag=True, help="Measure only our models.")
def main(study: Path, peers: Path, models: str, seeds: int, no_peers: bool) -> None:
    """Train each model and each peer, one process at a time. Run nothing else meanwhile."""
    scripts = [] if no_peers else sorted(peers.glob("*_deeprank.py"))
    pythons = {script: peer_python(script, Path(sys.prefix, "peers")) for script in scripts}

    def measure(bench: Bench) -> Iterator[tuple[str, list[float]]]:
        for script, python in pythons.items():
            yield script.stem, bench.peer(script, python)
        for model in models.split(","):
            for seed in range(seeds):
                yield model, bench.product(model, seed)

    results: dict[str, list[list[float]]] = {}
    with tempfile.TemporaryDirectory() as scratch:
        for name, values in measure(Bench(study, peers, Path(scratch))):
            click.echo("  ".join(format_row(name, values)), err=True)
            results.setdefault(name, []).append(values)
    means = {name: list(map(fmean, zip(*rows, strict=True))) for name, rows in results.items()}
    header = ["", "seconds", "GB", "coarse, training", "held out", "fine, training", "held out"]
    rows = [header, *(format_row(name, values) for name, values in means.items())]
    click.echo(format_table(rows, text_columns=1))
    if scripts and "deeprank" in means:
        ratio = min(means[script.stem][0] for script in scripts) / means["deeprank"][0]
        click.echo(f"deeprank is {ratio:.2f} times as fast as the faster peer.")
    click.echo(f"--help takes {median(run(PRODUCT, '--help')[0].seconds for _ in range(9)):.3f} s.")


if __name__ == "__main__":
    main()
