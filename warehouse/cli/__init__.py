"""The `liftdb` command: a thin layer that parses arguments, calls the API method of the same name, and prints."""

import logging
import sys

from liftdb import InputError
from liftdb.cli import campaigns, demo, load, report, scores, sql, uplift  # noqa: F401  (They add their commands.)
from liftdb.cli.app import app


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
