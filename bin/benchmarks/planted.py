"""`score` on model-made drawings of real logos, in which errors were planted."""

import sys
from collections.abc import Iterator

import numpy as np

from benchmarks.bench import PRODUCT, Bench, Row, run
from benchmarks.grading import read_table

_ERRORS = "mirrored", "missing", "added", "colour", "old", "rival", "name"
_FIRST_SEED = 9000  # None of these was looked at while the method was chosen.

Graded = dict[tuple[str, str], list[float]]  # By brand and kind.


def measure_planted_errors(bench: Bench) -> Iterator[Row]:
    """The share of a brand's pairs in which a good drawing beats each error, and three ratios."""
    for seed in bench.seeds if bench.logos else ():
        studies = [_score(bench, mode, _FIRST_SEED + seed) for mode in ("mixed", "shared", "equal")]
        for column in ("likeness", "appearance"):
            yield column, _judge(*(each[column] for each in studies))


def _score(bench: Bench, mode: str, seed: int) -> dict[str, Graded]:
    assert bench.logos
    made, out = bench.scratch / mode, bench.scratch / f"{mode}-scores"
    run(sys.executable, bench.logos / "make.py", made, mode, seed)
    run(PRODUCT, "score", "--data", made / "study", "--out", out)
    kinds = {row["file"]: row["kind"] for row in read_table(made / "truth.csv")}
    columns: dict[str, Graded] = {"likeness": {}, "appearance": {}}
    for row in read_table(out / "likeness.csv"):
        for column, graded in columns.items():
            graded.setdefault((row["brand"], kinds[row["file"]]), []).append(float(row[column]))
    return columns


def _judge(mixed: Graded, shared: Graded, equal: Graded) -> dict[str, float]:
    def wins(error: str) -> float:
        pairs = [
            np.greater.outer(mixed[brand, "good"], grades).ravel()
            for (brand, kind), grades in mixed.items()
            if kind == error
        ]
        return float(np.concatenate(pairs).mean())

    def cost(graded: Graded, cells: list[tuple[str, str]]) -> float:
        return float(
            np.mean([np.mean(graded[b, "good"]) - np.mean(graded[b, k]) for b, k in cells])
        )

    brands = sorted({brand for brand, _ in equal})
    span = cost(mixed, [(brand, "scribble") for brand in brands])
    errors = [cell for cell in shared if cell[1] != "good"]
    means = [np.mean(equal[brand, "good"] + equal[brand, "outline"]) for brand in brands]
    return {error: wins(error) for error in _ERRORS} | {
        "a note's cost": cost(mixed, [(brand, "note") for brand in brands]) / span,
        "shared over rare": cost(shared, errors) / cost(mixed, errors),
        "range when equal": float(np.ptp(means)) / span,
    }
