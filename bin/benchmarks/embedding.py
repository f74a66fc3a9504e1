"""`embed` and `search` through each interface, beside plain scripts."""

import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.bench import PRODUCT, Bench, Row, race, run
from benchmarks.inputs import make_photos, make_study, repeat_drawings

_SCRIPT = Path(__file__).with_name("embedders.py")


def measure_embedding(bench: Bench) -> Iterator[Row]:
    """The command is timed as a whole process. The API and the SavedModel are timed once loaded."""
    study = make_study(bench.inputs, 1440)
    version, picture = bench.train_briefly("visnet", study), min(study.glob("drawings/*/*"))
    inputs = {
        "one picture": picture,
        "1,440 files": study / "drawings",
        "20,000 files": make_study(bench.inputs, 20_000) / "drawings",
        "20,000 real files": repeat_drawings(bench.inputs, bench.study, 20_000),
        "200 photos": make_photos(bench.inputs, 200),
    }

    def time_warm(way: str, path: Path) -> dict[str, float]:
        cost, printed = run(sys.executable, _SCRIPT, way, version, path, "warm")
        return cost | {"seconds": float(printed)}

    for name, path in inputs.items():
        # Otherwise whoever goes first would pay for bringing the files off the disk.
        for file in path.rglob("*.*"):
            file.read_bytes()
        ours, _ = run(PRODUCT, "embed", "--run", version, path, "--out", bench.scratch / "e.npz")
        plain, _ = run(sys.executable, _SCRIPT, "plain", version, path)
        yield f"embed, {name}, command", race(ours, plain)
        plain = time_warm("plain", path)
        yield f"embed, {name}, API", race(time_warm("api", path), plain)
        yield f"embed, {name}, SavedModel", race(time_warm("saved-model", path), plain)

    search = PRODUCT, "search", "--run", version, picture
    run(*search, "--data", study)
    for _ in range(3):
        plain, _ = run(sys.executable, _SCRIPT, "saved-model", version, picture)
        yield "search, one picture, cold", race(run(*search)[0], plain)
        yield "search in a study it has read, cold", race(run(*search, "--data", study)[0], plain)
