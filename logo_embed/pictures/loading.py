"""Read and frame many pictures at once."""

import math
import struct
from collections import defaultdict
from collections.abc import Generator, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from itertools import batched, compress
from pathlib import Path

import numpy as np

from logo_embed.arrays import LargeArray, allocate, chunk_slices
from logo_embed.console import progress_bar
from logo_embed.errors import StudyError
from logo_embed.pictures.cleaning import clean
from logo_embed.pictures.decoding import read_picture
from logo_embed.pictures.framing import Framing, Page, frame, frame_page, read_page
from logo_embed.pictures.grounds import is_plain
from logo_embed.pictures.photos import start_networks
from logo_embed.pictures.sealing import Slot, describe_cause, seal, unseal
from logo_embed.provenance import digest
from logo_embed.workers import start_workers

WORTH_PROCESSES = 4000  # Files.

_CHUNK = 32
_KEPT_AT_ONCE = 512
_SMALL = 64  # A frame's side.
_PIXELS_AT_ONCE = 600_000  # Enough to spread NumPy's overhead, and few enough to stay cached.
_HEADER = struct.Struct("32sI??")  # A row's hash and side, and whether it was cleaned and lifted.


@dataclass(frozen=True, kw_only=True)
class FramedFiles:
    """One row for each file. An unreadable one is white, and has its message in `failures`."""

    pictures: LargeArray  # N×side×side×3 bytes.
    hashes: np.ndarray  # Of the pixels that each came from.
    sides: np.ndarray  # The longer side before framing.
    cleaned: dict[int, bool]  # The rows that were cleaned, and whether each was `lifted`.
    failures: dict[int, str]

    def pack(self, row: int) -> bytes:
        fields = self.hashes[row], self.sides[row], row in self.cleaned, self.cleaned.get(row)
        return _HEADER.pack(*fields) + self.pictures[row].tobytes()

    def unpack(self, row: int, packed: bytes) -> None:
        self.hashes[row], self.sides[row], cleaned, lifted = _HEADER.unpack_from(packed)
        pixels = np.frombuffer(packed, "uint8", offset=_HEADER.size)
        self.pictures[row : row + 1] = pixels.reshape(1, *self.pictures.shape[1:])
        if cleaned:
            self.cleaned[row] = lifted


def frame_files(
    paths: Sequence[Path | None], framing: Framing, *, logos: bool = False
) -> FramedFiles:
    """Frame each file, unless the user's cache has it, and go on past failures.

    None stands for an empty canvas. `logos` are never cleaned: their ground is part of them.
    """
    framed, cause = _make_room(len(paths), framing), describe_cause("frame", asdict(framing), logos)
    slots, new = [Slot.find(path, cause) if path else None for path in paths], list[int]()
    for row, kept in enumerate(unseal(slots)):
        if kept:
            framed.unpack(row, kept)
        else:
            new.append(row)
    if not logos and any(paths[row] for row in new):
        start_networks()
    files = [paths[row] for row in new]
    batches = frame_in_batches(files, [logos] * len(new), framing, _KEPT_AT_ONCE, hashed=True)
    for part, batch in zip(chunk_slices(len(new), _KEPT_AT_ONCE), batches, strict=True):
        made = {}
        for place, row in enumerate(new[part]):
            framed.unpack(row, packed := batch.pack(place))
            if place in batch.failures:
                framed.failures[row] = batch.failures[place]
            # A small frame of a plain picture is made nearly as quickly as it is found.
            elif framing.side > _SMALL or place in batch.cleaned:
                made[slots[row]] = packed
        seal(made)
    return framed


