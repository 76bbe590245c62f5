"""A set's stored state: its setup, the periods that are published, and those that the user has excluded."""

import datetime
import logging
from dataclasses import dataclass

from liftdb.scores.parquet import note_parquet, parquet_of
from liftdb.store.score_sets import ScoreSet
from liftdb.terms.periods import Period

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Published:
    version: int
    checked_volume: int | None
    checked_stamp: int | None


def published_periods(score_set: ScoreSet) -> dict[Period, Published]:
    """Return them oldest first. The last is the current one."""
    every, rows = score_set.every, score_set.session.rows("scores/published.periods", tables=score_set.tables)
    return {Period(first_day, every): Published(*about) for first_day, *about in rows}


def current_period(score_set: ScoreSet) -> Period | None:
    return max(published_periods(score_set), default=None)


def excluded_periods(score_set: ScoreSet) -> set[Period]:
    calendar = score_set.every, score_set.week_start
    return {Period.parse(label, "period", *calendar) for label in score_set.setting("excluded_periods") or []}


def periods_before(score_set: ScoreSet, period: Period, count: int) -> list[Period]:
    """Return the `count` periods before this one, newest first, less those that are excluded."""
    excluded = excluded_periods(score_set)
    return [earlier for back in range(1, count + 1) if (earlier := period.shift(-back)) not in excluded]


def withdraw(score_set: ScoreSet, first: datetime.date, last: datetime.date) -> None:
    """Remove the periods that start in a span. Parquet files stay, since a copy of the warehouse may name them."""
    for period in published_periods(score_set):
        if first <= period.first_day <= last and (tables := parquet_of(score_set, period)):
            log.info("The warehouse no longer reads %s.", ", ".join(pattern for pattern, _ in tables.values()))
            note_parquet(score_set, period, **dict.fromkeys(tables))
    score_set.session.run("scores/published.withdraw", tables=score_set.tables, first=first, last=last)
    note_current_period(score_set)


def note_current_period(score_set: ScoreSet) -> None:
    """Tell CustomerScores whose Parquet files to read."""
    current = current_period(score_set)
    score_set.save_setting("current_period", str(current.first_day) if current else "")
