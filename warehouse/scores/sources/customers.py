"""The customer table, which may give a market, features, and columns to show beside the scores."""

from collections.abc import Mapping

from liftdb.scores.backends.backend import Backend, Parts
from liftdb.scores.setup import Setup
from liftdb.scores.sources.source import named_table
from liftdb.sql import InputError


def read_customers(backend: Backend, setup: Setup, features: Mapping[str, bool], like: Parts) -> Parts | None:
    """Return customer_id, market and the features, in the same parts as `like`. Refuse an id with several rows."""
    if not setup.customers:
        return None
    table = named_table(backend.session, setup.customers)
    for column in filter(None, [setup.customers_id, setup.market_in_customers and setup.market, *features]):
        table.column(str(column))
    rows = backend.view("scores/sources/customers.read", rows=backend.read(table), setup=setup, features=features)
    people = backend.by_customer(rows, like)
    for repeated in backend.fetch("scores/sources/customers.repeated", people=people).to_pylist():
        raise InputError(
            f"The id {setup.customers_id!r} is {repeated['customer_id']!r} in {repeated['times']:,} rows of "
            f"{table.name}. Give each customer one row and their own id."
        )
    return people
