"""The stretch of time that scores are for, and that a check is filed under."""

from __future__ import annotations

import datetime
import logging
import re
from dataclasses import dataclass

from liftdb.sql import InputError

log = logging.getLogger(__name__)
DAY = datetime.timedelta(days=1)
MONTHS_IN = {"month": 1, "quarter": 3}
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
IN_A_YEAR = {"week": 52, "month": 12, "quarter": 4}
YEARS = range(1700, 2251)  # With room for a list's days, these are what a pandas timestamp can hold.
QUARTER = re.compile(r"(\d{4})[- ]?Q([1-4])", re.IGNORECASE)
MONTH_OR_DAY = re.compile(r"(\d{4})-(\d\d?)(?:-(\d\d?)(?:[ T].*)?)?")


def parse_day(text: object, option: str) -> datetime.date:
    """Read a day such as 2025-06-03. A month (2025-06) or a quarter (2025-Q2) stands for its first day."""
    if (day := _read_day(text, option)).year not in YEARS:
        raise InputError(f"{option} takes a date in the years {YEARS[0]} to {YEARS[-1]}, not {text!r}.")
    return day


def _read_day(text: object, option: str) -> datetime.date:
    try:
        if found := MONTH_OR_DAY.fullmatch(str(text).strip()):
            return datetime.date(int(found[1]), int(found[2]), int(found[3] or 1))
        if found := QUARTER.fullmatch(str(text).strip()):
            return datetime.date(int(found[1]), 3 * int(found[2]) - 2, 1)
        return datetime.date.fromisoformat(str(text).strip())
    except ValueError:
        raise InputError(f"{option} takes a date like 2025-06-03, or a month like 2025-06, not {text!r}.") from None


@dataclass(frozen=True, order=True)
class Period:
    """A week from any weekday, a calendar month or a calendar quarter."""

    first_day: datetime.date
    every: str = "month"

    @classmethod
    def holding(cls, day: datetime.date, every: str = "month", week_start: str = WEEKDAYS[0]) -> Period:
        if every == "week":
            return cls(day - (day.weekday() - WEEKDAYS.index(week_start)) % 7 * DAY, every)
        return cls(datetime.date(day.year, day.month - (day.month - 1) % MONTHS_IN[every], 1), every)

    @classmethod
    def parse(cls, text: object, option: str, every: str = "month", week_start: str = WEEKDAYS[0]) -> Period:
        """Return the period that holds the day given as `option`."""
        period = cls.holding(day := parse_day(text, option), every, week_start)
        if day != period.first_day and option != "--period":  # That one is documented as any day in the period.
            log.warning("%s %s is taken to mean %s, the whole %s that holds that day.", option, text, period, every)
        return period

    @classmethod
    def parse_all(cls, text: object, option: str, every: str, week_start: str) -> list[Period]:
        """Return the period that holds a day, or all of those that overlap a month or a quarter."""
        written = str(text).strip()
        is_month = (found := MONTH_OR_DAY.fullmatch(written)) and not found[3]
        if not is_month and not QUARTER.fullmatch(written):
            return [cls.parse(text, option, every, week_start)]
        named = cls.holding(parse_day(text, option), "month" if is_month else "quarter")
        first = cls.holding(named.first_day, every, week_start)
        return first.through(first.on(named.last_day))

    def on(self, day: datetime.date) -> Period:
        """Return the period of the same calendar that holds a day."""
        return Period.holding(day, self.every, WEEKDAYS[self.first_day.weekday()])

    def shift(self, periods: int) -> Period:
        if self.every == "week":
            return Period(self.first_day + 7 * periods * DAY, self.every)
        year, month = divmod(self.first_day.year * 12 + self.first_day.month - 1 + periods * MONTHS_IN[self.every], 12)
        return Period(datetime.date(year, month + 1, 1), self.every)

    @property
    def next(self) -> Period:
        return self.shift(1)

    @property
    def previous(self) -> Period:
        return self.shift(-1)

    @property
    def year_before(self) -> Period:
        return self.shift(-IN_A_YEAR[self.every])

    @property
    def last_day(self) -> datetime.date:
        return self.next.first_day - DAY

    @property
    def days(self) -> int:
        return (self.next.first_day - self.first_day).days

    def through(self, last: Period) -> list[Period]:
        """Return every period from this one to `last`."""
        periods, period = [], self
        while period <= last:
            periods.append(period)
            period = period.next
        return periods

    @property
    def label(self) -> str:
        """The short form, which `parse` reads back."""
        if self.every == "quarter":
            return f"{self.first_day.year}-Q{self.first_day.month // 3 + 1}"
        return self.first_day.isoformat() if self.every == "week" else self.first_day.isoformat()[:7]

    @property
    def title(self) -> str:
        """The name with which to start a sentence."""
        return str(self).replace("the", "The")

    def __str__(self) -> str:
        return f"the week of {self.label}" if self.every == "week" else self.label
