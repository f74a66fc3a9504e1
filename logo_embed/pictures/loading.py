"""Read and frame many pictures at once."""

import hashlib
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from logo_embed.arrays import LargeArray, allocate, map_chunks
from logo_embed.console import progress_bar
from logo_embed.errors import StudyError
from logo_embed.pictures.decoding import read_picture
from logo_embed.pictures.framing import Framing, frame
from logo_embed.workers import map_on_cores

WORTH_PROCESSES = 4000  # Files.

_CHUNK = 32
_PIXELS_AT_ONCE = 2**19  # Enough to spread NumPy's overhead, and few enough to stay in the cache.


@dataclass(frozen=True, kw_only=True)
class FramedFiles:
    """One row for each file. An unreadable one is white, and has its message in `failures`."""

    pictures: LargeArray  # N×side×side×3 bytes.
    hashes: np.ndarray  # Of the pixels that each came from.
    sides: np.ndarray  # The longer side before framing.
    failures: dict[int, str]


def try_framing(paths: Sequence[Path | None], framing: Framing) -> FramedFiles:
    """Decode each file once, keep only its small square, and go on past failures.

    None stands for an empty canvas.
    """
    pictures = allocate((len(paths), framing.side, framing.side, 3), "uint8")
    hashes, sides = np.zeros(len(paths), "S32"), np.zeros(len(paths), int)
    failures: dict[int, str] = {}
    for start, chunk in frame_in_chunks(paths, framing, hashed=True):
        rows = slice(start, start + _CHUNK)
        pictures[rows], hashes[rows], sides[rows] = chunk.pictures[:], chunk.hashes, chunk.sides
        failures |= {start + row: text for row, text in chunk.failures.items()}
    return FramedFiles(pictures=pictures, hashes=hashes, sides=sides, failures=failures)


def frame_in_chunks(
    paths: Sequence[Path | None], framing: Framing, *, hashed: bool
) -> Iterator[tuple[int, FramedFiles]]:
    """The same a few files at a time, each with its first row. Unless `hashed`, with no hashes."""
    starts = range(0, len(paths), _CHUNK)
    chunks = map_on_cores(
        partial(_frame_chunk, framing=framing, hashed=hashed),
        (paths[start : start + _CHUNK] for start in starts),
        processes=len(paths) >= WORTH_PROCESSES,
    )
    with closing(chunks), progress_bar("Reading", len(paths), delay=3) as bar:
        for start, chunk in zip(starts, chunks, strict=True):
            bar.update(len(chunk.sides))
            yield start, chunk


def fingerprint(pictures: LargeArray) -> np.ndarray:
    """64 values of length 1 for each framed picture, which hardly change when it is saved again.

    They are too few to redraw it from.
    """
    size = math.prod(pictures.shape[1:])
    # The legacy generator, whose stream NumPy promises never to change: versions store these.
    directions = np.random.RandomState(0).randn(size, 64).astype("float32")
    directions -= directions.mean(axis=0)
    prints = map_chunks(lambda part: (255 - part.reshape(-1, size)) @ directions, pictures, 256)
    return prints / np.maximum(np.linalg.norm(prints, axis=1, keepdims=True), 1e-9)


def _frame_chunk(paths: Sequence[Path | None], *, framing: Framing, hashed: bool) -> FramedFiles:
    squares = np.full((len(paths), framing.side, framing.side, 3), 255, "uint8")
    hashes, sides = np.zeros(len(paths), "S32"), np.zeros(len(paths), int)
    failures: dict[int, str] = {}
    by_shape: dict[tuple[int, ...], dict[int, np.ndarray]] = defaultdict(dict)
    for row, path in enumerate(paths):
        if not path:
            continue
        try:
            picture = _narrow(read_picture(path))
        except StudyError as error:
            failures[row] = str(error)
            continue
        hashes[row], sides[row] = _hash(picture) if hashed else "", max(picture.shape[:2])
        by_shape[picture.shape][row] = picture
    for (height, width, _), alike in by_shape.items():
        rows, count = list(alike), max(1, _PIXELS_AT_ONCE // (height * width))
        for part in (rows[i : i + count] for i in range(0, len(rows), count)):
            squares[part] = frame(np.stack([alike[row] for row in part]), framing)
    return FramedFiles(pictures=squares, hashes=hashes, sides=sides, failures=failures)


def _hash(picture: np.ndarray) -> str:
    return hashlib.sha256(repr(picture.shape).encode() + picture.tobytes()).hexdigest()[:32]


def _narrow(picture: np.ndarray) -> np.ndarray:
    """Drop channels that say nothing, so that a picture hashes alike however it was saved."""
    if picture.shape[2] == 4 and picture[..., 3].min() == 255:
        picture = picture[..., :3]
    if picture.shape[2] == 3 and all((picture[..., 0] == picture[..., i]).all() for i in (1, 2)):
        picture = picture[..., :1]
    return picture
