"""`train`, beside the peers."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean, median

from benchmarks.bench import PRODUCT, Bench, Row, peer_python, run
from benchmarks.inputs import make_study
from logo_embed.catalogue import PRECISIONS

_MODELS = ["convnet", "visnet", "ranknet", "vae", "likeness", "deeprank:paper"]
_COARSE = "coarse, held out"


def race_peers(bench: Bench) -> Iterator[Row]:
    """DeepRank by default, DeepRank just long enough to match the faster peer, and raw speed."""
    embeddings, peers = bench.scratch / "peer.npz", []
    for script in sorted(bench.peers.glob("*_deeprank.py")):
        cost, printed = run(peer_python(script), script, bench.study, embeddings)
        peers.append(cost | bench.judge_embeddings(embeddings) | _read_rate(printed))
        yield script.stem, peers[-1]
    peer = min(peers, key=lambda figures: figures["seconds"])

    def train(*options: object) -> list[dict[str, float]]:
        runs = (bench.train("deeprank", seed, *options) for seed in bench.seeds)
        return [each | {"times as fast": peer["seconds"] / each["seconds"]} for each in runs]

    yield from (("deeprank", each) for each in train())
    for epochs in (3, 5, 8, 13):
        runs = train("--epochs", epochs)
        yield from ((f"deeprank --epochs {epochs}", each) for each in runs)
        if fmean(each[_COARSE] for each in runs) >= peer[_COARSE]:
            break

    def step(way: str, **variables: str) -> dict[str, float]:
        script = Path(__file__).with_name("steppers.py")
        return _read_rate(run(sys.executable, script, way, bench.scratch / "part", **variables)[1])

    fastest = max(each["images/s"] for each in peers)
    for _ in bench.seeds:
        # TensorFlow turns oneDNN on by itself only with AVX-512, and `train` always does.
        plain, onednn = step("plain"), {"TF_ENABLE_ONEDNN_OPTS": "1"}
        yield "our network, plain Keras", plain
        yield "our network, plain Keras with oneDNN", step("plain", **onednn)
        for name, way, beside in (("our", "ours", plain["images/s"]), ("their", "theirs", fastest)):
            rate = step(way, **onednn)
            ratio = {"times as fast": rate["images/s"] / beside}
            yield f"{name} network, our training", rate | ratio
    yield "--help", {"seconds": median(run(PRODUCT, "--help")[0]["seconds"] for _ in range(9))}


def measure_models(bench: Bench) -> Iterator[Row]:
    for model in bench.models or _MODELS:
        for seed in bench.seeds:
            yield model, bench.train(model, seed)


def measure_precisions(bench: Bench) -> Iterator[Row]:
    for model in bench.models or ["deeprank"]:
        for precision in PRECISIONS[1:]:
            for seed in bench.seeds:
                yield f"{model}, {precision}", bench.train(model, seed, "--precision", precision)


def measure_comparison(bench: Bench) -> Iterator[Row]:
    """The paper's experiment at the paper's size, with a run of each model for each seed."""
    study, out = make_study(bench.inputs, 1440), bench.scratch / "comparison"
    command = "compare", "--data", study, "--runs", len(bench.seeds), "--out", out
    yield "compare", run(PRODUCT, *command)[0]
    yield "compare again", run(PRODUCT, *command)[0]


def _read_rate(printed: str) -> dict[str, float]:
    return {"images/s": float(re.findall(r"(\d+) images/s", printed)[0])}
