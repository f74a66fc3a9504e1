"""`score`: beside its peer, at each level, with fewer ratings, and with a saved model."""

import csv
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

import numpy as np
import scipy

from benchmarks.bench import PRODUCT, Bench, Row, peer_python, run
from logo_embed.catalogue import LEVELS

Table = list[dict[str, str]]


def race_script(bench: Bench) -> Iterator[Row]:
    """A first `score` beside the plain SigLIP script, and then each level with the cache warm."""
    script, theirs, ours = (
        bench.peers / "siglip_score.py",
        bench.scratch / "theirs",
        bench.scratch / "ours",
    )
    peer, _ = run(peer_python(script), script, bench.study, theirs)
    yield (
        "the script",
        peer | {each: bench.judge(theirs / f"{each}.csv")["fine"] for each in LEVELS},
    )

    command = PRODUCT, "score", "--data", bench.study, "--out", ours
    first, _ = run(*command)
    taus = {}
    for level in LEVELS:
        again, _ = run(*command, "--learn-from", level)
        taus[level] = bench.judge(ours / "likeness.csv")["fine"]
    for name, cost in (("first score", first), ("score again", again)):
        yield name, cost | taus | {"times as fast": peer["seconds"] / cost["seconds"]}


def measure_grading(bench: Bench) -> Iterator[Row]:
    """Every figure is of cross-fitted grades, or of participants that a saved model never saw."""
    table, out = read_table(bench.study / "ratings.csv"), bench.scratch / "scores"
    # The judge's held-out participants, as a study of their own for it to score.
    people = find_held_out(table)
    quarter = bench.scratch / "quarter"
    write_table([row for row in table if row["participant"] in people], quarter / "ratings.csv")

    def score(*options: object, rated: list[bool] | None = None) -> dict[str, float]:
        if rated is not None:
            pairs = zip(table, rated, strict=True)
            fewer = [row if kept else row | {"rating": ""} for row, kept in pairs]
            options += "--ratings", write_table(fewer, bench.scratch / "fewer.csv")
        cost, _ = run(PRODUCT, "score", "--data", bench.study, "--out", out, *options)
        figures = {"fine, quarter": bench.judge(out / "likeness.csv", quarter)["fine"]}
        if "--run" not in options:
            figures["fine"] = bench.judge(out / "likeness.csv")["fine"]
        return cost | figures

    for seed in bench.seeds:
        yield "from nothing", score("--seed", seed, "--learn-from", "nothing")
        figures = score("--seed", seed, "--learn-from", "brands")
        yield (
            "from brands",
            figures | {"ranking": _judge_ranking(read_table(out / "brands.csv"), table)},
        )
        queue = np.random.default_rng(seed).permutation(len(table))
        for count in (100, 300, 1000):
            yield f"from {count:,} ratings", score("--seed", seed, rated=list(queue < count))
        yield "from all ratings", score("--seed", seed)
        others = [row["participant"] not in people for row in table]
        yield "quarter's ratings blanked", score("--seed", seed, rated=others)
    bench.train("likeness", 0)
    yield "--run, trained without the quarter", score("--run", bench.scratch / "run")


def _judge_ranking(brands: Table, ratings: Table) -> float:
    """Spearman's correlation of mean likeness with mean rating."""
    means = [
        fmean(float(row["rating"]) for row in ratings if f"/{brand['brand']}/" in row["file"])
        for brand in brands
    ]
    return scipy.stats.spearmanr([float(brand["mean_likeness"]) for brand in brands], means)[0]


def find_held_out(ratings: Table) -> set[str]:
    """Every fourth participant, as the judge holds them out."""
    return set(sorted({row["participant"] for row in ratings})[::4])


def read_table(path: Path) -> Table:
    return list(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))


def write_table(table: Table, path: Path) -> Path:
    path.parent.mkdir(exist_ok=True)
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(table[0]))
        writer.writeheader()
        writer.writerows(table)
    return path
