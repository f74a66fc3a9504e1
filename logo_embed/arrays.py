"""Arrays with a row for each drawing: in memory for an ordinary study, on disk for a huge one."""

import math
import shutil
import tempfile
import threading
import weakref
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from logo_embed.errors import LogoEmbedError

MOST_IN_MEMORY = 600_000_000  # Bytes in one array. Two such, and learning, must fit in 4 GB.

_ROWS_AT_ONCE = 1024
_ROWS_A_MAPPING = 32  # The system may map megabytes around each row that is read.

Index = int | np.integer | slice | np.ndarray


class DiskArray:
    """An array in an unnamed temporary file. Indexing its first axis reads or writes those rows.

    A lasting `np.memmap` would count each page that was read as the process's memory, and would
    crash on a full disk. So the file is mapped for a few rows at a time, and written plainly.
    """

    def __init__(self, shape: tuple[int, ...], dtype: str | np.dtype) -> None:
        self.shape, self.dtype = shape, np.dtype(dtype)
        self._row_bytes = math.prod(shape[1:]) * self.dtype.itemsize
        if shutil.disk_usage(tempfile.gettempdir()).free < len(self) * self._row_bytes:
            raise self._lack_of_room("there is too little free space")
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self._lock = threading.Lock()
        weakref.finalize(self, self._file.raw.close)

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, index: Index) -> np.ndarray:
        rows = np.arange(len(self))[index]
        values = np.empty((rows.size, *self.shape[1:]), self.dtype)
        with self._lock:
            for part in chunk_slices(rows.size, _ROWS_A_MAPPING):
                mapped = np.memmap(self._file, self.dtype, shape=self.shape)
                values[part] = mapped[rows.ravel()[part]]
        return values.reshape(rows.shape + self.shape[1:])

    def __setitem__(self, rows: slice, values: np.ndarray) -> None:
        try:
            with self._lock:
                self._file.seek((rows.start or 0) * self._row_bytes)
                self._file.write(np.ascontiguousarray(values, self.dtype).data)
                self._file.flush()
        except OSError as error:
            raise self._lack_of_room(f"writing failed ({error.strerror})") from error

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.asarray(self[:], dtype)

    def _lack_of_room(self, cause: str) -> LogoEmbedError:
        return LogoEmbedError(
            f"{tempfile.gettempdir()}: {len(self):,} drawings need another "
            f"{len(self) * self._row_bytes / 1e9:.1f} GB of temporary files here, and {cause}. "
            "Free some space, or set TMPDIR to a folder on a larger disk."
        )


LargeArray = np.ndarray | DiskArray  # Take a part at a time, by `map_chunks` or by indexing.


def allocate(shape: tuple[int, ...], dtype: str | np.dtype) -> LargeArray:
    """Room for an array of two or more axes, every row of which the caller must fill."""
    fits = math.prod(shape) * np.dtype(dtype).itemsize <= MOST_IN_MEMORY
    return np.empty(shape, dtype) if fits else DiskArray(shape, dtype)


def chunk_slices(count: int, size: int = _ROWS_AT_ONCE) -> list[slice]:
    """Parts small enough that a copy of their pictures or features costs little. At least one."""
    return [slice(start, start + size) for start in range(0, max(count, 1), size)]


def map_chunks(
    function: Callable[[np.ndarray], np.ndarray], rows: LargeArray, size: int = _ROWS_AT_ONCE
) -> np.ndarray:
    """What a function that treats each row by itself gives for all of them."""
    return np.concatenate([function(rows[part]) for part in chunk_slices(len(rows), size)])


def tabulate_groups(groups: np.ndarray) -> Iterator[np.ndarray]:
    """Tables of places in `groups`, with a row for each group. One size's groups share a table.

    They come in order of size, and then of group.
    """
    _, numbers, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    order = np.argsort(numbers, kind="stable")
    for size in np.unique(sizes):
        yield order[sizes[numbers[order]] == size].reshape(-1, size)


def delete_rows(rows: LargeArray, unwanted: list[int]) -> LargeArray:
    """A copy without some rows."""
    kept = np.delete(np.arange(len(rows)), unwanted)
    copy = allocate((len(kept), *rows.shape[1:]), rows.dtype)
    for part in chunk_slices(len(kept)):
        copy[part] = rows[kept[part]]
    return copy
