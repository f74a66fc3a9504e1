"""Match many drawings' outlines to flat references: on all the cores, and each pair only once."""

import struct
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import lru_cache, partial

import numpy as np

from logo_embed import cache
from logo_embed.arrays import LargeArray, chunk_slices
from logo_embed.console import progress_bar
from logo_embed.likeness.faults import Faults, find_faults, misfit
from logo_embed.likeness.layouts import Logo, prepare_logo
from logo_embed.likeness.outlines import Outline, trace
from logo_embed.provenance import describe_code, digest
from logo_embed.workers import start_workers

_PAIRS_A_JOB = 16
_PAIRS_AT_ONCE = 512
_FAULTS_WORTH_PROCESSES, _MISFITS_WORTH_PROCESSES = 100, 250  # Pairs.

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
        pool = None
        for part in chunk_slices(len(rows), _PAIRS_AT_ONCE):
            pairs = list(zip(drawings[rows[part]], versions[part], strict=True))
            keys = [digest(causes[version], drawing) for drawing, version in pairs]
            known = cache.look_up(keys)
            new = [
                (key, drawing, logos[version])
                for key, (drawing, version) in zip(keys, pairs, strict=True)
                if key not in known
            ]
            if new and not pool:
                many = len(new) + len(rows[part.stop :]) >= worth_processes
                # Threads would only wait on each other, since the arrays are small.
                pool = stack.enter_context(start_workers(len(rows) if many else 1, processes=many))
            jobs = [new[each] for each in chunk_slices(len(new), _PAIRS_A_JOB)]
            for found in pool.map(partial(_match_pairs, measure), jobs) if pool else ():
                cache.keep(found)
                known |= found
                bar.update(len(found))
            bar.update(len(keys) - len(new))
            yield from (known[key] for key in keys)


def _match_pairs(
    measure: Measure, pairs: list[tuple[str, np.ndarray, np.ndarray]]
) -> dict[str, bytes]:
    """Each key's measure. A drawing's pairs come together, and it is traced once."""
    unique = {drawing.tobytes(): drawing for _, drawing, _ in pairs}
    outlines = {name: trace(drawing) for name, drawing in unique.items()}
    return {key: measure(outlines[x.tobytes()], find_logo(logo)) for key, x, logo in pairs}


def _pack_faults(drawing: Outline, logo: Logo) -> bytes:
    return find_faults(drawing, logo).pack()


def _pack_misfit(drawing: Outline, logo: Logo) -> bytes:
    return struct.pack("d", misfit(drawing, logo))
