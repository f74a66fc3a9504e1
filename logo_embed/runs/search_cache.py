"""Remember a study's embeddings between searches, in the user's cache folder."""

import logging
import os
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

import numpy as np

from logo_embed.cache import find_cache_folder
from logo_embed.errors import WriteError
from logo_embed.files import read_arrays, replacing
from logo_embed.provenance import describe_software, digest, stamp_file
from logo_embed.runs.version import Version
from logo_embed.study.problems import stop_on, without_drawings
from logo_embed.study.records import Study

_KEPT = 16  # Pairs of a model and a study. Those written longest ago go first.
_log = logging.getLogger(__name__)


def embed_study(version: Version, study: Study) -> tuple[Study, np.ndarray]:
    """Embed those of a study's drawings that are new or changed, and recall the rest.

    A blank's row is zeros. Unreadable drawings are treated as `frame_study` treats them.
    """
    files = [study.root / d.file if d.file else None for d in study.drawings]
    cache, failures = _name_cache(version, study.root), dict[Path, str]()
    # Stamped before they are read, so a file that changes meanwhile is read again next time.
    stamps = {file: _stamp(file) for file in files if file}
    known = _read(cache)
    found = {file: known[stamp] for file, stamp in stamps.items() if stamp in known}
    new = [file for file in stamps if file not in found]
    batches = version.read_features(new, failures)
    rows = (
        row for _, each, blank in batches for row in version.grader.embed(each) * ~blank[:, None]
    )
    found.update(zip(new, list(rows), strict=True))
    if len(new) > len(failures) and not cache.resolve().is_relative_to(study.root.resolve()):
        _write(cache, {stamps[file]: row for file, row in found.items() if file not in failures})

    if failures:
        problems: list[str] = []
        places = {row: failures[file] for row, file in enumerate(files) if file in failures}
        study = without_drawings(study, places, problems)
        stop_on(problems)
    nothing = np.zeros_like(version.training.embeddings[0])
    return study, np.array([found[f] if f else nothing for f in files if f not in failures])


def _name_cache(version: Version, root: Path) -> Path:
    # Versions of `likeness` share one network, and differ in how they embed what it gives.
    model = version.litert, version.training.embeddings[:64], asdict(version.framing)
    key = digest(*model, describe_software(), str(root.resolve()))
    return find_cache_folder() / f"search-{key[:32]}.npz"


def _stamp(file: Path) -> bytes:
    """Not by its content: a search of a known study opens none of its pictures."""
    return digest(file.parts, stamp_file(file))[:32].encode()


def _read(cache: Path) -> dict[bytes, np.ndarray]:
    try:
        saved = read_arrays(cache)
        return dict(zip(saved["stamps"].tolist(), saved["embeddings"], strict=True))
    except ValueError, LookupError:
        return {}


def _write(cache: Path, embeddings: dict[bytes, np.ndarray]) -> None:
    try:
        with replacing(cache) as draft:
            np.savez(draft, stamps=list(embeddings), embeddings=list(embeddings.values()))
    except WriteError as error:
        _log.warning(f"The next search will be slow too, as the cache cannot be written. {error}")
    with suppress(OSError):
        for old in sorted(cache.parent.glob("search-*.npz"), key=os.path.getmtime)[:-_KEPT]:
            old.unlink()
