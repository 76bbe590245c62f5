"""Erase customers from the warehouse and from the file's bytes."""

import logging

import pandas as pd

from liftdb.campaigns.ids import read_ids
from liftdb.sql import ident
from liftdb.store import Store
from liftdb.store.session import Session
from liftdb.store.sources import Data

log = logging.getLogger(__name__)


def forget(store: Store, customers: Data) -> pd.DataFrame:
    with store.write("forget", compact=True) as session:
        read_ids(session, [customers])
        managed, found = _id_columns(session), []
        for schema, table, column, kind in session.rows("campaigns/columns"):
            erase = schema == "_liftdb" or (schema == "main" and (table.casefold(), column.casefold()) in managed)
            # Elsewhere, a number is likely an id only in a column named like one.
            if erase or kind == "VARCHAR" or any(word in column.casefold() for word in ("id", "customer")):
                where = {"schema": schema, "table": table, "column": column}
                if rows := session.value("campaigns/matches", **where, erase=erase):
                    name = table if schema == "main" else f"{schema}.{table}"
                    found.append((name, column, rows, "erased" if erase else "not reached"))
        session.run("campaigns/erase_texts")
        in_parquet = session.setting("parquet") or session.setting("in_place")
    if not found:
        log.warning("None of these customers is in the warehouse. Check the ids' spelling and leading zeros.")
    for name, column, _, result in found:
        if result != "erased":
            log.warning("Your table %s still holds these ids in %s. Delete those rows and forget again.", name, column)
    if in_parquet:
        log.warning("Not reached: Parquet read in place or written by Spark. Views over it still show these customers.")
    log.warning(
        "Not reached: exported files, backups, the files you load from (loading them again brings the customers "
        "back), and dashboards until they reconnect."
    )
    return pd.DataFrame(found, columns=["Table", "Column", "Rows", "Result"])


def _id_columns(session: Session) -> set[tuple[str, str]]:
    """Return each table and column given to liftdb as a customer id. A view stands for the tables that it reads."""
    views = {name.casefold() for name, is_table in session.rows("store/names") if not is_table}
    return {
        (table.casefold(), column.casefold())
        for source, column in session.setting("id_columns") or []
        for table in (session.con.get_table_names(f"from {ident(source)}") if source.casefold() in views else [source])
    }
