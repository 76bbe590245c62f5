"""`liftdb report`."""

from typing import Any

from liftdb.api import Warehouse
from liftdb.cli.app import app, command


@command(app, Warehouse.report)
def report(db: Warehouse, **given: Any) -> None:
    """Write the findings and charts to one HTML file that opens offline.

    It starts with the lists that this period's scores offer, and what to expect from each.

    Example: liftdb report shop.duckdb -o june.html
    """
    print("Wrote", db.report(**given)["Report"][0])
