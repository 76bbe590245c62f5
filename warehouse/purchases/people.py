"""The customer table, which may give a market, features, and columns to show beside the scores."""

from liftdb.purchases.engine import Engine, Parts
from liftdb.purchases.erasures import without_erased
from liftdb.purchases.reading import named_table
from liftdb.sql import InputError
from liftdb.terms.setup import Setup


def read_customers(engine: Engine, setup: Setup, like: Parts) -> Parts | None:
    """Return each customer and their market, in the same parts as `like`. Refuse an id with several rows."""
    if not setup.customers:
        return None
    table = named_table(engine.session, setup.customers)
    features = setup.feature_columns if setup.reads_purchases else ()  # Otherwise they are the source's own.
    for column in filter(None, [setup.customers_id, setup.market_in_customers and setup.market, *features]):
        table.column(str(column))
    rows = engine.view(
        "purchases/people.read", rows=without_erased(engine, setup, table, engine.read(table)), setup=setup
    )
    rows = engine.keyed(engine.under_every_id(rows))
    if setup.reads_purchases:  # The other sources keep the ids that they are given.
        rows = engine.only_survivors(rows)
    people = engine.by_customer(engine.keep("purchases/features.everything", rows=rows), like)
    repeated = engine.named(engine.view("purchases/people.repeated", people=people))
    for row in engine.fetch("purchases/features.everything", rows=repeated).to_pylist():
        raise InputError(
            f"The id {setup.customers_id!r} is {row['customer_id']!r} in {row['times']:,} rows of {table.name}. Each "
            "customer needs one row, with an id of their own."
        )
    return people
