"""What goes to standard error: our progress bars, and not the native libraries' chatter."""

import os
import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any

from tqdm import tqdm


def progress_bar(
    task: str | None, work: int | Collection[Any], *, delay: float = 0, done: int = 0
) -> Any:
    """A bar with the time left, to update so many times or to loop over.

    It shows after `delay` seconds, and seldom redraws in a log. With no task, it never shows.
    """
    return tqdm(
        range(work) if isinstance(work, int) else work,
        desc=task,
        delay=delay,
        initial=done,
        disable=task is None,
        mininterval=0.2 if sys.stderr.isatty() else 5,
        bar_format="{desc} {percentage:3.0f}% |{bar:24}| {remaining} left{postfix}",
    )


@contextmanager
def muted() -> Iterator[None]:
    """Discard what C++ code writes to standard error. No setting silences all of it."""
    sys.stderr.flush()
    original = os.dup(2)
    try:
        with open(os.devnull, "wb") as void:  # noqa: PTH123
            os.dup2(void.fileno(), 2)
        yield
    finally:
        sys.stderr.flush()
        os.dup2(original, 2)
        os.close(original)


def start_tensorflow() -> None:
    """Import TensorFlow quietly, as Keras's backend. Set TF_CPP_MIN_LOG_LEVEL for its logs."""
    os.environ["KERAS_BACKEND"] = "tensorflow"
    if "TF_CPP_MIN_LOG_LEVEL" not in os.environ:
        os.environ["TF_CPP_MIN_LOG_LEVEL"] = "3"
        with muted():
            import tensorflow as tf

            tf.config.list_physical_devices()
        # Its warnings about retracing are meant for loops that build the same function by mistake.
        tf.get_logger().setLevel("ERROR")
