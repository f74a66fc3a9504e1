"""Remember a study's embeddings between searches, in the user's cache folder."""

import hashlib
import logging
import os
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from logo_embed.files import replacing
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
    rows = (row for each, blank in batches for row in version.grader.embed(each) * ~blank[:, None])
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
    from platformdirs import user_cache_path

    key = hashlib.sha256(version.litert)
    # Versions of `likeness` share one network, and differ in how they embed what it gives.
    key.update(version.training.embeddings[:64].tobytes())
    key.update(repr((version.framing, metadata.version("logo-embed"), root.resolve())).encode())
    return user_cache_path("logo-embed", appauthor=False) / f"search-{key.hexdigest()[:32]}.npz"


def _stamp(file: Path) -> bytes:
    """It changes with the file, even where a copying tool has kept the size and the date."""
    try:
        status = file.stat()
    except OSError:
        return b""  # Reading it will say what is wrong.
    facts = file.parts[-2:], status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:32].encode()


def _read(cache: Path) -> dict[bytes, np.ndarray]:
    try:
        with cache.open("rb") as file, np.load(file) as saved:
            return dict(zip(saved["stamps"].tolist(), saved["embeddings"], strict=True))
    except (OSError, ValueError, LookupError, TypeError, EOFError, RuntimeError, BadZipFile):
        return {}


def _write(cache: Path, embeddings: dict[bytes, np.ndarray]) -> None:
    try:
        with replacing(cache) as draft:
            np.savez(draft, stamps=list(embeddings), embeddings=list(embeddings.values()))
    except OSError as error:
        _log.warning(
            f"{cache.parent}: the cache cannot be written ({error.strerror}), "
            "so the next search will embed the study again."
        )
    with suppress(OSError):
        for old in sorted(cache.parent.glob("search-*.npz"), key=os.path.getmtime)[:-_KEPT]:
            old.unlink()
