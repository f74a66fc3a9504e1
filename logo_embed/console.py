"""Progress bars, on standard error."""

import sys
from collections.abc import Collection
from typing import Any

from tqdm import tqdm


class _Bar(tqdm):
    monitor_interval = 0  # Otherwise tqdm leaves a thread behind in the caller's process.


def progress_bar(
    task: str | None, work: int | Collection[Any], *, delay: float = 0, done: int = 0
) -> Any:
    """A bar with the time left, to update so many times or to loop over.

    It shows after `delay` seconds, and seldom redraws in a log. With no task, it never shows.
    """
    return _Bar(
        range(work) if isinstance(work, int) else work,
        desc=task,
        delay=delay,
        initial=done,
        disable=task is None,
        mininterval=0.2 if sys.stderr.isatty() else 5,
        bar_format="{desc} {percentage:3.0f}% |{bar:24}| {remaining} left{postfix}",
    )
