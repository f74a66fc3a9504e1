"""Put off Ctrl-C, and a scheduler's SIGTERM, until a step has ended and can be kept."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

_USUAL: dict[int, Any] = {signal.SIGINT: signal.default_int_handler, signal.SIGTERM: signal.SIG_DFL}


@contextmanager
def postponing_stops() -> Iterator[list[int]]:
    """Gives a list that a signal is added to. It takes effect on leaving, or if it comes again.

    A program's own handlers are left alone.
    """
    received: list[int] = []

    def receive(number: int, _: object) -> None:
        if received:
            raise _as_exception(number)
        received.append(number)

    main = threading.current_thread() is threading.main_thread()
    taken = [number for number in _USUAL if main and signal.getsignal(number) == _USUAL[number]]
    try:
        for number in taken:
            signal.signal(number, receive)
        yield received
    finally:
        for number in taken:
            signal.signal(number, _USUAL[number])
    if received:
        raise _as_exception(received[0])


def _as_exception(number: int) -> BaseException:
    return KeyboardInterrupt() if number == signal.SIGINT else SystemExit(128 + number)
