"""A list's file: keep its rows, and write those of the members who may still be contacted."""

import hashlib
import logging
from pathlib import Path

import pandas as pd

from liftdb.campaigns.making.send import Send
from liftdb.campaigns.stored import change_list, stored_list
from liftdb.inputs.sources import Source
from liftdb.outputs.files import export
from liftdb.sql import ident, render
from liftdb.store.relations import Relation
from liftdb.store.score_sets import ScoreSet
from liftdb.store.session import Session
from liftdb.store.store import Store

log = logging.getLogger(__name__)
BATCH_ROWS = 100_000
FORECAST_COLUMNS = ("ExpectedOutcome", "OwnSpread", "CategorySpread", "ShopSpread")  # Only list_forecast reads them.


def match_rows(send: Send, rows: Source) -> Relation:
    """Return the stored members whom the query gives, each with the number of their row in it."""
    columns = {name: rows.find(name) for name in ("CategoryCode", "Offer", "Contact")}
    return send.score_set.session.keep(
        "campaigns/making/file.matched_by_" + ("offer" if send.kind == "plan" else "category"),
        name=send.name,
        rows=rows.sql,
        columns=columns | {"CustomerId": rows.column("CustomerId")},
    )


def keep_file(send: Send, rows: Source, matched: Relation) -> None:
    """Store the query's columns for the members to contact, so that a later export needs no query."""
    session, internal = send.score_set.session, _forecast_columns(send.score_set)
    cells = {column: f"q.{ident(column)}" for column in rows.columns if column not in internal}
    if send.kind == "plan":
        chosen = {"CustomerId": "m.customer_id", "Offer": "m.offer", "CategoryCode": "m.category"}
        replaced = set(map(rows.find, chosen))
        cells = chosen | {column: cell for column, cell in cells.items() if column not in replaced}
    elif send.rules.offers:
        cells["Arm"] = "m.offer"
    table = _table_of(send.name)
    session.run("campaigns/making/file.save", table=table, rows=rows.sql, matched=matched, cells=cells.values())
    change_list(session, send.name, file_columns=list(cells))


def drop_file(session: Session, name: str) -> None:
    session.run("campaigns/making/file.drop", table=_table_of(name))


def export_list(store: Store, name: str, output: Path) -> pd.DataFrame:
    """Write the file. Within a write, it appears only once the list is safely in the warehouse."""
    with store.read() as session, store.sending() as outbox, session.scope():
        stored = stored_list(session, name)
        members = session.keep("campaigns/making/file.members", name=name, session=session)
        left_out = dict(session.rows("campaigns/making/file.left_out", members=members))
        query = render("campaigns/making/file.contacts", stored=stored, table=_table_of(name), members=members)
        [(rows,)] = session.con.sql(query).count("*").fetchall()
        export(session.con.sql(query).to_arrow_reader(BATCH_ROWS), outbox.files.draft(output), store)
    for reason, count in left_out.items():
        log.info("The file leaves out %s of the list's customers, who are %s.", f"{count:,}", reason)
    suppressed = left_out.get("suppressed", 0)
    return pd.DataFrame([{"List": name, "File": str(output), "Rows": rows, "Suppressed": suppressed}])


def _table_of(name: str) -> str:
    """Return the table of a list's file. Lists' names may differ only in letter case, and tables' may not."""
    return f"_liftdb.list_file_{hashlib.sha256(name.encode()).hexdigest()[:16]}"


def _forecast_columns(score_set: ScoreSet) -> set[str]:
    """Return their names in CustomerScores, where a column of the customer table keeps its name."""
    taken = {column.lower() for column in score_set.setting("customer_columns") or []}
    return {f"Score{name}" if name.lower() in taken else name for name in FORECAST_COLUMNS}
