"""Progress, on standard error: a bar where one can be redrawn, and plain lines in a log."""

import sys
from collections.abc import Collection
from typing import Any, ClassVar

from tqdm import tqdm

_SECONDS_A_LINE = 20


class _Bar(tqdm):
    monitor_interval = 0  # Otherwise tqdm leaves a thread behind in the caller's process.


class _Lines(_Bar):
    # Seconds of work since the last line. All share it, as many short tasks make a long wait.
    _unreported: ClassVar[float] = 0

    def update(self, n: float = 1) -> None:
        before = self.last_print_t
        if super().update(n):
            _Lines._unreported += self.last_print_t - before
            if _Lines._unreported >= _SECONDS_A_LINE:
                _Lines._unreported = 0
                print(self, file=self.fp, flush=True)

    def display(self, *_: object, **__: object) -> None:
        """Nothing is drawn, so nothing is redrawn."""

    clear = display


def progress_bar(
    task: str | None, work: int | Collection[Any], *, delay: float = 0, done: int = 0
) -> Any:
    """A bar with the time left, to update so many times or to loop over.

    It shows after `delay` seconds, and in a log as a line now and then. With no task, never.
    """
    steps = range(work) if isinstance(work, int) else work
    common = {"desc": task, "delay": delay, "initial": done, "mininterval": 0.2}
    # A notebook is no terminal, but it redraws a line as one does.
    if not task or sys.stderr.isatty() or type(sys.stderr).__module__.startswith("ipykernel."):
        form = "{desc} {percentage:3.0f}% |{bar:24}| {remaining} left{postfix}"
        return _Bar(steps, **common, bar_format=form, disable=not task)
    form = "{desc} {percentage:.0f}%, {remaining} left{postfix}"
    return _Lines(steps, **common, bar_format=form, leave=False, miniters=1, smoothing=0)
