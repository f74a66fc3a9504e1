"""`score` on real drawings that were put on ruled paper, desks and the like, beside their twins."""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import scipy

from benchmarks.bench import PRODUCT, Bench, Row, run
from benchmarks.grading import read_table

_SCALE = 4  # The ratings run from 1 to 5.


def measure_grounds(bench: Bench) -> Iterator[Row]:
    """For each ground, the brand that agrees worst with its clean twin, by rank and by mean."""
    if not bench.awkward:
        return
    made = bench.scratch / "grounds"
    run(sys.executable, "-B", bench.awkward / "harder.py", made)
    clean = _score(bench, made / "clean")
    for form in sorted((made / "pictures").iterdir()):
        pairs = list(zip(clean, _score(bench, form), strict=True))
        ranks = min(scipy.stats.spearmanr(*pair).statistic for pair in pairs)
        shift = max(abs(np.mean(first) - np.mean(second)) for first, second in pairs)
        yield form.name, {"Spearman": ranks, "shift of the mean": float(shift) / _SCALE}


def _score(bench: Bench, study: Path) -> list[list[float]]:
    """Each brand's grades, in the order of the files."""
    run(PRODUCT, "score", "--data", study, "--out", bench.scratch / "scores")
    grades: dict[str, list[float]] = {}
    for row in sorted(read_table(bench.scratch / "scores/likeness.csv"), key=lambda r: r["file"]):
        grades.setdefault(row["brand"], []).append(float(row["likeness"]))
    return list(grades.values())
