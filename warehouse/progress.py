"""Show how far a long piece of work has come."""

import contextlib
import itertools
import logging
import sys
from collections.abc import Callable, Iterator

log = logging.getLogger(__name__)


@contextlib.contextmanager
def progress(steps: int) -> Iterator[Callable[[str], None]]:
    """Yield a function to call, with a few words, as each of the steps begins.

    The line shows only on a terminal, and only if liftdb logs what it does, as a command has it do. It leaves no trace.
    """
    if not (log.isEnabledFor(logging.INFO) and sys.stderr.isatty()):
        yield lambda doing: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    columns = BarColumn(20), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
    console = Console(stderr=True, soft_wrap=True)
    with Progress(*columns, console=console, transient=True, redirect_stdout=False, refresh_per_second=2) as line:
        task, done = line.add_task("", total=steps), itertools.count()
        yield lambda doing: line.update(task, description=doing, completed=next(done), refresh=True)
