"""Ctrl-C and SIGTERM: tell them from failures, and hold them back while two things must change together."""

import contextlib
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from types import FrameType
from typing import Any

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


@contextlib.contextmanager
def handled_by(
    handler: Callable[[int, FrameType | None], None], wanted: Iterable[int] = STOP_SIGNALS
) -> Iterator[None]:
    """Give the signals to a handler for a block. One that is ignored, as in a background job, stays so."""
    is_main = threading.current_thread() is threading.main_thread()  # No other may set handlers, or is sent signals.
    numbers = [number for number in wanted if is_main and signal.getsignal(number) not in (signal.SIG_IGN, None)]
    before = {number: signal.signal(number, handler) for number in numbers}
    try:
        yield
    finally:
        for number, previous in before.items():
            signal.signal(number, previous)


@contextlib.contextmanager
def interrupting(interrupt: Callable[[], None]) -> Iterator[None]:
    """Pass a signal on to DuckDB, which otherwise lets its threads finish their tasks before it stops."""
    handlers = {number: signal.getsignal(number) for number in STOP_SIGNALS}
    in_python: dict[int, Any] = {number: handler for number, handler in handlers.items() if callable(handler)}

    def stop(number: int, frame: FrameType | None) -> None:
        interrupt()
        in_python[number](number, frame)

    with handled_by(stop, in_python):
        yield


@contextlib.contextmanager
def uninterrupted() -> Iterator[None]:
    """Finish a block before acting on a signal."""
    held: list[int] = []
    try:
        with handled_by(lambda number, _: held.append(number)):
            yield
    finally:
        if held:
            signal.raise_signal(held[0])


def is_a_stop(error: BaseException | None) -> bool:
    """Return whether an error is a stop, which DuckDB and the UDFs report as errors of their own."""
    if error is None:
        return False
    says_so = isinstance(error, KeyboardInterrupt) or "KeyboardInterrupt" in str(error)
    return says_so or str(error) == "Query interrupted" or is_a_stop(error.__cause__ or error.__context__)
