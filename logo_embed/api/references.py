"""`set-references`: add a version that knows other logos, without training."""

import logging
from dataclasses import dataclass
from pathlib import Path

from logo_embed.process import start_tensorflow
from logo_embed.runs.applying import find_unlearnt, note_unlearnt, replace_logos
from logo_embed.runs.numbering import find_run, find_version, prepare_run
from logo_embed.runs.version import read_version
from logo_embed.study.names import name_key
from logo_embed.study.reading import PathLike

_log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Referenced:
    """Where the new version is, the brands that it knows, and how they differ from before."""

    path: Path
    brands: list[str]
    added: list[str]
    removed: list[str]
    simulated: bool  # Whether the model learnt from simulated drawings.


def set_references(run: PathLike, folder: PathLike) -> Referenced:
    """Add to a run a copy of its newest version, or of the one given, that knows other logos.

    They are those in `folder`, laid out like a study's references. Embeddings do not change.
    """
    source = find_version(Path(run))
    old, target = read_version(source), find_run(Path(run))
    prepare_run(target)
    version = replace_logos(old, Path(folder))

    start_tensorflow()
    from logo_embed.exporting.saving import save_again

    path = save_again(target, source, version)
    unlearnt = find_unlearnt(version, version.grader.references, version.reference_brands)
    for note in note_unlearnt(unlearnt):
        _log.warning(note)
    before, after = ({*map(name_key, each.brands)} for each in (old, version))
    return Referenced(
        path=path,
        brands=list(version.brands),
        added=[brand for brand in version.brands if name_key(brand) not in before],
        removed=[brand for brand in old.brands if name_key(brand) not in after],
        simulated=old.simulated,
    )
