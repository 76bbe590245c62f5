"""Do the periods of the user's own table fit the setup's calendar?"""

import itertools
import logging
import re

from liftdb.dialect.expressions import shell_word
from liftdb.inputs.sources import Source
from liftdb.purchases.values import Value
from liftdb.sql import InputError
from liftdb.store.session import Session, users_sql
from liftdb.terms.periods import WEEKDAYS
from liftdb.terms.setup import OTHER_CALENDARS, Setup

log = logging.getLogger(__name__)
YEAR_AND_NUMBER = re.compile(r"(\d{4})[-/]?(\d\d)")
WEEK_53 = re.compile(r"(\d{4})-W53")
RETAIL_PERIOD_DAYS = {28, 35}
FEWEST_RETAIL_PERIODS = 3  # Two calendar months can be 28 days apart.


def require_periods(session: Session, setup: Setup, table: Source, rows: str, *, has_date_option: bool) -> None:
    """Refuse a row whose period cannot be read. `rows` are as own_rows.sql reads them."""
    for (label,) in session.rows("scores/sources/labels.unread", rows=rows):
        if label is None:
            raise InputError(f"{table.name}: A row has no {setup.every}.")
        if found := WEEK_53.fullmatch(label):
            raise InputError(
                f"{table.name} has the week {label}, but the ISO calendar has only 52 weeks in {found[1]}. So these "
                "are weeks of another calendar, such as the retail 4-5-4, which liftdb does not have. Date each row by "
                "its week's first day, and name that weekday with --week-start."
            )
        if setup.every == "week" and (found := YEAR_AND_NUMBER.fullmatch(label)):
            cell = Value.read(session, table, setup.date, "--date").written(session)
            as_week = shell_word(f"left({cell}::varchar, 4) || '-W' || right({cell}::varchar, 2)")
            remedy = f"give --date {as_week}" if has_date_option else f"write it as {found[1]}-W{found[2]}"
            raise InputError(
                f"Does {label!r} in {table.name} mean week {int(found[2])} or month {int(found[2])} of {found[1]}? "
                f"For an ISO week, {remedy}. For a month, give --every month."
            )
        raise InputError(
            f"{table.name}: A row's {setup.every} is {label!r}, which is neither a date nor like 2025-06, 2025-W23 or "
            f"2025-Q2. {OTHER_CALENDARS}"
        )


def warn_of_other_calendar(session: Session, setup: Setup, table: Source) -> None:
    """Rows that are all dated on one weekday follow a calendar of weeks, which may not be the setup's."""
    with users_sql():
        days = [day for (day,) in session.rows("scores/sources/labels.days", rows=table.sql, setup=setup)]
    if len({day.weekday() for day in days}) != 1:
        return
    weekday, day_after = WEEKDAYS[days[0].weekday()], WEEKDAYS[(days[0].weekday() + 1) % 7]
    if setup.every == "week" and weekday != setup.week_start:
        as_last_day = "all is well" if day_after == setup.week_start else f"give --week-start {day_after}"
        log.warning(
            "Every row of %s is dated on a %s, but weeks start on %s. If that is each week's first day, give "
            "--week-start %s. If it is the last, %s.",
            table.name, weekday.title(), setup.week_start.title(), weekday, as_last_day
        )  # fmt: skip
    gaps = {(later - earlier).days for earlier, later in itertools.pairwise(days)}
    if len(days) >= FEWEST_RETAIL_PERIODS and gaps <= RETAIL_PERIOD_DAYS:
        log.warning(
            "The periods of %s are four or five weeks long, but each is taken for the calendar %s that holds its "
            "date. %s", table.name, setup.every, OTHER_CALENDARS
        )  # fmt: skip
