"""The user's tables and views that the setups read, with the id and the time of their rows."""

import contextlib
from typing import NamedTuple

import duckdb

from liftdb.purchases.id_columns import Column, find_column
from liftdb.sql import InputError, render
from liftdb.store.score_sets import sets_in_use
from liftdb.store.session import Session
from liftdb.terms.setup import Setup, stored_setup


class SetupTable(NamedTuple):
    column: Column  # Of the customer ids.
    moment: str | None  # SQL for a row's time. A table of customers has none.


def setup_tables(session: Session, only: Setup | None = None) -> list[SetupTable]:
    """Return the tables of every setup, or of one: those of purchases first, and then those of customers."""
    setups = [only] if only else list(map(stored_setup, sets_in_use(session)))
    named: list[tuple] = [(setup.source, setup.customer, setup.date_value) for setup in setups]
    named += [(setup.customers, setup.customers_id, None) for setup in setups]
    tables = []
    for table, id, date in dict.fromkeys(named):
        with contextlib.suppress(InputError):  # The next refresh says what is wrong with that table.
            if table and (column := find_column(session, table, id)):
                tables.append(SetupTable(column, date and _moment(session, column, date)))
    return tables


def _moment(session: Session, column: Column, date: str) -> str | None:
    """A table that was loaded anew may no longer have the date that its setup names."""
    try:
        session.columns(f"(select {date} from {column.rows})")
    except duckdb.BinderException:
        return None
    return render("purchases/erasures.moment", value=date)
