"""Digests of what a result came from, so that a stored one is reused only while it still holds."""

import hashlib
import json
from functools import cache
from importlib import metadata
from pathlib import Path

import numpy as np

_LIBRARIES = ("tensorflow", "keras", "ai-edge-litert", "numpy", "pillow")


def digest(*parts: object) -> str:
    """The SHA-256 of bytes, arrays, and whatever JSON can hold."""
    found = hashlib.sha256()
    for part in parts:
        if isinstance(part, np.ndarray):
            found.update(np.ascontiguousarray(part).reshape(-1).view("uint8"))
        else:
            found.update(
                part if isinstance(part, bytes) else json.dumps(part, sort_keys=True).encode()
            )
    return found.hexdigest()


def digest_file(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def stamp_file(path: Path) -> tuple[int, ...] | None:
    """It changes with the file, even where a copying tool has kept the size and the date."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino


@cache
def describe_code() -> str:
    """Our version with a digest of our source, since the code changes more often than that."""
    sources = sorted(Path(__file__).parent.rglob("*.py"), key=Path.as_posix)
    # As text, so that a checkout with Windows's line ends is the same code.
    texts = (path.read_text(encoding="utf-8").encode() for path in sources)
    networks = map(Path.read_bytes, sorted(Path(__file__).parent.rglob("*.tflite")))
    return f"{metadata.version('logo-embed')}+{digest(*texts, *networks)[:12]}"


@cache
def describe_software() -> dict[str, str]:
    """Our code, and the versions of the libraries on which embeddings depend."""
    return {"logo-embed": describe_code()} | {name: metadata.version(name) for name in _LIBRARIES}
