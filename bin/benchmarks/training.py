"""`train`, beside the peers."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

import click

from benchmarks.bench import Bench, Row, run


def measure_peers(bench: Bench) -> Iterator[Row]:
    embeddings = bench.scratch / "peer.npz"
    for script in sorted(bench.peers.glob("*_deeprank.py")):
        cost, _ = run(_peer_python(script), script, bench.study, embeddings)
        yield script.stem, cost | bench.judge_embeddings(embeddings)


def measure_models(bench: Bench, models: list[str], seeds: int) -> Iterator[Row]:
    for model in models:
        for seed in range(seeds):
            yield model, bench.train(model, seed)


def _peer_python(script: Path) -> Path:
    """An environment of the peer's own, with the packages that its first lines ask for."""
    folder = Path(sys.prefix, "peers", script.stem)
    if not (folder / "ready").exists():
        needs = re.findall(r"^needs: (?:Python [\d.]+, )?(.+)$", script.read_text(), re.MULTILINE)
        click.echo(f"Installing {needs[0]}", err=True)
        run(sys.executable, "-m", "venv", folder)
        run(folder / "bin/pip", "install", *needs[0].split())
        (folder / "ready").touch()
    return folder / "bin/python"
