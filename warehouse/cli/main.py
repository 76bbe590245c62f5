"""Run a command, with its progress and its errors on standard error."""

import contextlib
import gc
import io
import logging
import os
import signal
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import redirect_stderr, redirect_stdout
from typing import Any, TextIO

from liftdb.cli import control, customers, demo, lists, load, report, scores, sql, uplift  # noqa: F401  (For their commands.)
from liftdb.cli.app import app
from liftdb.sql import InputError
from liftdb.sql.secrets import hide_passwords
from liftdb.store import signals

SIGNAL_EXIT = 128  # Plus the signal's number, as in a shell: 130 for Ctrl-C, 143 for SIGTERM.
OBJECTS_BETWEEN_COLLECTIONS = 100_000  # Imports make many and free none. Searching them is a tenth of a quick command.
SECONDS_TO_CLEAN_UP = 2  # A second signal within this time is the same request, and must not cut the cleaning short.


class _Printed:
    """A stream for people to read. If nobody does any more, the work goes on."""

    def __init__(self, stream: TextIO, censor: Callable[[str], str] = lambda text: text) -> None:
        self._stream, self._censor = stream, censor

    def write(self, text: str) -> int:
        try:
            self._stream.write(self._censor(text))
            self._stream.flush()
        except BrokenPipeError:
            _discard(self._stream)
        return len(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


class _Progress(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print(("Warning: " if record.levelno >= logging.WARNING else "") + record.getMessage(), file=sys.stderr)


def main(arguments: list[str] | None = None) -> None:
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    os.environ.setdefault("OMP_WAIT_POLICY", "passive")  # On a busy machine, threads that spin make training crawl.
    log = logging.getLogger("liftdb")
    log.handlers = [_Progress()]
    log.setLevel(logging.INFO)
    if isinstance(sys.stdout, io.TextIOWrapper):  # A Windows console may lack a letter, as standard error allows for.
        sys.stdout.reconfigure(errors="backslashreplace")
    results: Any = _Printed(sys.stdout)
    messages: Any = _Printed(sys.stderr, hide_passwords)
    with redirect_stdout(results), redirect_stderr(messages), _stoppable(), warnings.catch_warnings():
        if not sys.warnoptions:  # What a dependency plans to change is for liftdb's developers.
            warnings.simplefilter("ignore", FutureWarning)
        try:
            app(arguments, prog_name="liftdb")
        except (InputError, OSError) as error:
            if not signals.is_a_stop(error):
                print(f"Error: {error}", file=sys.stderr)
            sys.exit(1)


@contextlib.contextmanager
def _stoppable() -> Iterator[None]:
    """End in one line and the signal's code, whatever error the interrupted library made of it."""
    received: list[tuple[int, float]] = []

    def stop(number: int, _: object) -> None:
        if not received or time.monotonic() - received[-1][1] > SECONDS_TO_CLEAN_UP:
            received.append((number, time.monotonic()))
            raise KeyboardInterrupt

    try:
        with signals.handled_by(stop):
            yield
    finally:
        if received:
            number = received[0][0]
            print(f"Stopped by {signal.Signals(number).name}. Unfinished work was discarded.", file=sys.stderr)
            sys.exit(SIGNAL_EXIT + number)


def _discard(stream: TextIO) -> None:
    """Point a closed stream at nothing, or Python's last flush of it would fail and change the exit code."""
    with contextlib.suppress(OSError), open(os.devnull, "w") as nothing:  # noqa: PTH123
        os.dup2(nothing.fileno(), stream.fileno())
