"""Run a command, with its progress and its errors on standard error."""

import logging
import sys

from liftdb.cli import campaigns, demo, load, report, scores, sql, uplift  # noqa: F401  (They add their commands.)
from liftdb.cli.app import app
from liftdb.sql import InputError


class _Progress(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print(("Warning: " if record.levelno >= logging.WARNING else "") + record.getMessage(), file=sys.stderr)


def main(arguments: list[str] | None = None) -> None:
    log = logging.getLogger("liftdb")
    log.handlers = [_Progress()]
    log.setLevel(logging.INFO)
    try:
        app(arguments, prog_name="liftdb")
    except (InputError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(1)
