"""Put off Ctrl-C, and a scheduler's SIGTERM, until a step has ended and can be kept."""

import signal
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

_USUAL: dict[int, Any] = {signal.SIGINT: signal.default_int_handler, signal.SIGTERM: signal.SIG_DFL}


@contextmanager
def postponing_stops() -> Iterator[list[int]]:
    """Gives a list that a signal is added to. It takes effect on leaving, or if it comes again."""
    received: list[int] = []

    def receive(number: int, _: object) -> None:
        if received:
            raise _as_exception(number)
        received.append(number)

    with _handling(list(_USUAL), receive):
        yield received
    if received:
        raise _as_exception(received[0])


def stopping_at_once() -> AbstractContextManager[None]:
    """Let Ctrl-C end the process while C++ code waits, which Python's own handler cannot."""
    return _handling([signal.SIGINT], signal.SIG_DFL)


@contextmanager
def _handling(numbers: list[int], handler: Any) -> Iterator[None]:
    """A program's own handlers are left alone, and only the main thread may set any."""
    main = threading.current_thread() is threading.main_thread()
    taken = [number for number in numbers if main and signal.getsignal(number) == _USUAL[number]]
    try:
        for number in taken:
            signal.signal(number, handler)
        yield
    finally:
        for number in taken:
            signal.signal(number, _USUAL[number])


def _as_exception(number: int) -> BaseException:
    return KeyboardInterrupt() if number == signal.SIGINT else SystemExit(128 + number)
