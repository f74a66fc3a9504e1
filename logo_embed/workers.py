"""Pools that share array work among the cores."""

import signal
import warnings
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, Executor, ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
from threadpoolctl import threadpool_limits

from logo_embed.errors import LogoEmbedError
from logo_embed.process import SharedSetting, count_cores

_MOST_WORKERS = 8
_IDLE_SECONDS = 60  # After which a worker whose parent was killed ends itself.


def count_workers(jobs: int) -> int:
    # Counting the cores takes a tenth of the time of a search for one picture.
    return min(jobs, count_cores(), _MOST_WORKERS) if jobs > 1 else 1


def _prepare_arrays() -> threadpool_limits:
    # Once it has freed a block this large, glibc's allocator keeps smaller ones for reuse. Until
    # then, every temporary array is fresh pages, which takes as long as the arithmetic.
    np.empty(30_000_000, "uint8")
    # The matrix library's own threads spin while they wait for each other, and round differently.
    return threadpool_limits(1, "blas")


# For work on arrays that must not stall while another program has one of the cores.
ONE_THREAD = SharedSetting(_prepare_arrays)


@contextmanager
def start_workers(jobs: int, *, processes: bool) -> Iterator[Executor]:
    """Threads start at once, but wait on Python's lock. Processes take 0.3 s, and then don't."""
    count = count_workers(jobs)
    pool: Executor = ThreadPoolExecutor(count)
    if processes and count > 1:
        # Unlike the standard library's, these neither fork TensorFlow nor run a script again.
        from loky import ProcessPoolExecutor

        pool = ProcessPoolExecutor(count, timeout=_IDLE_SECONDS, initializer=_prepare_process)
    try:
        with ONE_THREAD, pool:
            yield pool
    except BrokenExecutor as error:
        raise LogoEmbedError(
            "A process that was reading pictures was stopped, most likely for lack of memory."
        ) from error


def _prepare_process() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent answers Ctrl-C.
    warnings.filterwarnings("ignore", module=r"PIL\.")  # As the command does.
    _prepare_arrays()
