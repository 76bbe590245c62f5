"""The `load` workflow."""

import pandas as pd

from liftdb.sql import ident
from liftdb.store import Store
from liftdb.store.sources import Data, open_source


def load(store: Store, table: str, data: Data) -> pd.DataFrame:
    with store.write("load", table) as session:
        source = open_source(session, data)
        session.con.execute(f"create or replace table {ident(table)} as from {source.sql}")
        return pd.DataFrame(source.columns.items(), columns=["Column", "Type"])
