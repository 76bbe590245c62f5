"""The errors that users see. They live in the lowest layer so that every other can raise them."""

from collections.abc import Iterable

from liftdb.sql.secrets import hide_passwords


class InputError(Exception):
    """Something the user can put right. The message says what was wrong, what is there, and what to do."""

    def __init__(self, message: str) -> None:
        super().__init__(hide_passwords(message))


class InternalError(RuntimeError):
    """A fault in liftdb's own SQL, which the user cannot put right."""


def listing(values: Iterable[object], most: int = 8) -> str:
    """Return values as a short quoted list for a message."""
    shown = [repr(str(value)) for value in values]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most} more" if len(shown) > most else "") or "none"
