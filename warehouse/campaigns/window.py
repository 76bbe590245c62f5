"""The days in which a list's purchases count."""

import datetime
import logging
from dataclasses import dataclass

from liftdb.purchases.calendar import Span
from liftdb.sql import InputError
from liftdb.store.score_sets import ScoreSet
from liftdb.terms.periods import Period, parse_day
from liftdb.terms.setup import has_purchases

log = logging.getLogger(__name__)
MOST_DAYS = 366


@dataclass(frozen=True)
class Window(Span):
    """From the day of the send or, for a list that was made outside its period with no such day, that period."""

    is_dated: bool

    @classmethod
    def of(cls, period: Period) -> "Window":
        return cls(period.first_day, period.days, is_dated=False)

    def overlaps(self, first_day: datetime.date, last_day: datetime.date) -> bool:
        return self.first_day <= last_day and first_day <= self.last_day

    def moved(
        self, score_set: ScoreSet | None, period: Period, sent: object, days: int | None, *, is_recorded: bool
    ) -> "Window":
        """Return the window with --sent and --days, where they are given, for a list of this set and period.

        A recorded mailing has its date even where no purchases can measure it.
        """
        if sent is None and days is None:
            return self
        if not is_recorded and not (score_set and has_purchases(score_set)):
            raise InputError("--sent and --days count purchases by day, so they need a score set of --transactions.")
        if sent is None and not self.is_dated:
            raise InputError("--days counts from the day of the send. Give that with --sent.")
        if days is not None and not 1 <= days <= MOST_DAYS:
            raise InputError(f"--days must be from 1 to {MOST_DAYS}, not {days}.")
        day = self.first_day if sent is None else parse_day(sent, "--sent")
        if day < period.first_day:
            raise InputError(
                f"--sent {day} is before {period}, which the scores are for. Those scores already use the purchases "
                f"after that day, which would bias the result. Give {period.first_day} or later."
            )
        if day > period.last_day:
            log.warning(
                "The send on %s is after %s, which the scores are for. So the scores, and the list's forecast, may "
                "be out of date by then.",
                day,
                period,
            )
        return Window(day, days or self.days, is_dated=True)
