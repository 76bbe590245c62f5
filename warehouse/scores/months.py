"""Which months the data holds, and which of them the user has excluded."""

import datetime
import re
from dataclasses import dataclass

from liftdb.sql import InputError
from liftdb.store.session import Session

Month = datetime.date  # Always the first day.


@dataclass(frozen=True)
class Feed:
    """One month of the user's data."""

    volume: int
    first_day: datetime.date
    last_day: datetime.date
    is_complete: bool


def parse_month(text: object) -> Month:
    if (found := re.fullmatch(r"(\d{4})-(\d\d?)(-\d\d.*)?", str(text).strip())) and 1 <= int(found[2]) <= 12:
        return Month(max(int(found[1]), 1), int(found[2]), 1)
    raise InputError(f"A month is written like 2025-06, not {text!r}.")


def shift(month: Month, by: int) -> Month:
    year, index = divmod(month.year * 12 + month.month - 1 + by, 12)
    return Month(year, index + 1, 1)


def excluded_months(session: Session) -> set[Month]:
    return set(map(parse_month, session.setting("excluded_months") or []))
