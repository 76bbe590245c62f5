"""The customer table's --feature columns as they were at each refresh. Today's values would know the future."""

import datetime

from liftdb.purchases.engine import Engine, Parts
from liftdb.purchases.reading import named_table
from liftdb.sql import definition
from liftdb.store.session import Session
from liftdb.terms.periods import DAY, Period
from liftdb.terms.setup import Setup


def record_columns(session: Session, setup: Setup, data_through: datetime.date) -> None:
    table = named_table(session, setup.customers)
    session.run("scores/sources/column_history.record", rows=table.sql, setup=setup, data_through=data_through)


def columns_before(engine: Engine, setup: Setup, period: Period, like: Parts) -> Parts:
    """Return the features as they were known before a period, in the same parts as `like`."""
    known = engine.session.keep("scores/sources/column_history.known", setup=setup, before=_deadline(period))
    rows = engine.keyed(engine.under_every_id(Parts.whole(engine.reach(known))))
    return engine.by_customer(engine.only_survivors(rows), like)


def has_columns(session: Session, setup: Setup, period: Period) -> bool:
    return session.value("scores/sources/column_history.has_all", setup=setup, before=_deadline(period))


def _deadline(period: Period) -> datetime.date:
    """A period's scores are due within its first few days, and the values of that time serve it."""
    return period.first_day + definition("lib/scores").days_allowed[period.every] * DAY
