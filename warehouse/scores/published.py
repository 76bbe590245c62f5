"""The record of the published months, and of where their rows are kept."""

import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from liftdb.scores.months import Month
from liftdb.store.session import Session

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Published:
    version: int
    checked_volume: int | None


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


def follow_store(session: Session, store: Path) -> None:
    """Read each month from this store if its run is there, as it is after the store was moved."""
    for month in published_months(session):
        for kind, (pattern, count) in parquet_of(session, month).items():
            inside = pattern[pattern.rindex(f"/{kind}/month=") + 1 :]
            if any(store.glob(inside)):
                note_parquet(session, month, **{kind: ((store / inside).as_posix(), count)})


def withdraw(session: Session, first: Month, last: Month) -> None:
    """Remove the published months in a span. Parquet files stay, since a copy of the warehouse may name them."""
    for month in published_months(session):
        if first <= month <= last and (files := parquet_of(session, month)):
            log.info("The warehouse no longer reads %s.", ", ".join(pattern for pattern, _ in files.values()))
            note_parquet(session, month, **dict.fromkeys(files))
    session.run("scores/withdraw", first=first, last=last)
    session.save_setting("current_month", str(max(published_months(session), default="")))
