"""`embed`: turn picture files into embeddings."""

from collections.abc import Iterable
from pathlib import Path

from logo_embed.runs.embedded import (
    Embedded,
    check_embeddings_file,
    embed_files,
    list_pictures,
    write_embeddings,
)
from logo_embed.runs.version import read_version, require_room
from logo_embed.study.reading import PathLike


def embed(
    run: PathLike, paths: PathLike | Iterable[PathLike], *, out: PathLike | None = None
) -> Embedded:
    """Embed files, and every picture under folders. `out` is an .npz or .csv file to write."""
    if out is not None:
        check_embeddings_file(Path(out))
    version, files = read_version(Path(run)), list_pictures(paths)
    require_room(version.model, len(files), Path(run))
    embedded = embed_files(version, files)
    if out is not None:
        write_embeddings(embedded, Path(out))
    return embedded
