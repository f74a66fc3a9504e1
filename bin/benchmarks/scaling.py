"""How time and memory grow with a study."""

import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.bench import PRODUCT, Bench, Row, run
from benchmarks.inputs import make_study

_BROWSER_FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --window-size=1280,800"
)
_TIMED_CALL = (
    "import sys, time; from logo_embed import api; data, run, out = sys.argv[1:]; "
    "start = time.perf_counter(); api.{}; print(time.perf_counter() - start)"
)


def measure_scaling(bench: Bench) -> Iterator[Row]:
    """Each job at ten times the paper's size, beside itself at that size."""
    studies = [make_study(bench.inputs, count) for count in (1440, 14_400)]
    visnet = bench.train_briefly("visnet", studies[0])
    outs = [bench.scratch / f"results-{study.name}" for study in studies]

    def command(*words: object, writes: bool = False) -> list[dict[str, float]]:
        return [
            run(PRODUCT, *words, "--data", study, *(("--out", out) if writes else ()))[0]
            for study, out in zip(studies, outs, strict=True)
        ]

    def call(code: str) -> list[dict[str, float]]:
        runs = (
            run(sys.executable, "-c", _TIMED_CALL.format(code), study, visnet, out)
            for study, out in zip(studies, outs, strict=True)
        )
        return [cost | {"seconds": float(printed)} for cost, printed in runs]

    yield "check", grow(*command("check"))
    yield "check, API", grow(*call("check(data=data)"))
    yield "evaluate", grow(*command("evaluate", "--run", visnet))
    yield "evaluate, API", grow(*call("evaluate(run, data=data)"))
    yield "score --run", grow(*command("score", "--run", visnet, writes=True))
    yield "score --run, API", grow(*call("score(run=run, data=data, out=out)"))
    yield "opening the report", grow(*(_open(out / "report.html", bench.scratch) for out in outs))


def measure_largest(bench: Bench) -> Iterator[Row]:
    """100,000 drawings, with every default."""
    study, out = make_study(bench.inputs, 100_000), bench.scratch / "largest"
    for model in bench.models or ["deeprank", "likeness"]:
        for command in (
            ("train", "--model", model, "--data", study, "--out", out),
            ("evaluate", "--run", out, "--data", study),
            ("embed", "--run", out, study, "--out", bench.scratch / "e.npz"),
        ):
            yield f"{command[0]}, {model}", run(PRODUCT, *command)[0]


def _open(page: Path, scratch: Path) -> dict[str, float]:
    """Start a browser, paint the page's first screen, and quit."""
    flags = [*_BROWSER_FLAGS.split(), *(["--no-sandbox"] if os.geteuid() == 0 else [])]
    files = f"--user-data-dir={scratch / 'browser'}", f"--screenshot={scratch / 'page.png'}"
    return run(shutil.which("chromium") or "chromium-browser", *flags, *files, page.as_uri())[0]


def grow(small: dict[str, float], large: dict[str, float]) -> dict[str, float]:
    return {
        **{f"{key}, 1,440": value for key, value in small.items()},
        **{f"{key}, 14,400": value for key, value in large.items()},
        "times as long": large["seconds"] / small["seconds"],
    }
