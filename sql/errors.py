"""The error that users see. It lives in the lowest layer so that every other can raise it."""

from collections.abc import Iterable


class InputError(Exception):
    """Something the user can put right. The message says what was wrong, what is there, and what to do."""


def listing(values: Iterable[object], most: int = 8) -> str:
    """Return values as a short quoted list for a message."""
    shown = [repr(str(value)) for value in values]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most} more" if len(shown) > most else "") or "none"
