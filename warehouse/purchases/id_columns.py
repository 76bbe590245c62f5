"""The columns that hold customer ids, in the user's tables and views and in liftdb's own."""

import contextlib
from typing import NamedTuple

from liftdb.inputs.sources import find_stored, stored_source
from liftdb.sql import InputError, ident
from liftdb.store.session import Session


class Column(NamedTuple):
    schema: str
    table: str
    name: str

    @property
    def rows(self) -> str:
        return f"warehouse.{ident(self.schema)}.{ident(self.table)}"

    @property
    def place(self) -> tuple[str, str]:
        return self.table if self.schema == "main" else f"{self.schema}.{self.table}", self.name


def stored_columns(session: Session) -> dict[Column, str]:
    """Return the type of every column of the user's tables, and of liftdb's own columns of ids."""
    return {Column(*column): kind for *column, kind in session.rows("purchases/ids.stored_columns")}


def find_column(session: Session, table: str, name: str) -> Column | None:
    """Return a column of a table or view, unless either is gone."""
    stored, source = find_stored(session, table), stored_source(session, table)
    return Column(stored.schema, stored.name, source.column(name)) if stored and source and source.find(name) else None


def given_id_columns(session: Session, *, skip_unreadable: bool = False) -> list[Column]:
    """Return the columns of the user's tables and views that liftdb was given as a customer id."""
    columns = []
    for table, name in session.setting("id_columns") or []:
        with contextlib.suppress(*[InputError] if skip_unreadable else []):
            columns.append(find_column(session, table, name))
    return [column for column in columns if column]
