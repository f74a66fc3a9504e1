"""`embed` and `search` through each interface, beside plain scripts."""

import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.bench import PRODUCT, Bench, Row, empty_cache, race, run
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

    for name, path in inputs.items():
        # Otherwise whoever goes first would pay for bringing the files off the disk.
        for file in path.rglob("*.*"):
            file.read_bytes()
        ours, _ = run(PRODUCT, "embed", "--run", version, path, "--out", bench.scratch / "e.npz")
        plain, _ = run(sys.executable, _SCRIPT, "plain", version, path)
        yield f"embed, {name}, command", race(ours, plain)
        plain = _time_warm("plain", version, path)
        yield f"embed, {name}, API", race(_time_warm("api", version, path), plain)
        yield f"embed, {name}, SavedModel", race(_time_warm("saved-model", version, path), plain)

    search = PRODUCT, "search", "--run", version, picture
    run(*search, "--data", study)
    for _ in range(3):
        plain, _ = run(sys.executable, _SCRIPT, "saved-model", version, picture)
        yield "search, one picture, cold", race(run(*search)[0], plain)
        yield "search in a study it has read, cold", race(run(*search, "--data", study)[0], plain)


def measure_serving(bench: Bench) -> Iterator[Row]:
    """The SavedModel beside the release's, each trained on the study whose files it is sent."""
    for study in (make_study(bench.inputs, 1440), bench.study):
        ours, theirs = (bench.scratch / f"{each}-{study.name}" for each in ("ours", "theirs"))
        command = "train", "--model", "visnet", "--epochs", 1, "--data", study, "--out"
        yield (
            f"{study.name}, a brief training",
            race(run(PRODUCT, *command, ours)[0], bench.run_release(*command, theirs)),
        )
        for _ in range(3):
            costs = (
                _time_warm("saved-model", each / "1", study / "drawings") for each in (ours, theirs)
            )
            yield study.name, race(*costs)


def measure_saved_likeness(bench: Bench) -> Iterator[Row]:
    """The `likeness` model, trained and then used through each interface."""
    study, version = make_study(bench.inputs, 360), bench.scratch / "likeness/1"
    drawings, results = study / "drawings", bench.scratch / "graded"
    for command in (
        ("train", "--model", "likeness", "--data", study, "--out", version.parent),
        ("score", "--run", version, "--data", study, "--out", results),
        ("embed", "--run", version, drawings, "--out", bench.scratch / "e.npz"),
        ("search", "--run", version, min(drawings.glob("*/*"))),
    ):
        with empty_cache():  # Or each would find the features that the one before had kept.
            cost, _ = run(PRODUCT, *command)
        yield command[0], cost
    yield "API", _time_warm("api", version, drawings)
    yield "SavedModel", _time_warm("saved-model", version, drawings)


def _time_warm(way: str, version: Path, path: Path) -> dict[str, float]:
    cost, printed = run(sys.executable, _SCRIPT, way, version, path, "warm")
    return cost | {"seconds": float(printed)}
