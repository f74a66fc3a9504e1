"""Whole processes, timed beside the peers or a plain script, and scored by the peers' own judge."""

import tempfile
from collections.abc import Callable, Iterable
from itertools import chain
from pathlib import Path

import click

from benchmarks.bench import Bench, Row, average, empty_cache
from benchmarks.embedding import measure_embedding, measure_saved_likeness, measure_serving
from benchmarks.grading import measure_grading, race_script
from benchmarks.grounds import measure_grounds
from benchmarks.intervals import measure_intervals
from benchmarks.pages import measure_pages
from benchmarks.planted import measure_planted_errors
from benchmarks.recall import measure_recall
from benchmarks.scaling import measure_largest, measure_scaling
from benchmarks.scoring import measure_growth, measure_repeats
from benchmarks.training import measure_comparison, measure_models, measure_precisions, race_peers
from benchmarks.unknown import measure_unknown_brands
from logo_embed.report.formatting import format_number, format_table

FOLDER = click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)
PARTS: dict[str, Callable[[Bench], Iterable[Row]]] = {
    "peers": race_peers,
    "models": measure_models,
    "precision": measure_precisions,
    "compare": measure_comparison,
    "script": race_script,
    "grading": measure_grading,
    "planted": measure_planted_errors,
    "recall": measure_recall,
    "grounds": measure_grounds,
    "intervals": measure_intervals,
    "pages": measure_pages,
    "embedding": measure_embedding,
    "serving": measure_serving,
    "likeness": measure_saved_likeness,
    "unknown": measure_unknown_brands,
    "again": measure_repeats,
    "scaling": measure_scaling,
    "growth": measure_growth,
    "largest": measure_largest,
}


@click.command()
@click.option("--study", required=True, type=FOLDER, help="A study with ratings.")
@click.option("--peers", required=True, type=FOLDER, help="The peers' scripts, and their judge.")
@click.option("--logos", type=FOLDER, help="For planted and recall: the folder of make.py.")
@click.option("--glyphs", type=FOLDER, help="For recall: a folder with study/ and truth.csv.")
@click.option("--awkward", type=FOLDER, help="For grounds: the folder of harder.py.")
@click.option("--release", default="5385a8b", help="For serving and again: the commit to race.")
@click.option("--only", multiple=True, type=click.Choice(list(PARTS)), help="Run just this part.")
@click.option("--models", help="For models, precision and largest: MODEL[:RECIPE],...")
@click.option("--seeds", default=3, type=click.IntRange(1), help="Runs of each judged command.")
@click.option("--keep", type=FOLDER, help="A folder in which generated inputs last between runs.")
def main(
    study: Path,
    peers: Path,
    logos: Path | None,
    glyphs: Path | None,
    awkward: Path | None,
    release: str,
    only: tuple[str, ...],
    models: str | None,
    seeds: int,
    keep: Path | None,
) -> None:
    """Time and judge logo-embed, one process at a time. Run nothing else meanwhile."""
    with tempfile.TemporaryDirectory() as scratch:
        named = models.split(",") if models else []
        bench = Bench(
            study,
            peers,
            logos,
            glyphs,
            awkward,
            release,
            Path(scratch),
            keep or Path(scratch),
            named,
            range(seeds),
        )
        for part in only or PARTS:
            with empty_cache():
                click.echo(f"\n{part}\n{tabulate(PARTS[part](bench))}")


def tabulate(rows: Iterable[Row]) -> str:
    """Show each run as it ends, and give a table of the means."""
    runs: dict[str, list[dict[str, float]]] = {}
    for name, figures in rows:
        click.echo(f"{name}: {' '.join(map(format_number, figures.values()))}", err=True)
        runs.setdefault(name, []).append(figures)
    means = {name: average(each) for name, each in runs.items()}
    columns = list(dict.fromkeys(chain.from_iterable(means.values())))
    table = [
        [name, *(format_number(row.get(key)) for key in columns)] for name, row in means.items()
    ]
    return format_table([["", *columns], *table], text_columns=1)


main()
