import tempfile
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from statistics import fmean, median

import click

from benchmarks.bench import PRODUCT, Bench, Row, run
from benchmarks.grading import measure_grading
from benchmarks.training import measure_models, measure_peers
from logo_embed.report.formatting import format_number, format_table

MODELS = "deeprank,convnet,visnet,ranknet,vae,likeness,deeprank:paper"
FOLDER = click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)


@click.command()
@click.option("--study", required=True, type=FOLDER, help="A study with ratings.")
@click.option("--peers", required=True, type=FOLDER, help="The peers' scripts, and their judge.")
@click.option("--only", type=click.Choice(["training", "grading"]), help="Run one part.")
@click.option("--models", default=MODELS, help="What to train. Each is MODEL or MODEL:RECIPE.")
@click.option("--seeds", default=3, type=click.IntRange(1), help="Runs of each of our commands.")
def main(study: Path, peers: Path, only: str | None, models: str, seeds: int) -> None:
    """Time and judge logo-embed, one process at a time. Run nothing else meanwhile."""
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(study, peers, Path(scratch))
        if only != "grading":
            means = tabulate(
                chain(measure_peers(bench), measure_models(bench, models.split(","), seeds))
            )
            if "deeprank" in means:
                peer = min(row["seconds"] for name, row in means.items() if "_deeprank" in name)
                ratio = peer / means["deeprank"]["seconds"]
                click.echo(f"deeprank is {ratio:.2f} times as fast as the faster peer.")
            seconds = median(run(PRODUCT, "--help")[0]["seconds"] for _ in range(9))
            click.echo(f"--help takes {seconds:.3f} s.")
        if only != "training":
            tabulate(measure_grading(bench, seeds))


def tabulate(rows: Iterable[Row]) -> dict[str, dict[str, float]]:
    """Show each run as it ends, and then a table of the means, which are returned."""
    runs: dict[str, list[dict[str, float]]] = {}
    for name, figures in rows:
        click.echo(f"{name}: {' '.join(map(format_number, figures.values()))}", err=True)
        runs.setdefault(name, []).append(figures)
    means = {
        name: {key: fmean(figures[key] for figures in each) for key in each[0]}
        for name, each in runs.items()
    }
    columns = list(dict.fromkeys(chain.from_iterable(means.values())))
    table = [
        [name, *(format_number(row.get(key)) for key in columns)] for name, row in means.items()
    ]
    click.echo(format_table([["", *columns], *table], text_columns=1))
    return means


main()
