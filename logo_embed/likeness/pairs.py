"""Match many drawings' outlines to flat references: on all the cores, and each pair only once."""

import struct
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import ExitStack
from functools import lru_cache, partial
from itertools import batched, chain

import numpy as np

from logo_embed import cache
from logo_embed.arrays import LargeArray, chunk_slices
from logo_embed.console import progress_bar
from logo_embed.likeness.faults import Faults, find_faults, misfit
from logo_embed.likeness.layouts import Logo, prepare_logo
from logo_embed.likeness.outlines import Outline, trace
from logo_embed.provenance import describe_code, digest
from logo_embed.workers import ONE_THREAD, start_workers

_PAIRS_A_JOB = 8
_PAIRS_AT_ONCE = 256
_FAULTS_WORTH_PROCESSES, _MISFITS_WORTH_PROCESSES = 100, 250  # Pairs.

Pair = tuple[np.ndarray, np.ndarray]  # A framed drawing, and a framed logo.
Measure = Callable[[Outline, Logo], bytes]


def list_faults(
    drawings: LargeArray, rows: np.ndarray, logos: np.ndarray, versions: np.ndarray
) -> Iterator[Faults]:
    """The faults of each of these rows of framed drawings, against the logo beside it."""
    return map(
        Faults.unpack,
        _match(_pack_faults, _FAULTS_WORTH_PROCESSES, drawings, rows, logos, versions),
    )


def measure_misfits(
    drawings: LargeArray, rows: np.ndarray, logos: np.ndarray, versions: np.ndarray
) -> np.ndarray:
    """The same for misfits."""
    return np.frombuffer(
        b"".join(_match(_pack_misfit, _MISFITS_WORTH_PROCESSES, drawings, rows, logos, versions))
    )


def find_logo(picture: np.ndarray) -> Logo:
    """A framed reference, made ready once in each process."""
    return _prepare(picture.tobytes(), picture.shape)


@lru_cache(maxsize=256)
def _prepare(pixels: bytes, shape: tuple[int, ...]) -> Logo:
    return prepare_logo(np.frombuffer(pixels, "uint8").reshape(shape))


def _match(
    measure: Measure,
    worth_processes: int,
    drawings: LargeArray,
    rows: np.ndarray,
    logos: np.ndarray,
    versions: np.ndarray,
) -> Iterator[bytes]:
    if not len(rows):
        return
    cause = digest(measure.__name__, describe_code())
    causes = {version: digest(cause, logos[version]) for version in np.unique(versions)}
    with ExitStack() as stack, progress_bar("Matching outlines", len(rows), delay=3) as bar:
        pool: Executor | None = None

        def match_new(pairs: list[Pair], later: int, places: list[int]) -> list[bytes]:
            nonlocal pool
            # Threads would only wait on each other, since the arrays are small.
            if not pool and len(places) * (1 + later / len(pairs)) >= worth_processes:
                pool = stack.enter_context(start_workers(len(rows), processes=True))
            jobs = batched((pairs[place] for place in places), _PAIRS_A_JOB, strict=False)
            run = pool.map if pool else map
            with ONE_THREAD:
                return list(chain.from_iterable(run(partial(_match_pairs, measure), jobs)))

        for part in chunk_slices(len(rows), _PAIRS_AT_ONCE):
            drawn, own = drawings[rows[part]], versions[part]
            pairs = [(x, logos[version]) for x, version in zip(drawn, own, strict=True)]
            keys = [digest(causes[version], x) for x, version in zip(drawn, own, strict=True)]
            yield from cache.remember_each(keys, partial(match_new, pairs, len(rows[part.stop :])))
            bar.update(len(keys))


def _match_pairs(measure: Measure, pairs: Sequence[Pair]) -> list[bytes]:
    """Each one's measure. A drawing's pairs come together, and it is traced once."""
    unique = {drawing.tobytes(): drawing for drawing, _ in pairs}
    outlines = {name: trace(drawing) for name, drawing in unique.items()}
    return [measure(outlines[drawing.tobytes()], find_logo(logo)) for drawing, logo in pairs]


def _pack_faults(drawing: Outline, logo: Logo) -> bytes:
    return find_faults(drawing, logo).pack()


def _pack_misfit(drawing: Outline, logo: Logo) -> bytes:
    return struct.pack("d", misfit(drawing, logo))
