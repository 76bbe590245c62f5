"""Which days and periods of the purchases are whole. A day that has not ended never is."""

import datetime
import logging
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from liftdb.sql import listing
from liftdb.store.clock import today
from liftdb.store.relations import Relation
from liftdb.store.session import Session
from liftdb.terms.periods import DAY, WEEKDAYS, Period

log = logging.getLogger(__name__)
FEWEST_EXPECTED = 50  # Where fewer purchases or buyers than this were expected, their absence may be chance.
LONGEST_HOLIDAY = 14  # Days.


@dataclass(frozen=True)
class Feed:
    """One period of the user's data."""

    volume: int
    first_day: datetime.date
    last_day: datetime.date
    is_whole: bool
    stamp: int | None = None  # It changes with any of the period's rows, where the source can tell.


@dataclass(frozen=True)
class Span:
    """Some days in a row."""

    first_day: datetime.date
    days: int

    @property
    def last_day(self) -> datetime.date:
        return self.first_day + (self.days - 1) * DAY

    def meets(self, other: "Span | Period") -> bool:
        return self.first_day <= other.last_day and other.first_day <= self.last_day


class Calendar:
    def __init__(self, session: Session, days: Relation, every: str, week_start: str) -> None:
        """`days` are those of `Sales`."""
        self.session, self.every, self.week_start, self._every_day = session, every, week_start, days
        self._months = dict(session.rows("purchases/calendar.months", days=days, today=today()))
        strays = [month for month, is_stray in self._months.items() if is_stray]
        self.days = session.view("purchases/calendar.history", days=days, today=today(), stray_months=strays)
        periods = {"every": every, "days_after_monday": WEEKDAYS.index(week_start)}
        rows = session.rows("purchases/calendar.periods", days=self.days, every_day=days, setup=periods, today=today())
        self.feeds = {Period(first_day, every): Feed(*feed) for first_day, *feed in rows}  # Oldest first.

    @property
    def first_day(self) -> datetime.date:
        return self.feeds[min(self.feeds)].first_day

    @property
    def last_day(self) -> datetime.date:
        return self.feeds[max(self.feeds)].last_day

    @cached_property
    def last_whole_day(self) -> datetime.date:
        found = self.session.value("purchases/calendar.last_whole_day", days=self.days)
        return min(found or self.first_day - DAY, today() - DAY)

    def periods_of(self, span: Span) -> list[Period]:
        first = Period.holding(span.first_day, self.every, self.week_start)
        return first.through(first.on(span.last_day))

    def covers(self, span: Span) -> bool:
        """Return whether the purchases hold all of these days."""
        periods = self.periods_of(span)
        if not all(period in self.feeds for period in periods) or self.first_day > span.first_day:
            return False
        return all(self.feeds[period].is_whole for period in periods) or span.last_day <= self.last_whole_day

    def stamp(self, span: Span) -> int:
        """Return a number that changes with any sale of these days, unless that sale is erased, and with any merge."""
        return self.session.value("purchases/calendar.stamp", days=self._every_day, span=span) + self._merges

    def is_only_merged(self, stamp: int, earlier: int | None) -> bool:
        """Return whether the sales are as they were at an earlier stamp of the same days, but for merges."""
        return earlier is not None and 0 < stamp - earlier <= self._merges

    @property
    def _merges(self) -> int:
        return self.session.setting("map_changes") or 0

    def volumes(self) -> dict[Period, int]:
        """Return the purchases of the periods that another can be compared with. The first may start late."""
        return {period: feed.volume for period, feed in list(self.feeds.items())[1:]}

    @cached_property
    def unusual_gaps(self) -> list[Span]:
        """The runs of days that would have had many purchases, in a shop that was never so long without one."""
        found = self.session.rows("purchases/calendar.unusual_gaps", days=self.days, many=FEWEST_EXPECTED)
        return [Span(*gap) for gap in found]

    @property
    def holes(self) -> list[Span]:
        """Those of the unusual gaps that are too long for a holiday, or that leave a whole period empty."""
        return [gap for gap in self.unusual_gaps if gap.days > LONGEST_HOLIDAY or self.empty_periods(gap)]

    def empty_periods(self, span: Span) -> list[Period]:
        return [period for period in self.periods_of(span) if period not in self.feeds]

    def longest_gap(self, span: Span) -> Span:
        """Return the longest run of these days with no purchase."""
        [found] = self.session.rows("purchases/calendar.longest_gap", days=self.days, span=span)
        return Span(*found)

    def describe(self, name: str) -> None:
        """Say which of the table's rows are no history, and which periods have no rows."""
        [(coming, until)] = self.session.rows("purchases/calendar.coming", days=self._every_day, today=today())
        if coming:
            log.warning(
                "%s rows of %s are dated after today, up to %s. Each counts as a purchase only once its day has come.",
                f"{coming:,}", name, until,
            )  # fmt: skip
        if strays := [Period(month) for month, is_stray in self._months.items() if is_stray]:
            log.warning(
                "A few purchases are dated %s, apart from all the rest. Are those dates mistyped?", listing(strays)
            )
        months = [Period(month) for month, is_stray in self._months.items() if not is_stray]
        warn_of_gaps(name, months if self.every == "quarter" else self.feeds)  # A missing month hides in a quarter.


def warn_of_gaps(name: str, periods: Collection[Period]) -> None:
    if missing := [period for period in min(periods).through(max(periods)) if period not in periods]:
        log.warning(
            "%s has no rows for %s, although it has rows before and after. If you have those rows, load them. "
            "Without them, customers look less active than they were.", name, listing(missing)
        )  # fmt: skip
