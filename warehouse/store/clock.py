"""The time, as the file stores it."""

import datetime


def now() -> datetime.datetime:
    """Return the time in UTC, with no zone attached."""
    return datetime.datetime.now(datetime.UTC).replace(tzinfo=None)


def today() -> datetime.date:
    return now().date()
