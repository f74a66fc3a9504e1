"""`example`: write out the built-in study."""

from pathlib import Path

from logo_embed.simulated.writing import write_example
from logo_embed.study.outputs import require_outside_studies
from logo_embed.study.reading import PathLike, read_study
from logo_embed.study.records import Study


def example(folder: PathLike) -> Study:
    """Write the built-in, simulated study into a new or empty folder."""
    require_outside_studies(Path(folder))
    write_example(Path(folder))
    return read_study(Path(folder))
