"""How often `search` turns away drawings of objects that the model was never shown."""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

from benchmarks.bench import PRODUCT, Bench, Row, run
from benchmarks.grading import find_held_out, read_table, write_table
from benchmarks.inputs import make_study

# Of objects32. No chair is trained on, but other dogs, birds and cars are.
_CHAIRS = {"inlay", "knob", "leather", "sling", "squat", "straight", "waiting", "woven"}
_LOOK_ALIKES = {"pug", "crow", "robin", "beetle"}


def measure_unknown_brands(bench: Bench) -> Iterator[Row]:
    """Every drawing searched for is by one of the participants whom the judge holds out."""
    if not (bench.study / "drawings/woven").exists():
        return
    table, part = read_table(bench.study / "ratings.csv"), bench.scratch / "known"
    held = find_held_out(table)
    groups: dict[str, list[Path]] = {"known": [], "chairs": [], "look-alikes": []}
    training = []
    for row in table:
        file, brand = row["file"], Path(row["file"]).parent.name
        group = (
            "chairs" if brand in _CHAIRS else "look-alikes" if brand in _LOOK_ALIKES else "known"
        )
        if row["participant"] in held:
            groups[group].append(bench.study / file)
        elif group == "known":
            training.append(row)
            for each in (file, f"references/{brand}.png"):
                (part / each).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(bench.study / each, part / each)
    write_table(training, part / "ratings.csv")
    groups["simulated logos"] = sorted(make_study(bench.inputs, 1440).glob("drawings/*/*"))[::10]

    out = bench.scratch / "unknown"
    for seed in bench.seeds:
        run(PRODUCT, "train", "--model", "visnet", "--seed", seed, "--data", part, "--out", out)
        yield from ((name, _search(out, files)) for name, files in groups.items())
        run(PRODUCT, "set-references", "--run", out, bench.study / "references")
        yield "chairs, once their logos are added", _search(out, groups["chairs"])


def _search(out: Path, files: list[Path]) -> dict[str, float]:
    _, printed = run(PRODUCT, "search", "--run", out, "--json", *files)
    known = [match["known"] for match in json.loads(printed)["matches"]]
    return {"pictures": len(known), "accepted": fmean(known)}
