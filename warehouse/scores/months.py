"""Which months the data holds, which of them can be trusted, and which are published."""

import datetime
import logging
import re
from dataclasses import dataclass

from liftdb.sql import InputError
from liftdb.store.session import Session

log = logging.getLogger(__name__)
Month = datetime.date  # Always the first day.
VOLUME_RANGE = (2 / 3, 1.5)  # Times the lowest and the highest of the months compared with.


@dataclass(frozen=True)
class Feed:
    """One month of the user's data."""

    volume: int
    first_day: datetime.date
    last_day: datetime.date
    is_complete: bool


@dataclass(frozen=True)
class Published:
    version: int
    checked_volume: int | None
    files: str | None


def parse_month(text: object) -> Month:
    if (found := re.fullmatch(r"(\d{4})-(\d\d?)(-\d\d.*)?", str(text).strip())) and 1 <= int(found[2]) <= 12:
        return Month(max(int(found[1]), 1), int(found[2]), 1)
    raise InputError(f"A month is written like 2025-06, not {text!r}.")


def shift(month: Month, by: int) -> Month:
    year, index = divmod(month.year * 12 + month.month - 1 + by, 12)
    return Month(year, index + 1, 1)


def published_months(session: Session) -> dict[Month, Published]:
    query = "select month, version, checked_volume, files from _liftdb.score_months order by month"
    return {month: Published(*about) for month, *about in session.con.execute(query).fetchall()}


def excluded_months(session: Session) -> set[Month]:
    return set(map(parse_month, session.setting("excluded_months") or []))


def doubt(feeds: dict[Month, Feed], excluded: set[Month], month: Month) -> str | None:
    """Return why last month's transactions do not look whole, if they do not."""
    last = shift(month, -1)
    if last in excluded:
        return None
    if last not in feeds:
        latest = max(feed.last_day for feed in feeds.values())
        return (
            f"There are no purchases in {last:%Y-%m}, the month before {month:%Y-%m}. The data runs through {latest}."
        )
    if not feeds[last].is_complete:
        return f"{last:%Y-%m} looks partial: its purchases stop on {feeds[last].last_day}."
    compared = {shift(last, -back) for back in (1, 2, 3, 4, 5, 6, 12)} - excluded - {min(feeds)}
    volumes = [feeds[earlier].volume for earlier in compared if earlier in feeds]
    if volumes and not VOLUME_RANGE[0] * min(volumes) <= feeds[last].volume <= VOLUME_RANGE[1] * max(volumes):
        return (
            f"{last:%Y-%m} has {feeds[last].volume:,} purchases, where recent months had {min(volumes):,} to "
            f"{max(volumes):,}. If its feed is bad for good, run `liftdb scores exclude DB {last:%Y-%m}`."
        )
    return None
