"""`set-references`: add a version that knows other logos, without training."""

import logging
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from logo_embed.api.studies import PathLike
from logo_embed.console import start_tensorflow
from logo_embed.likeness.learning import adapt_grader
from logo_embed.runs.applying import note_unlearnt
from logo_embed.runs.numbering import find_run, find_version, prepare_run
from logo_embed.runs.version import read_version
from logo_embed.study.framed import read_logos
from logo_embed.study.names import name_key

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
    pictures, owners = read_logos(Path(folder), old.framing)
    brands = tuple(sorted(set(owners)))
    places = np.array([brands.index(owner) for owner in owners])
    grader = adapt_grader(old.grader, old.level, old.features(pictures), places)
    # The figures were measured against the old references, and this is not what `train` saved.
    record = {
        key: value for key, value in old.record.items() if key not in ("figures", "job_sha256")
    }
    version = replace(old, brands=brands, grader=grader, record=record)

    start_tensorflow()
    from logo_embed.exporting.saving import save_again

    path = save_again(target, source, version)
    for note in note_unlearnt(version, brands):
        _log.warning(note)
    return Referenced(
        path=path,
        brands=list(brands),
        added=_without(brands, old.brands),
        removed=_without(old.brands, brands),
        simulated=old.simulated,
    )


def _without(brands: tuple[str, ...], others: tuple[str, ...]) -> list[str]:
    keys = set(map(name_key, others))
    return [brand for brand in brands if name_key(brand) not in keys]
