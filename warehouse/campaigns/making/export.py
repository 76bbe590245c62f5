"""Write a stored list's file again."""

import logging
from pathlib import Path

import pandas as pd

from liftdb.campaigns.making.freeze import BATCH_ROWS
from liftdb.campaigns.stored import stored_list
from liftdb.outputs.files import check_target, export
from liftdb.scores.parquet import parquet_of
from liftdb.scores.published import current_period
from liftdb.sql import definition, render
from liftdb.store.score_sets import ScoreSet
from liftdb.store.store import Store

log = logging.getLogger(__name__)


def export_list(store: Store, name: str, output: Path) -> pd.DataFrame:
    check_target(output)
    with store.read() as session, store.sending() as outbox:
        stored = stored_list(session, name)
        arm_column = "Offer" if stored.kind == "plan" else "Arm"
        people, columns = _customer_table(stored.score_set)
        taken = {"customerid", "categorycode", arm_column.casefold()}
        columns = [f"Customer {column}" if column.casefold() in taken else column for column in columns]
        query = render(
            "campaigns/making/members.exported", name=name, arm_column=arm_column, people=people, columns=columns
        )
        [(rows, suppressed)] = session.rows("campaigns/making/members.export_counts", name=name)
        export(session.con.sql(query).to_arrow_reader(BATCH_ROWS), outbox.files.draft(output), store)
    if suppressed:
        log.info("Left out %s customers who are on the do-not-contact list.", f"{suppressed:,}")
    return pd.DataFrame([{"List": name, "File": str(output), "Rows": rows, "Suppressed": suppressed}])


def _customer_table(score_set: ScoreSet | None) -> tuple[str | None, list[str]]:
    """Return the customer table as CustomerScores shows it, and its columns' names."""
    if not score_set or not (period := current_period(score_set)):
        return None, []
    files = {str(period.first_day): parquet_of(score_set, period)}
    people = definition("lib/scores").stored(score_set.tables, "customers", files)
    return people, score_set.setting("customer_columns") or []
