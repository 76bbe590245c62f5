"""Which months the data holds, which of them can be trusted, and which are published."""

import datetime
import logging
import re
from dataclasses import dataclass
from typing import Any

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


def parse_month(text: object) -> Month:
    if (found := re.fullmatch(r"(\d{4})-(\d\d?)(-\d\d.*)?", str(text).strip())) and 1 <= int(found[2]) <= 12:
        return Month(max(int(found[1]), 1), int(found[2]), 1)
    raise InputError(f"A month is written like 2025-06, not {text!r}.")


def shift(month: Month, by: int) -> Month:
    year, index = divmod(month.year * 12 + month.month - 1 + by, 12)
    return Month(year, index + 1, 1)


def published_months(session: Session) -> dict[Month, Published]:
    query = "select month, version, checked_volume from _liftdb.score_months order by month"
    return {month: Published(*about) for month, *about in session.con.execute(query).fetchall()}


def parquet_of(session: Session, month: Month) -> dict[str, Any]:
    """Return where a Spark run left a month's scores, outcomes and customers: each a file pattern and a file count."""
    return (session.setting("parquet") or {}).get(str(month), {})


def note_parquet(session: Session, month: Month, **files: tuple[str, int] | None) -> None:
    noted = {kind: where for kind, where in (parquet_of(session, month) | files).items() if where}
    months = (session.setting("parquet") or {}) | {str(month): noted}
    session.save_setting("parquet", {month: kinds for month, kinds in sorted(months.items()) if kinds})


def withdraw(session: Session, first: Month, last: Month) -> None:
    """Remove the published months in a span. Parquet files stay, since a copy of the warehouse may name them."""
    for month in published_months(session):
        if first <= month <= last and (files := parquet_of(session, month)):
            log.info("The warehouse no longer reads %s.", ", ".join(pattern for pattern, _ in files.values()))
            note_parquet(session, month, **dict.fromkeys(files))
    session.run("scores/withdraw", first=first, last=last)
    session.save_setting("current_month", str(max(published_months(session), default="")))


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
