"""`search`: the brands and drawings that are nearest to a picture."""

from collections.abc import Iterable
from pathlib import Path
from typing import Unpack

from logo_embed.errors import UsageError
from logo_embed.runs.embedded import list_pictures
from logo_embed.runs.search import Searched, match_brands, match_drawings
from logo_embed.runs.search_cache import embed_study
from logo_embed.runs.version import read_version, require_room
from logo_embed.study.framed import open_study
from logo_embed.study.reading import PathLike, Reading, takes_reading


@takes_reading
def search(
    run: PathLike,
    pictures: PathLike | Iterable[PathLike],
    *,
    data: PathLike | None = None,
    top: int = 5,
    **reading: Unpack[Reading],
) -> Searched:
    """Find the `top` nearest of a version's brands and, with `data`, of a study's drawings."""
    if top < 1:
        raise UsageError(f"The number to show must be 1 or more, not {top}.")
    if data is None and any(reading.values()):
        raise UsageError("The options for reading a study need one. Name it with --data.")
    version, files = read_version(Path(run)), list_pictures(pictures)
    require_room(version.model, len(files), Path(run))
    matches, queries = match_brands(version, files, top)
    simulated, notes = version.simulated, []
    if data is not None:
        version.require_fit_for(data, reading.get("colour"))
        version.require_trained_as(reading.get("flat"))
        study = open_study(Path(data), **reading)
        require_room(version.model, len(study.drawings), study.root)
        study, embeddings = embed_study(version, study)
        matches = match_drawings(matches, queries, study, embeddings, top)
        simulated, notes = simulated or study.simulated, list(study.notes)
    return Searched(model=version.model, simulated=simulated, notes=notes, matches=matches)
