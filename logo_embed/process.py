"""The settings that belong to a whole process, which is the caller's and may have other threads."""

import gc
import logging
import os
import platform
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from functools import cache


class SharedSetting:
    """A context that threads share: the first to enter changes a setting, and the last restores it.

    If each restored what it had found, two that overlapped would leave the change for good.
    """

    def __init__(self, change: Callable[[], AbstractContextManager[object]]) -> None:
        self._change, self._restore = change, ExitStack()
        self._lock, self._users = threading.Lock(), 0

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._restore.enter_context(self._change())
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._restore.close()


@contextmanager
def muted() -> Iterator[None]:
    """Discard what C++ code writes to standard error. No setting silences all of it.

    Beside another thread it does nothing, since that thread's messages would be lost too.
    """
    with ExitStack() as restore:
        if threading.active_count() == 1:
            sys.stderr.flush()
            original = os.dup(2)
            restore.callback(os.close, original)
            restore.callback(os.dup2, original, 2)
            restore.callback(sys.stderr.flush)
            with open(os.devnull, "wb") as void:  # noqa: PTH123
                os.dup2(void.fileno(), 2)
        yield


@SharedSetting
@contextmanager
def quick_switching() -> Iterator[None]:
    """Let a thread that waits for the disk or the network go on soon after, beside a busy one.

    At Python's default of 5 ms a turn, one request waits through dozens of turns.
    """
    before = sys.getswitchinterval()
    sys.setswitchinterval(0.0005)
    try:
        yield
    finally:
        sys.setswitchinterval(before)


@SharedSetting
@contextmanager
def keeping_garbage() -> Iterator[None]:
    """A large study's rows hold no cycles, but searching them for some slows the start."""
    with ExitStack() as restore:
        if gc.isenabled():
            gc.disable()
            restore.callback(gc.enable)
        yield


_OPEN_FILES = 2048  # Enough for the connections of both pages, and all else.


@SharedSetting
@contextmanager
def more_open_files() -> Iterator[None]:
    """Each connection counts as an open file, of which macOS allows 256 until it is asked."""
    with ExitStack() as restore:
        if sys.platform != "win32":
            import resource

            soft, hard = before = resource.getrlimit(resource.RLIMIT_NOFILE)
            if 0 <= soft < _OPEN_FILES:
                wanted = hard if 0 <= hard < _OPEN_FILES else _OPEN_FILES
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
                restore.callback(resource.setrlimit, resource.RLIMIT_NOFILE, before)
        yield


@cache
def count_cores() -> int:
    """The cores that this process may use, which in a container are fewer than the machine's."""
    import loky

    return loky.cpu_count()


_STARTING = threading.Lock()
_ONEDNN = "TF_ENABLE_ONEDNN_OPTS"


def start_tensorflow() -> None:
    """Import TensorFlow and Keras quietly. Set TF_CPP_MIN_LOG_LEVEL to see TensorFlow's logs."""
    with _STARTING, ExitStack() as restore:
        if quiet := "TF_CPP_MIN_LOG_LEVEL" not in os.environ:
            restore.enter_context(_environment("TF_CPP_MIN_LOG_LEVEL", "3"))
            restore.enter_context(muted())
        restore.enter_context(_environment("KERAS_BACKEND", "tensorflow"))
        # By itself it uses oneDNN only with AVX-512, though with AVX2 it trains twice as fast too.
        if platform.machine() in ("x86_64", "AMD64") and _ONEDNN not in os.environ:
            restore.enter_context(_environment(_ONEDNN, "1"))
        import keras  # noqa: F401
        import tensorflow as tf

        if quiet:
            # It warns of retracing, which is meant for loops that build one function by mistake.
            tf.get_logger().setLevel("ERROR")
        # It would take every core of the machine, whatever our share, and all of a GPU's memory.
        # A program that has set up or used TensorFlow itself keeps what it chose.
        with suppress(RuntimeError, ValueError):
            threads = tf.config.threading.get_intra_op_parallelism_threads()
            if not threads and count_cores() < (os.cpu_count() or 1):
                tf.config.threading.set_intra_op_parallelism_threads(count_cores())
            for gpu in tf.config.list_physical_devices("GPU"):
                tf.config.experimental.set_memory_growth(gpu, True)


@contextmanager
def _environment(name: str, value: str) -> Iterator[None]:
    before = os.environ.get(name)
    os.environ[name] = value
    try:
        yield
    finally:
        if before is None:
            del os.environ[name]
        else:
            os.environ[name] = before


@contextmanager
def sparing_root_logger() -> Iterator[None]:
    """Keep TensorFlow's absl from calling `logging.basicConfig`, which works only once."""
    placeholder = logging.NullHandler()
    logging.root.addHandler(placeholder)
    try:
        yield
    finally:
        logging.root.removeHandler(placeholder)
