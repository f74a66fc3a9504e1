"""Read and frame many pictures at once."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from logo_embed.console import progress_bar
from logo_embed.errors import StudyError
from logo_embed.study.framing import Framing, frame
from logo_embed.study.pictures import read_picture
from logo_embed.study.problems import stop_on

_CHUNK = 32
_PIXELS_AT_ONCE = 2**19  # Enough to spread NumPy's overhead, and few enough to stay in the cache.


@dataclass(frozen=True, kw_only=True)
class Framed:
    """One row for each file. An unreadable one is white, and has its message in `failures`."""

    pictures: np.ndarray
    hashes: np.ndarray
    sides: np.ndarray  # The longer side before framing.
    failures: dict[int, str]


def read_framed(paths: Sequence[Path | None], framing: Framing) -> tuple[np.ndarray, np.ndarray]:
    """The framed pictures, N×side×side×3 bytes, and a hash of the pixels that each came from.

    None stands for an empty canvas. Raises StudyError, naming the files that are unreadable.
    """
    framed = try_framing(paths, framing)
    stop_on(list(framed.failures.values()))
    return framed.pictures, framed.hashes


def try_framing(paths: Sequence[Path | None], framing: Framing) -> Framed:
    """Decode each file once, and go on past failures. Only the small squares stay in memory."""
    pictures = np.full((len(paths), framing.side, framing.side, 3), 255, "uint8")
    hashes, sides = np.zeros(len(paths), "S32"), np.zeros(len(paths), int)
    failures: dict[int, str] = {}

    def read_chunk(start: int) -> int:
        chunk = paths[start : start + _CHUNK]
        by_shape: dict[tuple[int, ...], dict[int, np.ndarray]] = defaultdict(dict)
        for row, path in enumerate(chunk, start):
            if not path:
                continue
            try:
                picture = _narrow(read_picture(path))
            except StudyError as error:
                failures[row] = str(error)
                continue
            digest = hashlib.sha256(repr(picture.shape).encode() + picture.tobytes())
            hashes[row], sides[row] = digest.hexdigest()[:32], max(picture.shape[:2])
            by_shape[picture.shape][row] = picture
        for (height, width, _), alike in by_shape.items():
            rows, count = list(alike), max(1, _PIXELS_AT_ONCE // (height * width))
            for part in (rows[i : i + count] for i in range(0, len(rows), count)):
                pictures[part] = frame(np.stack([alike[row] for row in part]), framing)
        return len(chunk)

    # One thread a chunk. The matrix library's own threads would only compete with them.
    with (
        threadpool_limits(1, "blas"),
        ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool,
        progress_bar("Reading", len(paths), delay=3) as bar,
    ):
        for count in pool.map(read_chunk, range(0, len(paths), _CHUNK)):
            bar.update(count)
    in_order = dict(sorted(failures.items()))
    return Framed(pictures=pictures, hashes=hashes, sides=sides, failures=in_order)


def fingerprint(pictures: np.ndarray) -> np.ndarray:
    """64 values of length 1 for each framed picture, which hardly change when it is saved again.

    They are too few to redraw it from.
    """
    rows = pictures.reshape(len(pictures), np.prod(pictures.shape[1:]))
    # The legacy generator, whose stream NumPy promises never to change: versions store these.
    directions = np.random.RandomState(0).randn(rows.shape[1], 64).astype("float32")
    directions -= directions.mean(axis=0)
    chunks = np.split(rows, range(256, len(rows), 256))
    prints = np.concatenate([(255 - chunk) @ directions for chunk in chunks])
    return prints / np.maximum(np.linalg.norm(prints, axis=1, keepdims=True), 1e-9)


def _narrow(picture: np.ndarray) -> np.ndarray:
    """Drop channels that say nothing, so that a picture hashes alike however it was saved."""
    if picture.shape[2] == 4 and picture[..., 3].min() == 255:
        picture = picture[..., :3]
    if picture.shape[2] == 3 and all((picture[..., 0] == picture[..., i]).all() for i in (1, 2)):
        picture = picture[..., :1]
    return picture