def frame_in_batches(
    paths: Sequence[Path | None],
    logos: Sequence[bool],
    framing: Framing,
    size: int,
    *,
    hashed: bool,
) -> Generator[FramedFiles]:
    """The same for `size` files at a time, keeping no frames. Only `hashed` gives hashes."""
    work = partial(_frame_chunk, framing=framing, hashed=hashed)
    files = list(zip(paths, logos, strict=True))
    count = math.ceil(len(paths) / _CHUNK)
    with (
        start_workers(count, processes=len(paths) >= WORTH_PROCESSES) as pool,
        progress_bar("Reading", len(paths), delay=3) as bar,
    ):
        for batch in (files[rows] for rows in chunk_slices(len(paths), size)):
            framed, chunks = _make_room(len(batch), framing), chunk_slices(len(batch), _CHUNK)
            jobs = (batch[rows] for rows in chunks)
            for rows, chunk in zip(chunks, pool.map(work, jobs), strict=True):
                framed.pictures[rows] = chunk.pictures[:]
                framed.hashes[rows], framed.sides[rows] = chunk.hashes, chunk.sides
                framed.cleaned.update({rows.start + i: v for i, v in chunk.cleaned.items()})
                framed.failures.update({rows.start + i: m for i, m in chunk.failures.items()})
                bar.update(len(chunk.sides))
            yield framed


def open_page(path: Path) -> Page:
    """One drawing, as `frame_files` reads it. Raises StudyError if it cannot be read."""
    picture = _narrow(read_picture(path))
    page = read_page(picture[None])
    cleaned = None if is_plain(page) else clean(path, picture)
    return page if cleaned is None else read_page(cleaned.picture[None])


def open_logo(path: Path) -> np.ndarray:
    """One logo's pixels, as `frame_files` reads them. Raises StudyError if it cannot be read."""
    return _narrow(read_picture(path))


def _make_room(count: int, framing: Framing) -> FramedFiles:
    return FramedFiles(
        pictures=allocate((count, framing.side, framing.side, 3), "uint8"),
        hashes=np.zeros(count, "S32"),
        sides=np.zeros(count, int),
        cleaned={},
        failures={},
    )


def _frame_chunk(
    files: Sequence[tuple[Path | None, bool]], *, framing: Framing, hashed: bool
) -> FramedFiles:
    squares = np.full((len(files), framing.side, framing.side, 3), 255, "uint8")
    hashes, sides = np.zeros(len(files), "S32"), np.zeros(len(files), int)
    cleaned: dict[int, bool] = {}
    suspects: dict[int, np.ndarray] = {}
    failures: dict[int, str] = {}
    by_shape: dict[tuple[int, ...], dict[int, np.ndarray]] = defaultdict(dict)
    for row, (path, _) in enumerate(files):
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
        count = max(1, _PIXELS_AT_ONCE // (height * width))
        for part in map(list, batched(alike, count, strict=False)):
            page = read_page(np.stack([alike[row] for row in part]))
            squares[part] = frame_page(page, framing)
            suspects |= {row: alike[row] for row in compress(part, ~is_plain(page)[:, 0])}
    for row, picture in suspects.items():
        path, logo = files[row]
        try:
            if path and not logo and (drawing := clean(path, picture)):
                squares[row], cleaned[row] = (
                    frame(drawing.picture[None], framing)[0],
                    drawing.lifted,
                )
        except StudyError as error:
            squares[row], failures[row] = 255, str(error)
    return FramedFiles(
        pictures=squares,
        hashes=hashes,
        sides=sides,
        cleaned=cleaned,
        failures=dict(sorted(failures.items())),
    )


def _hash(picture: np.ndarray) -> str:
    return digest(repr(picture.shape).encode(), picture)[:32]


def _narrow(picture: np.ndarray) -> np.ndarray:
    """Drop channels that say nothing, so that a picture hashes alike however it was saved."""
    if picture.shape[2] == 4 and picture[..., 3].min() == 255:
        picture = picture[..., :3]
    parts = picture[len(picture) // 2], picture  # One row shows most coloured pictures to be so.
    if picture.shape[2] == 3 and all((p[..., 0] == p[..., i]).all() for p in parts for i in (1, 2)):
        picture = picture[..., :1]
    return picture
