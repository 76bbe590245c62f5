"""The stretch of time that scores are for, and that a check is filed under."""

from __future__ import annotations

import datetime
import re
from dataclasses import dataclass

from liftdb.sql import InputError

DAY = datetime.timedelta(days=1)
MONTH_OR_DAY = re.compile(r"(\d{4})-(\d\d?)(?:-(\d\d?)(?:[ T].*)?)?")


def parse_day(text: object, option: str) -> datetime.date:
    """Read a day such as 2025-06-03. A month such as 2025-06 stands for its first day."""
    try:
        if found := MONTH_OR_DAY.fullmatch(str(text).strip()):
            return datetime.date(int(found[1]), int(found[2]), int(found[3] or 1))
        return datetime.date.fromisoformat(str(text).strip())
    except ValueError:
        raise InputError(f"{option} takes a date like 2025-06-03, or a month like 2025-06, not {text!r}.") from None


def today() -> datetime.date:
    return datetime.datetime.now(datetime.UTC).date()


@dataclass(frozen=True, order=True)
class Period:
    """A calendar month."""

    first_day: datetime.date

    @classmethod
    def holding(cls, day: datetime.date) -> Period:
        return cls(day.replace(day=1))

    @classmethod
    def parse(cls, text: object, option: str) -> Period:
        """Return the period that holds the day given as `option`."""
        return cls.holding(parse_day(text, option))

    def shift(self, periods: int) -> Period:
        year, month = divmod(self.first_day.year * 12 + self.first_day.month - 1 + periods, 12)
        return Period(datetime.date(year, month + 1, 1))

    @property
    def next(self) -> Period:
        return self.shift(1)

    @property
    def previous(self) -> Period:
        return self.shift(-1)

    @property
    def year_before(self) -> Period:
        return self.shift(-12)

    @property
    def last_day(self) -> datetime.date:
        return self.next.first_day - DAY

    def through(self, last: Period) -> list[Period]:
        """Return every period from this one to `last`."""
        periods, period = [], self
        while period <= last:
            periods.append(period)
            period = period.next
        return periods

    def __str__(self) -> str:
        return f"{self.first_day:%Y-%m}"
