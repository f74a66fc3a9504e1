"""Share array work among the cores, and get its results in order."""

import os
import signal
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from typing import TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

from logo_embed.errors import LogoEmbedError

_Job = TypeVar("_Job")
_Result = TypeVar("_Result")

CORES = min(os.cpu_count() or 1, 8)
_AHEAD = 16 * CORES  # Enough jobs to go on with while the caller works on earlier results.
_IDLE_SECONDS = 60  # After which a worker whose parent was killed ends itself.


def map_on_cores(
    work: Callable[[_Job], _Result], jobs: Iterable[_Job], *, processes: bool
) -> Generator[_Result, None, None]:
    """Threads start at once, but wait on Python's lock. Processes take 0.3 s, and then don't."""
    waiting: deque[Future[_Result]] = deque()
    with _prepare_arrays(), _start(processes=processes and CORES > 1) as pool:
        try:
            for job in jobs:
                waiting.append(pool.submit(work, job))
                if len(waiting) > _AHEAD:
                    yield waiting.popleft().result()
            while waiting:
                yield waiting.popleft().result()
        except BrokenExecutor as error:
            raise LogoEmbedError(
                "A process that was reading pictures was stopped, most likely for lack of memory."
            ) from error
        finally:
            for future in waiting:
                future.cancel()


def _start(*, processes: bool) -> Executor:
    if not processes:
        return ThreadPoolExecutor(CORES)
    # Unlike the standard library's, these neither fork TensorFlow nor run the user's script again.
    from loky import ProcessPoolExecutor

    return ProcessPoolExecutor(CORES, timeout=_IDLE_SECONDS, initializer=_prepare_process)


def _prepare_process() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent answers Ctrl-C.
    _prepare_arrays()


def _prepare_arrays() -> threadpool_limits:
    # Once it has freed a block this large, glibc's allocator keeps smaller ones for reuse. Until
    # then, every temporary array is fresh pages, which takes as long as the arithmetic.
    np.empty(30_000_000, "uint8")
    # The matrix library's own threads would only compete with the workers.
    return threadpool_limits(1, "blas")
