"""`liftdb features`, `liftdb suppress` and `liftdb forget`."""

from typing import Any

from liftdb.api import Warehouse
from liftdb.cli.app import app, command
from liftdb.cli.output import show


@command(app, Warehouse.features, "table")
def features(db: Warehouse, **given: Any) -> None:
    """Save each customer's features as of a date."""
    show(db.features(**given))


@command(app, Warehouse.suppress)
def suppress(db: Warehouse, **given: Any) -> None:
    """Keep customers out of every later list.

    liftdb suppress shop.duckdb --customers unsubscribed.csv
    """
    show(db.suppress(**given))


@command(app, Warehouse.forget)
def forget(db: Warehouse, **given: Any) -> None:
    """Erase customers from the warehouse.

    liftdb forget shop.duckdb --customers requests.csv
    """
    show(db.forget(**given))
