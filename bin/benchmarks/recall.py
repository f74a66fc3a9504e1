"""How often `score` finds a planted error, and how often it raises one on a faithful drawing."""

import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import fmean

from benchmarks.bench import PRODUCT, Bench, Row, run
from benchmarks.grading import read_table

Cells = dict[str, str]  # A drawing's row of recall.csv, with its `kind` and `part` from truth.csv.

_FIRST_SEED = 8000  # None of these was looked at while the method was chosen.
_FAITHFUL = "good", "outline", "sloppy", "note"

# For each planted kind: its row of errors.csv, and whether a drawing is said to have it.
_FINDINGS: dict[str, tuple[str, Callable[[Cells], bool]]] = {
    "mirrored": ("mirrored", lambda row: row["mirrored"] == "TRUE"),
    "missing": ("missing", lambda row: bool(row["missing"])),
    "added": ("added", lambda row: row["added"] == "TRUE"),
    "colour": ("wrong_colours", lambda row: row["colours"] == "wrong"),
    "black": ("no_colour", lambda row: row["colours"] == "none"),
    "name": ("words", lambda row: row["drew"] == "words"),
}


def measure_recall(bench: Bench) -> Iterator[Row]:
    for seed in bench.seeds if bench.logos else ():
        mixed, shared = (_make(bench, mode, _FIRST_SEED + seed) for mode in ("mixed", "shared"))
        yield from _judge("logos", mixed, _score(bench, mixed))
        yield "logos, shared by 70%", _judge_shares(_score(bench, shared), bench.scratch / "out")
    if bench.glyphs:
        yield from _judge("characters", bench.glyphs, _score(bench, bench.glyphs))


def _make(bench: Bench, mode: str, seed: int) -> Path:
    assert bench.logos
    run(sys.executable, bench.logos / "make.py", bench.scratch / mode, mode, seed)
    return bench.scratch / mode


def _score(bench: Bench, made: Path) -> list[Cells]:
    run(PRODUCT, "score", "--data", made / "study", "--out", bench.scratch / "out")
    truth = {row["file"]: row for row in read_table(made / "truth.csv")}
    return [truth[row["file"]] | row for row in read_table(bench.scratch / "out/recall.csv")]


def _judge(title: str, made: Path, rows: list[Cells]) -> Iterator[Row]:
    faithful = [row for row in rows if row["kind"] in _FAITHFUL]

    def having(*kinds: str) -> list[Cells]:
        return [row for row in rows if row["kind"] in kinds]

    def is_filed(folder: str, row: Cells, column: str) -> bool:
        return (made / "study" / folder / row["brand"] / f"{row.get(column)}.png").exists()

    def judge(name: str, says: Callable[[Cells], bool], *sets: list[Cells]) -> Iterator[Row]:
        if sets[0]:
            shares = (fmean(map(says, each)) for each in sets)
            yield f"{title}, {name}", dict(zip(("found", "false alarms"), shares, strict=False))

    for kind, (_, says) in _FINDINGS.items():
        yield from judge(kind, says, having(kind), faithful)
    named = [row for row in having("missing") if is_filed("parts", row, "part")]
    yield from judge("that part alone", lambda row: row["missing"] == row["part"], named)
    yield from judge(
        "the right lure",
        lambda row: row["drew"] == "lure" and row["kind"] in (row["instead"], *_FAITHFUL),
        [row for row in rows if is_filed("lures", row, "kind")],
        faithful,
    )
    wrong = [row for row in rows if row["kind"] not in _FAITHFUL]
    yield from judge(
        "near perfect", lambda row: row["near_perfect"] == "TRUE", having("good"), wrong
    )


def _judge_shares(rows: list[Cells], out: Path) -> dict[str, float]:
    """The worst brand's gap from its planted share, and the findings of brands with no error."""
    errors, gaps, needless = read_table(out / "errors.csv"), [], 0
    shares = {(row["brand"], row["finding"]): row["share"] for row in errors if not row["part"]}
    for brand in {row["brand"] for row in rows}:
        kinds = [row["kind"] for row in rows if row["brand"] == brand]
        for kind in set(kinds) - {"good"}:
            finding = _FINDINGS[kind][0] if kind in _FINDINGS else "lure"
            gaps.append(
                abs(float(shares.get((brand, finding), 0)) - kinds.count(kind) / len(kinds))
            )
        if set(kinds) == {"good"}:
            needless += sum(
                row["brand"] == brand and row["above_noise"] == "TRUE" for row in errors
            )
    return {"widest gap": max(gaps), "findings of faithful brands": needless}
