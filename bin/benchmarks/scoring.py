"""What `score` costs: again, in a study ten times the size, and beside a busy program."""

import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.bench import PRODUCT, Bench, Row, empty_cache, race, run
from benchmarks.inputs import make_study
from benchmarks.scaling import grow


def measure_repeats(bench: Bench) -> Iterator[Row]:
    """After each further participant has drawn and been rated, beside the release."""
    whole, part = make_study(bench.inputs, 1440), bench.scratch / "growing"
    shutil.copytree(whole, part)
    header, *rows = (whole / "ratings.csv").read_text(encoding="utf-8").splitlines()
    late = sorted({file.stem for file in whole.glob("drawings/*/*")})[-len(bench.seeds) :]
    for count in range(len(late) + 1):
        shutil.copytree(whole / "drawings", part / "drawings", dirs_exist_ok=True)
        for name in late[count:]:
            for file in part.glob(f"drawings/*/{name}.*"):
                file.unlink()
        kept = [row for row in rows if not any(name in row for name in late[count:])]
        (part / "ratings.csv").write_text("\n".join([header, *kept]), encoding="utf-8")
        ours = _score(bench, part)
        if count:
            theirs = bench.run_release("score", "--data", part, "--out", bench.scratch / "theirs")
            yield "score again", race(ours, theirs)
        else:
            first = ours
    again = _score(bench, part)
    with _busy_core():
        yield "again, beside a busy core", _slow_down(_score(bench, part), again)
        with empty_cache():
            yield "first, beside a busy core", _slow_down(_score(bench, part), first)


def measure_growth(bench: Bench) -> Iterator[Row]:
    """At ten times the paper's size, beside itself at that size."""
    firsts, repeats = [], []
    for count in (1440, 14_400):
        study = make_study(bench.inputs, count)
        with empty_cache():
            firsts.append(_score(bench, study))
            repeats.append(_score(bench, study))
    yield "first score", grow(*firsts)
    yield "score again", grow(*repeats)


def _score(bench: Bench, study: Path) -> dict[str, float]:
    cost, _ = run(PRODUCT, "score", "--data", study, "--out", out := bench.scratch / "scores")
    return cost | {"the report's MB": (out / "report.html").stat().st_size / 1e6}


def _slow_down(busy: dict[str, float], alone: dict[str, float]) -> dict[str, float]:
    ratio = busy["seconds"] / alone["seconds"]
    return busy | {"seconds, beside": alone["seconds"], "times as long": ratio}


@contextmanager
def _busy_core() -> Iterator[None]:
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as process:
        try:
            yield
        finally:
            process.kill()
