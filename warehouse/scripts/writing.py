"""The `write_table` workflow: put a query's result in another database."""

import pandas as pd

from liftdb.dialect.statements import prepare_query
from liftdb.outputs.databases import stage
from liftdb.store.session import users_sql
from liftdb.store.store import Store


def write_table(store: Store, table: str, url: str, query: str) -> pd.DataFrame:
    with store.read() as session, store.sending() as outbox, users_sql():
        rows = stage(outbox, session.con.sql(prepare_query(session, query)), url, table)
    return pd.DataFrame({"Table": [table], "Rows": [rows]})
